import { outOfBounds, type Tool, type ToolResult } from "../agent/tool.js";
import {
  type Disclosure,
  describeOutcome,
  type Evidence,
  once,
  renderEpisode,
} from "../diagnosis/evidence.js";
import type { Purpose } from "../domain/episode.js";
import type { HarnessFiles } from "../domain/harness.js";
import { type Finding, findingOf } from "../search/verify.js";
import type { TrainingEpisode, TrainingView } from "../store/training-view.js";
import { fixedTool } from "./fixed-tool.js";
import type { ProbeDesk } from "./probe-desk.js";

const MAX_TARGETS = 3;

/** The executor's harness that `verify` runs, and why it should not be run, if so. */
export type Verifiable = {
  files: HarnessFiles;
  objection(): Promise<string | undefined> | undefined;
};

export type VerifyOptions = {
  view: TrainingView;
  draft: Verifiable;
  evidence: Evidence;
  training: readonly TrainingEpisode[];
  /** `simple` runs one task once. */
  mode: "full" | "simple";
  desk: ProbeDesk;
  disclosure: Disclosure;
  purposeOf(probe: number): Purpose;
};

/** The `verify` tool, and what it has found about each draft. */
export class Verifier {
  private readonly findings = new Map<string, Map<number, Finding>>();

  constructor(private readonly options: VerifyOptions) {}

  get tool(): Tool {
    const { mode, desk } = this.options;
    const what =
      mode === "simple"
        ? "Run the draft on one training task."
        : `Run the draft on up to ${MAX_TARGETS} failing training tasks, plus passing ones that it might break.`;
    return {
      ...fixedTool("verify", ({ tasks }) => this.verify([...new Set(tasks)])),
      description: `${what} Each task costs one of your ${desk.unitsLeft} units.`,
    };
  }

  tasksFound(harness: string, finding: Finding): number[] {
    const found = [...(this.findings.get(harness) ?? [])];
    return found.filter(([, other]) => other === finding).map(([task]) => task);
  }

  private async verify(ids: readonly string[]): Promise<ToolResult | string> {
    const { view, draft, training, mode, desk, purposeOf } = this.options;
    const chosen = ids.flatMap((id) => training.find(({ taskId }) => taskId === id) ?? []);
    const refusal = this.refusal(ids, chosen);
    if (refusal) return refusal;
    const objection = await draft.objection();
    if (objection) return `Error: ${objection}`;

    const harness = await view.putHarness(draft.files);
    const tasks = chosen.map((e) => ({ task: e.position, passedBefore: e.outcome === "pass" }));
    const number = desk.ask(
      { kind: "verify", harness, tasks, confirm: mode === "full" },
      tasks.length,
    );
    const runs = await view.episodes(purposeOf(number));
    const folder = `evidence/verify/${number}/`;
    const lines = chosen.map((before) => this.report({ harness, folder }, before, runs));
    return [...lines, `${desk.unitsLeft} units left.`, `The episodes are in ${folder}.`].join("\n");
  }

  private refusal(
    ids: readonly string[],
    chosen: readonly TrainingEpisode[],
  ): ToolResult | string | undefined {
    const unknown = ids.filter((id) => !chosen.some(({ taskId }) => taskId === id));
    if (unknown.length > 0)
      return outOfBounds(`not training tasks of this round: ${unknown.join(", ")}.`);
    if (this.options.mode === "simple" && chosen.length > 1) return "Error: name one task.";
    if (chosen.filter(({ outcome }) => outcome !== "pass").length > MAX_TARGETS) {
      return `Error: name at most ${MAX_TARGETS} failing tasks.`;
    }
    return this.options.desk.refusal(chosen.length);
  }

  private report(
    { harness, folder }: { harness: string; folder: string },
    before: TrainingEpisode,
    all: TrainingEpisode[],
  ): string {
    const { evidence, disclosure } = this.options;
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
    const path = `${folder}${before.taskId}.md`;
    evidence.set(
      path,
      once(() => renderEpisode(last, disclosure)),
    );
    const used = Object.keys(last.work?.use.counts ?? {});
    const details = [
      ...describeOutcome(last, disclosure.feedback),
      ...(used.length > 0 ? [`used ${used.join(", ")}`] : []),
    ];
    return `${before.taskId}: ${finding}${details.length > 0 ? ` (${details.join("; ")})` : ""}`;
  }
}
