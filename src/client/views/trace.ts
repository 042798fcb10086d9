import { describeMinimization } from "../../diagnosis/findings.js";
import { surveyEpisodes } from "../../diagnosis/survey.js";
import { narrate, type Remark } from "../../diagnosis/transcript.js";
import type { Outcome } from "../../domain/comparison.js";
import { type Attribution, attributionSchema, diagnosisKeys } from "../../domain/diagnosis.js";
import type { Entry } from "../../domain/journal.js";
import { taskSettingsSchema } from "../../domain/task.js";
import { editsFiles, stepsOf } from "../../domain/trace.js";
import type { Episode } from "../../store/episodes.js";
import type { EpisodeOutline } from "../../store/outlines.js";
import type { Store } from "../../store/store.js";
import { requireEpisode } from "../episodes.js";
import { nameHarnesses, nameOf } from "./harness-names.js";

export type TraceStep = {
  number: number;
  /** What the model said and the harness's code did since the step before. */
  remarks: Remark[];
  tool: string;
  label: string;
  output: string;
  blocked: boolean;
  /** Absent unless the step was a shell command that ran. */
  exitCode: number | undefined;
  durationMs: number;
  edits: boolean;
};

export type Trace = Pick<Episode, "id" | "run" | "purpose" | "tokens" | "work" | "grade"> & {
  role: string;
  /** Its name within the run. Only the executor's episodes have one. */
  harness: string | undefined;
  task: { id: string; instruction: string } | undefined;
  steps: TraceStep[];
  /** What followed the last step. */
  closing: Remark[];
  /** How it failed, in the words of the audit. */
  mode: string | undefined;
  attribution: (Attribution & { summary: string }) | undefined;
  /** The executor's other episodes of the task. */
  siblings: { id: string; purpose: string; harness: string; outcome: Outcome }[];
  note: string | undefined;
};

/** Where a minimization of an episode may be stored, the fullest first. */
export function attributionKeys({
  id,
  purpose,
  task,
}: Pick<EpisodeOutline, "id" | "purpose" | "task">): string[] {
  const [phase, round] = purpose.split("/");
  return [
    diagnosisKeys.study("attribute", id),
    ...(phase === "train" ? [diagnosisKeys.attribution(Number(round), task)] : []),
    diagnosisKeys.study("minimize", id),
  ];
}

async function findAttribution(store: Store, episode: Episode): Promise<Trace["attribution"]> {
  for (const key of attributionKeys(episode)) {
    const found = await store.diagnoses.find(episode.run, key, attributionSchema);
    if (found) return { ...found, summary: describeMinimization(found) };
  }
  return undefined;
}

function divide(journal: readonly Entry[]): Pick<Trace, "steps" | "closing"> {
  const recorded = stepsOf(journal);
  const steps: TraceStep[] = [];
  let remarks: Remark[] = [];
  for (const passage of narrate(journal, "full")) {
    if (passage.kind !== "step") {
      remarks.push(passage);
      continue;
    }
    const { number, label, call } = passage;
    const step = recorded[number - 1];
    const commands = step?.commands ?? [];
    steps.push({
      number,
      remarks,
      label,
      tool: call.name,
      output: call.output,
      blocked: call.blocked,
      exitCode: commands.findLast(({ command }) => command === label)?.exitCode,
      durationMs: commands.reduce((sum, { durationMs }) => sum + durationMs, 0),
      edits: step !== undefined && editsFiles(step),
    });
    remarks = [];
  }
  return { steps, closing: remarks };
}

export async function readTrace(store: Store, prefix: string): Promise<Trace> {
  const episode = await requireEpisode(store, prefix);
  const { id, run, role, purpose, tokens, work, grade } = episode;
  const spec = await store.runs.spec(run);
  const named = await nameHarnesses(store, run, spec);
  const task = (await store.runs.tasks(run))[episode.task];
  const settings = task && (await store.content.getJson(task.hash, taskSettingsSchema));
  const journal = await store.episodes.journal(episode);
  const { modes } = await surveyEpisodes([
    { taskId: "", work, grade, journal: (): Promise<Entry[]> => Promise.resolve(journal) },
  ]);
  const others = task ? await store.outlines.episodes(run, episode.task) : [];
  return {
    ...{ id, run, role, purpose, tokens, work, grade },
    ...divide(journal),
    mode: modes[0]?.name,
    harness: role === "executor" ? nameOf(named, episode).name : undefined,
    task: settings && { id: settings.id, instruction: settings.instruction },
    attribution: await findAttribution(store, episode),
    siblings: others.flatMap((other) =>
      other.outcome && other.role === "executor" && other.id !== id
        ? {
            id: other.id,
            purpose: other.purpose,
            harness: nameOf(named, other).name,
            outcome: other.outcome,
          }
        : [],
    ),
    note: spec.config.note,
  };
}
