import type { Attribution, Minimization, Perturbation, Signature } from "../domain/diagnosis.js";
import { allFinished } from "../domain/promises.js";
import { editsFiles, hasEffect, type Step } from "../domain/trace.js";
import { reduce } from "./minimize.js";
import { Oracle } from "./oracle.js";
import { perturbed, type Subject } from "./replayer.js";

const MAX_DELETIONS = 48;
const DELETIONS_AT_ONCE = 6;
const MAX_REPLACEMENTS = 12;

/** Another episode of the same task, which passed. */
export type Passing = { episode: string; steps: readonly Step[] };

export type DiagnosisOptions = { passing?: Passing | undefined; maxReplays?: number };

type Trial = Perturbation & { result: Signature };

function passed({ result }: Trial): boolean {
  return result.outcome === "pass";
}

/** One episode under study. */
export class Investigation {
  private readonly oracle: Oracle;
  private base: readonly number[] = [];
  private perturbations = 0;

  constructor(
    private readonly subject: Subject,
    private readonly options: DiagnosisOptions = {},
  ) {
    const replay = async (numbers: readonly number[], restores: boolean): Promise<Signature> =>
      (await subject.replay(this.stepsAt(numbers), restores)).signature;
    this.oracle = new Oracle(subject.recorded, replay, options.maxReplays);
  }

  async minimize(): Promise<Minimization> {
    const { steps, recorded } = this.subject;
    const numbersOf = (some: readonly Step[]): number[] => some.map(({ number }) => number);
    const runnable = steps.filter(({ commands }) => commands.length > 0);
    const reduction = await reduce(
      this.oracle,
      numbersOf(runnable),
      numbersOf(steps.filter(hasEffect)),
    );
    this.base = reduction.base;

    const kept = reduction.steps ?? [];
    const kind = !reduction.steps ? "unreproducible" : kept.length > 0 ? "commission" : "omission";
    const { passing } = this.options;
    return {
      kind,
      outcome: recorded.outcome,
      steps: kept,
      totalSteps: steps.length,
      replays: this.oracle.replays,
      flaky: this.oracle.flakyFacts > 0,
      minimal: reduction.minimal,
      commands: this.stepsAt(kept).map(({ label }) => label),
      passingDidInstead:
        kind === "omission" && passing
          ? { episode: passing.episode, commands: this.missingSteps().map(({ label }) => label) }
          : undefined,
    };
  }

  /** Minimizes a failure, then looks for the one step without which the episode passes. */
  async attribute(): Promise<Attribution> {
    const minimization = await this.minimize();
    if (minimization.kind === "unreproducible" || minimization.outcome !== "fail")
      return minimization;
    const suspect = await this.findSuspect(minimization.steps);
    return { ...minimization, suspect, replays: minimization.replays + this.perturbations };
  }

  private async findSuspect(kept: readonly number[]): Promise<Attribution["suspect"]> {
    const deletions = this.harmlessDeletions(kept);
    let cures = await this.curesAmong(await this.tryAll(deletions.map(({ step }) => ({ step }))));
    if (cures.length === 0) cures = await this.curesByReplacement();
    if (cures.length === 0)
      cures = await this.curesBeyond(
        deletions.map(({ step }) => step),
        kept,
      );

    // A step that a passing episode also took, in the same words, is not what went wrong.
    const [step, ...alternatives] = this.unusual([...new Set(cures.map((cure) => cure.step))]);
    const cure = cures.find((trial) => trial.step === step);
    return cure
      ? this.describe(cure, alternatives.length === 0, alternatives)
      : this.likeliest(deletions);
  }

  /**
   * Deleting a right step breaks more tests, and deleting a wrong one does not. Minimization has
   * tried each deletion already, so this costs no replay.
   */
  private harmlessDeletions(kept: readonly number[]): Trial[] {
    const failing = new Set(this.subject.recorded.failedTests);
    const trials = kept.flatMap((step, index) => {
      const result = this.oracle.known(kept.toSpliced(index, 1));
      return result ? [{ step, result }] : [];
    });
    return trials.filter(
      ({ result }) => failing.size === 0 || result.failedTests.every((name) => failing.has(name)),
    );
  }

  /** A step that undoes or misdirects other work looks like an omission, so no minimal set has it. */
  private async curesBeyond(tried: readonly number[], kept: readonly number[]): Promise<Trial[]> {
    const others = this.stepsAt(this.unusual(this.base)).filter(
      ({ number }) => !tried.includes(number),
    );
    // A kept edit whose deletion breaks more tests is doing its job.
    const ordered = others
      .filter((step) => !(kept.includes(step.number) && editsFiles(step)))
      .toSorted((a, b) => Number(editsFiles(a)) - Number(editsFiles(b)) || b.number - a.number)
      .slice(0, MAX_DELETIONS);
    for (let at = 0; at < ordered.length; at += DELETIONS_AT_ONCE) {
      const batch = ordered
        .slice(at, at + DELETIONS_AT_ONCE)
        .map(({ number }) => ({ step: number }));
      const cures = await this.curesAmong(await this.tryAll(batch));
      if (cures.length > 0) return cures;
    }
    return [];
  }

  /** Puts a passing episode's commands in the place of steps that it did not take. */
  private async curesByReplacement(): Promise<Trial[]> {
    const scriptOf = ({ commands }: Step): string =>
      commands.map(({ command }) => command).join("\n");
    const replacements = this.unusual(this.base).flatMap((step) =>
      this.missingSteps().map((missing) => ({ step, command: scriptOf(missing) })),
    );
    const cures: Trial[] = [];
    for (const cure of await this.curesAmong(
      await this.tryAll(replacements.slice(-MAX_REPLACEMENTS)),
    )) {
      // A missing fix passes in the place of any harmless step. A wrong step also defeats it.
      const own = this.stepsAt([cure.step]).map(scriptOf).join();
      const beside = [`${cure.command}\n${own}`, `${own}\n${cure.command}`];
      const controls = await this.tryAll(beside.map((command) => ({ step: cure.step, command })));
      if (!controls.every(passed)) cures.push(cure);
    }
    return cures;
  }

  /** The first of them to edit a file is where the fault came in; later ones only carried it along. */
  private likeliest(deletions: readonly Trial[]): Attribution["suspect"] {
    const unusual = this.unusual(deletions.map(({ step }) => step));
    const edits = ({ step }: Trial): number => Number(this.stepsAt([step]).some(editsFiles));
    const failures = ({ result }: Trial): number => result.failedTests.length;
    const [first] = deletions
      .filter((trial) => unusual.includes(trial.step))
      .toSorted((a, b) => failures(a) - failures(b) || edits(b) - edits(a) || a.step - b.step);
    return first && this.describe(first, false, []);
  }

  /** Always on the whole episode: a step that did nothing after the fault may work without it. */
  private tryAll(perturbations: readonly Perturbation[]): Promise<Trial[]> {
    this.perturbations += perturbations.length;
    const { steps, commandTimeoutSeconds, replay } = this.subject;
    return allFinished(
      perturbations.map(async (change) => {
        const { signature } = await replay(perturbed(steps, change, commandTimeoutSeconds), true);
        return { ...change, result: signature };
      }),
    );
  }

  /** The trials that passed, and pass again. */
  private async curesAmong(trials: readonly Trial[]): Promise<Trial[]> {
    return (await this.tryAll(trials.filter(passed))).filter(passed);
  }

  private describe(
    { step, command, result }: Trial,
    confirmed: boolean,
    alternatives: number[],
  ): Attribution["suspect"] {
    const failing = this.oracle.isRecorded(result) ? "fails the same way" : "fails differently";
    return {
      step,
      confirmed,
      alternatives,
      command: this.subject.steps[step - 1]?.label ?? "",
      replacement: command,
      result: result.outcome === "pass" ? "passes" : failing,
    };
  }

  /** Those of the steps that the passing episode did not take as often, or all if it took each. */
  private unusual(numbers: readonly number[]): number[] {
    const times = (steps: readonly Step[], label: string): number =>
      steps.filter((step) => step.label === label).length;
    const theirs = this.options.passing?.steps ?? [];
    const unusual = this.stepsAt(numbers).filter(
      ({ label }) => times(this.subject.steps, label) > times(theirs, label),
    );
    return unusual.length > 0 ? unusual.map(({ number }) => number) : [...numbers];
  }

  private missingSteps(): Step[] {
    const taken = new Set(this.subject.steps.map(({ label }) => label));
    return (this.options.passing?.steps ?? []).filter(
      (step) => hasEffect(step) && !taken.has(step.label),
    );
  }

  private stepsAt(numbers: readonly number[]): Step[] {
    return numbers.flatMap((number) => this.subject.steps[number - 1] ?? []);
  }
}
