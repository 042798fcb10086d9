import { z } from "zod";
import { defineTool, type Tool } from "../agent/tool.js";
import {
  describeOutcome,
  type Evidence,
  once,
  type Reveal,
  renderEpisode,
} from "../diagnosis/evidence.js";
import type { VerifyProbe } from "../domain/candidate.js";
import type { Purpose } from "../domain/episode.js";
import { type Finding, findingOf } from "../search/verify.js";
import type { TrainingEpisode, TrainingView } from "../store/training-view.js";
import type { Draft } from "./draft.js";

const MAX_TARGETS = 3;

/** Unwinds the optimizer, so that the workflow can run the probe as activities of its own. */
export class ProbeRequested extends Error {
  constructor(readonly probe: VerifyProbe) {
    super("The optimizer asked for a probe.");
  }
}

export type VerifyOptions = {
  view: TrainingView;
  draft: Draft;
  evidence: Evidence;
  training: readonly TrainingEpisode[];
  /** `simple` runs one task once. */
  mode: "full" | "simple";
  budget: number;
  reveal: Reveal;
  /** How many of this candidate's probes have been run. */
  answered: number;
  purposeOf(probe: number): Purpose;
};

/** The `verify` tool, and what it has found about each draft. */
export class Verifier {
  private readonly findings = new Map<string, Map<number, Finding>>();
  private probes = 0;
  private unitsLeft: number;

  constructor(private readonly options: VerifyOptions) {
    this.unitsLeft = options.budget;
  }

  get tool(): Tool {
    const { mode, budget } = this.options;
    const what =
      mode === "simple"
        ? "Run the draft on one training task."
        : `Run the draft on up to ${MAX_TARGETS} failing training tasks, plus passing ones that it might break.`;
    return defineTool(
      "verify",
      `${what} Each task costs one of ${budget} units.`,
      z.object({ tasks: z.array(z.string()).min(1) }),
      ({ tasks }) => this.verify([...new Set(tasks)]),
    );
  }

  tasksFound(harness: string, finding: Finding): number[] {
    const found = [...(this.findings.get(harness) ?? [])];
    return found.filter(([, other]) => other === finding).map(([task]) => task);
  }

  private async verify(ids: readonly string[]): Promise<string> {
    const { view, draft, training, mode, answered, purposeOf } = this.options;
    const chosen = ids.flatMap((id) => training.find(({ taskId }) => taskId === id) ?? []);
    const refusal = this.refusal(ids, chosen) ?? (await draft.objection());
    if (refusal) return `Error: ${refusal}`;

    this.probes += 1;
    this.unitsLeft -= chosen.length;
    const harness = await view.putHarness(draft.snapshot());
    if (this.probes > answered) {
      const tasks = chosen.map((e) => ({ task: e.position, passedBefore: e.outcome === "pass" }));
      throw new ProbeRequested({ number: this.probes, harness, tasks, confirm: mode === "full" });
    }
    const runs = await view.episodes(purposeOf(this.probes));
    const lines = chosen.map((before) => this.report(harness, before, runs));
    const where = `The episodes are in evidence/verify/${this.probes}/.`;
    return [...lines, `${this.unitsLeft} units left.`, where].join("\n");
  }

  private refusal(ids: readonly string[], chosen: readonly TrainingEpisode[]): string | undefined {
    const unknown = ids.filter((id) => !chosen.some(({ taskId }) => taskId === id));
    if (unknown.length > 0) return `not training tasks: ${unknown.join(", ")}.`;
    if (this.options.mode === "simple" && chosen.length > 1) return "name one task.";
    if (chosen.filter(({ outcome }) => outcome !== "pass").length > MAX_TARGETS) {
      return `name at most ${MAX_TARGETS} failing tasks.`;
    }
    return chosen.length > this.unitsLeft ? `only ${this.unitsLeft} units left.` : undefined;
  }

  private report(harness: string, before: TrainingEpisode, all: TrainingEpisode[]): string {
    const { evidence, reveal } = this.options;
    const runs = all.filter(({ position }) => position === before.position);
    const finding = findingOf(
      before.outcome === "pass",
      runs.map(({ outcome }) => outcome),
    );
    this.findings.set(
      harness,
      (this.findings.get(harness) ?? new Map()).set(before.position, finding),
    );

    const last = runs.at(-1);
    if (!last) return `${before.taskId}: ${finding}`;
    const path = `evidence/verify/${this.probes}/${before.taskId}.md`;
    evidence.set(
      path,
      once(() => renderEpisode(last, reveal)),
    );
    const used = Object.keys(last.work?.use.counts ?? {});
    const details = [
      ...describeOutcome(last),
      ...(used.length > 0 ? [`used ${used.join(", ")}`] : []),
    ];
    return `${before.taskId}: ${finding}${details.length > 0 ? ` (${details.join("; ")})` : ""}`;
  }
}
