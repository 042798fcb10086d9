import type { Assignment } from "../domain/candidate.js";
import type { HarnessPart } from "../domain/config.js";
import { type HarnessFiles, textOf } from "../domain/harness.js";
import type { RunSpec } from "../domain/run.js";
import { NOTES_FILE, PROMPT_FILE } from "../harness/layout.js";
import { pathIn } from "../harness/placement.js";
import type { TrainingEpisode } from "../store/training-view.js";
import { describeHarness, HARNESS_FORMAT } from "./harness-format.js";

const FOCUSES = [
  "behaviour that is missing: something the agent should do and does not",
  "harmful actions: something the agent does that spoils its work",
  "mechanical faults: commands, tools or the environment getting in its way",
];

const LISTED_TASKS = 40;

export const REVIEW = "evidence/self-review.md";

/** The optimizer's own direction for this candidate, if it has written one. The last one holds. */
function focusOf(number: number, own: HarnessFiles): string | undefined {
  const line = new RegExp(`^[-* ]*Candidate ${number}:[* ]*(.+)$`, "gim");
  const text = `${textOf(own[PROMPT_FILE]) ?? ""}\n${textOf(own[NOTES_FILE]) ?? ""}`;
  const direction = [...text.matchAll(line)].at(-1)?.[1];
  return direction
    ? `this: ${direction.replace(/\.$/, "")}`
    : FOCUSES[(number - 1) % FOCUSES.length];
}

function listTasks(training: readonly TrainingEpisode[]): string {
  const list = (outcome: string): string => {
    const ids = training.filter((e) => e.outcome === outcome).map(({ taskId }) => taskId);
    const more = ids.length > LISTED_TASKS ? `, and ${ids.length - LISTED_TASKS} more` : "";
    return `${ids.slice(0, LISTED_TASKS).join(", ") || "none"}${more}`;
  };
  return `Failing training tasks: ${list("fail")}\nPassing training tasks: ${list("pass")}`;
}

type Situation = {
  assignment: Assignment;
  training: readonly TrainingEpisode[];
  config: RunSpec["config"];
  parent: HarnessFiles;
};

export function candidateBrief(
  { assignment: { round, number }, training, config, parent }: Situation,
  { own, overviews, canVerify }: { own: HarnessFiles; overviews: string[]; canVerify: boolean },
): string {
  const editable = config.optimizer?.editable;
  return `Round ${round}, candidate ${number}. Your focus is ${focusOf(number, own)}.
${listTasks(training)}
Start with ${overviews.join(", ")} and ${pathIn(parent, PROMPT_FILE)}. Each episode is in evidence/episodes/<task>.md.
Edit with write_file, ${canVerify ? "verify on failing tasks and on one that passes, " : ""}then propose.

${describeHarness(parent, config.executor.agent)}${editable ? `\nYou may change only ${editable.join(", ")}.` : ""}`;
}

export function selfUpdateBrief(
  { assignment: { round }, training }: Situation,
  { parts, reach, candidates }: { parts: HarnessPart[]; reach: string[]; candidates: number },
): string {
  return `Self-update after round ${round - 1}. Improve your own harness, which each of the ${candidates} candidates of the next round will work with. Here write_file and delete_file change your own files; the coding agent's are in evidence/harness/. You may change your ${parts.join(", ")}.
Start with ${REVIEW} and evidence/history.md. Your conversations of the last round are in evidence/conversations/. Validation scores are noisy, so keep only lessons that execution supports. End with submit, whether or not you changed anything.
${listTasks(training)}

A line "Candidate 2: ..." in AGENTS.md or notes.md gives that candidate its own direction.

${HARNESS_FORMAT}
Your own code can also await ${reach.map((name) => `ctx.${name}`).join(", ")}. Each takes the arguments of that tool, gives its text, and is charged as it is. ctx.bash starts in a copy of the draft and the evidence.
On submit, a trial run acts out a candidate's work on the latest evidence. It calls each of your tools, with parameters.examples[0] if there is one, and proposes up to three times. Code that throws, hangs, reaches outside the training evidence or lets no proposal through is sent back.`;
}
