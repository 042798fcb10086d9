import { type Grade, ungraded } from "../domain/episode.js";
import {
  type Detector,
  type Detectors,
  detectorsInUse,
  GRADER_LIMITS,
  type Grader,
  type GraderVerdict,
  type GraderVersion,
  type Item,
  type Reading,
  readingSchema,
} from "../domain/grader.js";
import { hashValue } from "../domain/hash.js";
import type { RunTask } from "../domain/run.js";
import type { Changes } from "../grading/changes.js";
import { type BenchOptions, TaskBench } from "../grading/task-bench.js";
import { ModelError } from "../models/model.js";
import { UnusableTaskError } from "../sandbox/sandbox.js";
import { type Readings, verdictOf } from "../search/grader/verdict.js";
import type { Store } from "../store/store.js";
import { faultyReading, parseAnswer, questionPrompt, runCode, runScript } from "./detect.js";
import { itemOf, outputIn } from "./outputs.js";

export type Means = {
  store: Store;
  run: string;
  timeoutSeconds: number;
  /** Called before each sandbox opens. It may throw, to pause the work. */
  benchOptions(): Promise<BenchOptions>;
  /** Absent where no model may be called. Nothing means that the prompt does not fit. */
  ask?: ((key: string, prompt: string) => Promise<string | undefined>) | undefined;
};

type Setting = Pick<Grader, "output" | "contract">;

/** Runs detectors. A detector reads each output once in a run, whichever grader it is part of. */
export class Panel {
  constructor(private readonly means: Means) {}

  async readings(setting: Setting, detectors: Detectors, item: Item): Promise<Readings> {
    const readings: Record<string, Reading> = {};
    for (const [name, detector] of Object.entries(detectors)) {
      readings[name] = await this.read(setting, detector, item);
    }
    return readings;
  }

  async verdict(grader: Grader, item: Item): Promise<GraderVerdict> {
    return verdictOf(grader, await this.readings(grader, detectorsInUse(grader), item));
  }

  /** Grades an episode's work. The reason carries the detectors' hints to the optimizer. */
  async grade({ grader, version }: GraderVersion, task: RunTask, changes: Changes): Promise<Grade> {
    const output = outputIn(changes.written, grader.output);
    if (output === undefined) return ungraded("fail", `the agent did not write ${grader.output}`);
    if (output.length > GRADER_LIMITS.outputCharacters) {
      const limit = GRADER_LIMITS.outputCharacters;
      return ungraded("fail", `${grader.output} is over ${limit} characters`);
    }
    const readings = await this.readings(grader, detectorsInUse(grader), itemOf(task, output));
    const verdict = { ...verdictOf(grader, readings), version };
    const { decision, fired, abstained } = verdict;

    const broken = Object.values(readings).find((reading) => reading.broken);
    if (broken) return { ...ungraded("error", broken.why), grader: verdict };
    const errors = fired.map(({ detector, why }) => `${detector}: ${why}`);
    const common = { grader: verdict, passedTests: [], log: errors.join("\n") };
    if (decision === "pass")
      return { ...common, outcome: "pass", reward: 1, failedTests: [], errors: [] };
    if (decision === "abstain") {
      const causes = abstained.map(({ detector, why }) => `${detector}: ${why || "it abstained"}`);
      const reason = `the grader could not judge it (${causes.join("; ")})`;
      return { ...common, outcome: "fail", reason, reward: 0, failedTests: [], errors: causes };
    }
    const findings = fired.map(({ detector, why }) => {
      const { failure, hint } = grader.detectors[detector] as Detector;
      return `${detector}: ${why || failure}${hint ? ` (Hint: ${hint.trim()})` : ""}`;
    });
    const reason = findings.join("; ") || "the grader's expression holds, though no detector fired";
    const failedTests = fired.map(({ detector }) => detector);
    return { ...common, outcome: "fail", reason, reward: 0, failedTests, errors };
  }

  async read(setting: Setting, detector: Detector, item: Item): Promise<Reading> {
    const { store, run } = this.means;
    const { code, script, question } = detector;
    const key = `reading/${hashValue([code, script, question, item.hash, item.output])}`;
    const known = await store.diagnoses.find(run, key, readingSchema);
    if (known) return known;
    const reading = await this.detect(key, setting, detector, item).catch((error: unknown) => {
      if (!(error instanceof ModelError || error instanceof UnusableTaskError)) throw error;
      return { ...faultyReading(error.message), broken: true };
    });
    if (reading.broken) return reading;
    return store.diagnoses.ensure(run, key, readingSchema, async () => reading);
  }

  private async detect(
    key: string,
    setting: Setting,
    { code, script, question = "" }: Detector,
    { hash, output }: Item,
  ): Promise<Reading> {
    const { store, ask, benchOptions, timeoutSeconds } = this.means;
    const task = await store.content.getTask(hash);
    const subject = { instruction: task.instruction, output };
    if (code) return runCode(code, subject);
    if (script) {
      const bench = new TaskBench(task, await benchOptions());
      return runScript(script, bench, { path: setting.output, text: output }, timeoutSeconds);
    }
    if (!ask)
      return { ...faultyReading("a detector needs a model, and none is called"), broken: true };
    const reply = await ask(key, questionPrompt(question, setting, subject));
    return reply === undefined
      ? faultyReading("it does not fit the model's context")
      : parseAnswer(reply);
  }
}
