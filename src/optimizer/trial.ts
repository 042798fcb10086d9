import { withOutcome } from "../diagnosis/hosts/host.js";
import { type HarnessFiles, textOf } from "../domain/harness.js";
import type { Entry } from "../domain/journal.js";
import type { Reply, ToolCall } from "../domain/messages.js";
import { agentLayoutOf, NOTES_FILE } from "../harness/layout.js";
import { loadHarness } from "../harness/load.js";
import { makeCandidate } from "./candidate.js";
import { codeFileOf, toolUseIn } from "./conduct.js";
import { sampleFor } from "./sample-arguments.js";
import type { Study } from "./workbench.js";

const TRIAL_NOTE = "\nThis line was added by a trial run.\n";
const TRIAL_SKILL = `---\nname: pawl-trial\ndescription: A trial.\n---${TRIAL_NOTE}`;

type Call = Pick<ToolCall, "name" | "args">;

/**
 * Acts out a candidate's work under a new version of the optimizer's harness, with a script in the
 * model's place, and says what is wrong with that version, if anything.
 */
export async function trialObjection(study: Study, own: HarnessFiles): Promise<string | undefined> {
  const { config, desk, journal } = study;
  const turns = await scriptFor(study, own);
  const script = (turn: number): Reply => {
    // Each turn has the whole budget, so that no tool fails for what another one spent.
    desk.unitsLeft = config.probeBudget;
    const calls = turns[turn - 1] ?? [];
    const toolCalls = calls.map((call, index) => ({ ...call, id: `call_${turn}_${index}` }));
    return { content: "", toolCalls, truncated: false };
  };
  // The trial's edit goes nowhere, so no limit on edits may fail it.
  const maxGrowth = config.optimizer.maxGrowth + TRIAL_SKILL.length;
  const optimizer = { ...config.optimizer, maxGrowth, editable: undefined, maxTurns: turns.length };
  const { problem, proposed } = await makeCandidate(
    { ...study, config: { ...config, optimizer } },
    own,
    script,
  );
  const objection = problem ?? overreachIn(journal.entries) ?? faultIn(journal.entries);
  if (objection || proposed) return objection;
  const answer = journal.entries.findLast((entry) => entry.kind === "tool")?.output;
  return `no proposal got through, in three tries. The last answer was: ${answer}`;
}

async function scriptFor(study: Study, own: HarnessFiles): Promise<Call[][]> {
  const { training, dossier, parent, assignment, config } = study;
  const [failing, passing] = (["fail", "pass"] as const).map((outcome) =>
    withOutcome(training, outcome).map(({ taskId }) => taskId),
  ) as [string[], string[]];
  const tasks = [...failing.slice(0, 1), ...passing.slice(0, 1)];
  const paths = [...dossier.overviews, ...tasks.map((task) => `evidence/episodes/${task}.md`)];
  // An agent may cut its rules short, so in its layout the edit is a skill.
  const args = agentLayoutOf(parent)
    ? {
        path: "skills/pawl-trial/SKILL.md",
        content: TRIAL_SKILL,
      }
    : { path: NOTES_FILE, content: `${textOf(parent[NOTES_FILE]) ?? ""}${TRIAL_NOTE}` };
  const edit = { name: "write_file", args };
  const ownCalls = (await loadHarness(own)).tools.flatMap(({ name, parameters }) =>
    tasks.map((task) => [{ name, args: { ...(sampleFor(parameters, task) as Call["args"]) } }]),
  );
  const propose = (expectedFixes: string[]): Call[] => [
    { name: "propose", args: { summary: "Have the agent check its work.", expectedFixes } },
  ];
  const verified = config.verification === "simple" ? tasks.slice(0, 1) : tasks;
  return [
    [
      { name: "list_files", args: {} },
      ...paths.map((path) => ({ name: "read_file", args: { path } })),
    ],
    [edit],
    ...ownCalls,
    // Given made-up arguments, a tool may have spoilt the draft.
    [{ name: "start_from", args: { round: assignment.parent.round } }, edit],
    ...(config.verification === "none" ? [] : [[{ name: "verify", args: { tasks: verified } }]]),
    propose(failing.slice(1, 2)),
    propose(failing.slice(1, 2)),
    propose([]),
  ];
}

function overreachIn(entries: readonly Entry[]): string | undefined {
  let file = "";
  for (const entry of entries) {
    if (entry.kind === "code") file = entry.file;
    if (entry.kind === "call" && entry.outOfBounds) {
      return `${file} reached out of bounds with ctx.${entry.name}: ${entry.output.replace(/^Error: /, "")}`;
    }
  }
  return undefined;
}

/** A hook is given what it will really get, so it may never fail. A tool's arguments are guesses. */
function faultIn(entries: readonly Entry[]): string | undefined {
  for (const [name, { calls, errors, firstError }] of Object.entries(toolUseIn(entries).tools)) {
    const file = codeFileOf(name);
    if (!file || errors === 0) continue;
    if (file !== name) return `${name} failed: ${firstError}`;
    if (errors === calls) return `${name} failed in every call: ${firstError}`;
  }
  return undefined;
}
