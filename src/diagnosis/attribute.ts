import type { Attribution, Minimization, Perturbation, Signature } from "../domain/diagnosis.js";
import { hasEffect, type Step } from "../domain/trace.js";
import { allOf, reduce } from "./minimize.js";
import { Oracle } from "./oracle.js";
import { perturbed, type Subject } from "./replayer.js";

const MAX_DELETIONS = 48;
const MAX_REPLACEMENTS = 12;

/** Another episode of the same task, which passed. */
export type Passing = { episode: string; steps: readonly Step[] };

export type DiagnosisOptions = { passing?: Passing | undefined; maxReplays?: number };

type Trial = Perturbation & { result: Signature };

/** One episode under study. It remembers its replays, so attribution reuses minimization's. */
export class Investigation {
  private readonly oracle: Oracle;
  private base: readonly number[] = [];
  private perturbations = 0;

  constructor(
    private readonly subject: Subject,
    private readonly options: DiagnosisOptions = {},
  ) {
    const replay = async (numbers: readonly number[]): Promise<Signature> =>
      (await subject.replay(this.stepsAt(numbers))).signature;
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
    const deleting = (numbers: readonly number[]): Perturbation[] =>
      numbers.slice(-MAX_DELETIONS).map((step) => ({ step }));
    const deletions = await this.tryAll(deleting(kept));
    let cures = await this.curesAmong(deletions);
    // A step that undoes the work looks like doing nothing, and so is in no minimal set.
    if (cures.length === 0) {
      cures = await this.curesAmong(
        await this.tryAll(deleting(this.base.filter((step) => !kept.includes(step)))),
      );
    }
    if (cures.length === 0) {
      const replacements = this.unusual(kept).flatMap((step) =>
        this.missingSteps().map(({ commands }) => ({
          step,
          command: commands.map(({ command }) => command).join("\n"),
        })),
      );
      cures = await this.curesAmong(await this.tryAll(replacements.slice(-MAX_REPLACEMENTS)));
    }

    // A step that a passing episode also took, in the same words, is not what went wrong.
    const curing = [...new Set(cures.map(({ step }) => step))];
    const [step, ...alternatives] = this.unusual(curing);
    const cure = cures.find((trial) => trial.step === step);
    if (cure) return this.describe(cure, alternatives.length === 0, alternatives);

    // Deleting a right step breaks more tests; deleting the wrong one breaks no more.
    const suspects = this.unusual(kept);
    const likeliest = deletions
      .filter((trial) => suspects.includes(trial.step))
      .toSorted(
        (a, b) => a.result.failedTests.length - b.result.failedTests.length || b.step - a.step,
      )[0];
    return likeliest && this.describe(likeliest, false, []);
  }

  private tryAll(
    perturbations: readonly Perturbation[],
    steps = this.stepsAt(this.base),
  ): Promise<Trial[]> {
    this.perturbations += perturbations.length;
    const { subject } = this;
    return allOf(
      perturbations.map(async (change) => {
        const { signature } = await subject.replay(
          perturbed(steps, change, subject.commandTimeoutSeconds),
        );
        return { ...change, result: signature };
      }),
    );
  }

  /** The trials that passed, and pass again within the whole episode. */
  private async curesAmong(trials: readonly Trial[]): Promise<Trial[]> {
    const passed = (trial: Trial): boolean => trial.result.outcome === "pass";
    return (await this.tryAll(trials.filter(passed), [...this.subject.steps])).filter(passed);
  }

  private describe(
    { step, command, result }: Trial,
    confirmed: boolean,
    alternatives: number[],
  ): Attribution["suspect"] {
    const failing = this.oracle.isRecorded(result) ? "fails the same way" : "fails differently";
    return {
      ...{ step, confirmed, alternatives },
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
