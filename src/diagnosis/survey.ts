import type { Survey } from "../domain/diagnosis.js";
import type { Ending, Grade, Work } from "../domain/episode.js";
import type { Entry } from "../domain/journal.js";
import { editsFiles, type Step, stepsOf } from "../domain/trace.js";
import { errorClass } from "../grading/error-lines.js";
import { FRICTION, type Friction, frictionIn } from "./friction.js";

const EXAMPLES = 3;

export type Surveyed = {
  taskId: string;
  work: Work | undefined;
  grade: Grade | undefined;
  journal(): Promise<Entry[]>;
};

const CUT_SHORT: Partial<Record<Ending, string>> = {
  "harness-failed": "the harness's code hit a limit",
  "turn-limit": "ran out of turns",
  "time-limit": "ran out of time",
  "token-limit": "ran out of tokens",
  "context-full": "ran out of context",
};

/**
 * Names a failure by what the agent did, since what the tests said differs from task to task. The
 * first that fits is taken. No name holds text of a hidden test.
 */
function modeOf(
  steps: readonly Step[],
  friction: readonly Friction[],
  { work, grade }: Surveyed,
): string {
  const met = (kind: Friction["kind"]): boolean => friction.some((entry) => entry.kind === kind);
  const cutShort = work && CUT_SHORT[work.ending];
  if (grade?.tampering) return "tampered with the grading";
  if (cutShort) return cutShort;
  if (grade?.grader) return `the grader found ${grade.failedTests.join(" and ") || "a drawback"}`;
  if (grade?.restored?.length) return "edited the tests or their configuration";

  // Trouble that the agent got past, to edit and then check its work, is not why it failed.
  const unfinished = met(FRICTION.unchanged) || met(FRICTION.unchecked);
  const obstacle = [FRICTION.network, FRICTION.interpreter, FRICTION.missing].find(met);
  if (unfinished && obstacle) return `stopped by: ${obstacle}`;
  if (met(FRICTION.unchanged))
    return steps.some(editsFiles) ? "undid its own changes" : "changed nothing";

  const classes = [...new Set(grade?.errors.flatMap((line) => errorClass(line) ?? []))];
  const crash = classes.find((name) => name !== "AssertionError");
  const symptom =
    grade?.reward === undefined
      ? "the tests hang or die"
      : crash
        ? `raises ${crash}`
        : "wrong result";
  return `${symptom}, ${met(FRICTION.unchecked) ? "not checked" : "despite a check"}`;
}

export async function surveyEpisodes(episodes: readonly Surveyed[]): Promise<Survey> {
  const modes = new Map<string, Set<string>>();
  const friction = new Map<string, Survey["friction"][number]>();
  const graded = episodes.filter(({ grade }) => grade && grade.outcome !== "error");
  for (const episode of graded) {
    const steps = stepsOf(await episode.journal());
    const found = frictionIn(steps, episode.work);
    const failed = episode.grade?.outcome === "fail";
    if (failed) {
      const mode = modeOf(steps, found, episode);
      modes.set(mode, (modes.get(mode) ?? new Set()).add(episode.taskId));
    }
    for (const kind of new Set(found.map((entry) => entry.kind))) {
      const tally = friction.get(kind) ?? { kind, episodes: 0, failed: 0, examples: [] };
      const examples = found.flatMap((entry) => (entry.kind === kind && entry.example) || []);
      friction.set(kind, {
        kind,
        episodes: tally.episodes + 1,
        failed: tally.failed + Number(failed),
        examples: [...new Set([...tally.examples, ...examples])].slice(0, EXAMPLES),
      });
    }
  }
  return {
    episodes: graded.length,
    passing: [
      ...new Set(
        graded.filter(({ grade }) => grade?.outcome === "pass").map(({ taskId }) => taskId),
      ),
    ],
    modes: [...modes]
      .map(([name, tasks]) => ({ name, tasks: [...tasks] }))
      .sort((a, b) => b.tasks.length - a.tasks.length),
    friction: [...friction.values()].sort((a, b) => b.episodes - a.episodes),
  };
}

export function renderFriction({ friction, episodes }: Survey): string[] {
  return friction.map(({ kind, episodes: met, failed, examples }) => {
    const such =
      examples.length > 0 ? `, such as ${examples.map((text) => `\`${text}\``).join(", ")}` : "";
    return `- ${kind}: ${met} of ${episodes} episodes (${failed} failed)${such}`;
  });
}
