import { z } from "zod";
import type { Effects } from "../agent/effects.js";
import { type Role, runAgent } from "../agent/loop.js";
import { defineTool, type Tool } from "../agent/tool.js";
import { historyEvidence } from "../diagnosis/history.js";
import { metaHarnessEvidence } from "../diagnosis/meta-harness.js";
import type { Assignment, OptimizerStep } from "../domain/candidate.js";
import type { Config, OptimizerSettings } from "../domain/config.js";
import { purposes } from "../domain/purpose.js";
import type { Proposal, Round } from "../domain/run.js";
import { sizeOf } from "../harness/layout.js";
import { loadHarness } from "../harness/load.js";
import type { TrainingEpisode, TrainingView } from "../store/training-view.js";
import { briefFor, OPTIMIZER_HARNESS } from "./brief.js";
import { Draft } from "./draft.js";
import { fileTools } from "./file-tools.js";
import { ProbeRequested, Verifier } from "./verify-tool.js";

const OUTPUT_LIMIT = 16_000;
const WARNED_TURNS = 5;
const IDLE_TURNS_ALLOWED = 2;
const SUMMARY_CHARACTERS = 1000;

export type CandidateSetup = {
  assignment: Assignment;
  answeredProbes: number;
  view: TrainingView;
  effects: Effects;
  settings: OptimizerSettings & Pick<Config, "verification" | "probeBudget">;
};

type Workings = {
  view: TrainingView;
  draft: Draft;
  verifier: Verifier | undefined;
  training: readonly TrainingEpisode[];
  rounds: readonly Round[];
};

/** Runs the optimizer from its journal until it asks for a probe that has no answer yet, or ends. */
export async function advanceCandidate(setup: CandidateSetup): Promise<OptimizerStep> {
  const { workings, readingTools } = await prepare(setup);
  const { verifier, training } = workings;
  let proposal: Proposal | undefined;

  const propose = defineTool(
    "propose",
    "Propose the draft, with the failing tasks that you expect it to fix. This ends your work.",
    z.object({ summary: z.string(), expectedFixes: z.array(z.string()).default([]) }),
    async ({ summary, expectedFixes }) => {
      const made = await makeProposal(workings, summary, expectedFixes);
      if (typeof made === "string") return `Error: ${made}`;
      proposal = made;
      return { output: "Proposed.", finished: true };
    },
  );
  const role: Role = {
    task: briefFor(setup.assignment, training, verifier !== undefined),
    tools: [
      ...readingTools,
      startFromTool(workings),
      ...(verifier ? [verifier.tool] : []),
      propose,
    ],
    maxTurns: setup.settings.maxTurns,
    outputLimit: OUTPUT_LIMIT,
    nudge: (_reply, _turn, idleTurns) =>
      idleTurns > IDLE_TURNS_ALLOWED ? undefined : "Call a tool. End with propose.",
    reminder: (left) => (left <= WARNED_TURNS ? `Turns left: ${left}. Propose soon.` : undefined),
  };

  try {
    const { ending } = await runAgent(role, await loadHarness(OPTIMIZER_HARNESS), setup.effects);
    // An edit that was paid for is screened even if its author never got as far as proposing it.
    const made = proposal ?? (await makeProposal(workings, `Left unproposed (${ending}).`, []));
    if (typeof made !== "string") return { kind: "proposed", proposal: made };
    return { kind: "gave-up", reason: `the optimizer ended (${ending}), and ${made}` };
  } catch (error) {
    if (!(error instanceof ProbeRequested)) throw error;
    return { kind: "verify", probe: error.probe };
  }
}

async function prepare(
  setup: CandidateSetup,
): Promise<{ workings: Workings; readingTools: Tool[] }> {
  const { view, settings, answeredProbes } = setup;
  const { round, number, parent, sweptInRound } = setup.assignment;
  const { reveal, verification, probeBudget, maxGrowth } = settings;
  const training = await view.episodes(purposes.train(sweptInRound));
  const rounds = await view.roundsBefore(round);
  const initial = await view.getHarness(rounds[0]?.harness ?? parent.harness);

  const rules = { training, maxCharacters: sizeOf(initial) + maxGrowth };
  const draft = new Draft(
    { ...rules, parent: await view.getHarness(parent.harness) },
    parent.round,
  );
  const evidence = new Map([
    ...historyEvidence(view, rounds),
    ...metaHarnessEvidence(training, reveal),
  ]);
  const verifier =
    verification === "none"
      ? undefined
      : new Verifier({
          ...{ view, draft, evidence, training, reveal },
          mode: verification,
          budget: probeBudget,
          answered: answeredProbes,
          purposeOf: (probe): string => purposes.verify(round, number, probe),
        });
  return {
    workings: { view, draft, verifier, training, rounds },
    readingTools: fileTools(draft, evidence),
  };
}

function startFromTool({ view, draft, rounds }: Workings): Tool {
  return defineTool(
    "start_from",
    "Reset the draft to the harness of an earlier round. Round 0 is the initial one.",
    z.object({ round: z.number() }),
    async (args) => {
      const earlier = rounds.find(({ round }) => round === args.round);
      if (!earlier) return `Error: the rounds so far are 0 to ${rounds.length - 1}.`;
      draft.reset(await view.getHarness(earlier.harness), earlier.round);
      return `The draft is now the harness of round ${earlier.round}.`;
    },
  );
}

/** The draft as a proposal, or the reason why it cannot be one. */
async function makeProposal(
  { view, draft, verifier, training, rounds }: Workings,
  summary: string,
  expectedIds: readonly string[],
): Promise<Proposal | string> {
  const objection = await draft.objection();
  if (objection) return objection;

  const harness = await view.putHarness(draft.snapshot());
  const tried = rounds.find(
    ({ candidates, harness: kept }) =>
      kept !== harness && candidates.some(({ proposal }) => proposal?.harness === harness),
  );
  if (tried) return `this very harness was tried in round ${tried.round}, and not kept.`;

  const expected = [...new Set(expectedIds)].flatMap(
    (id) => training.find(({ taskId, outcome }) => taskId === id && outcome !== "pass") ?? [],
  );
  const stillFailing = verifier?.tasksFound(harness, "still fails") ?? [];
  const refuted = expected.filter(({ position }) => stillFailing.includes(position));
  if (refuted.length > 0) {
    const ids = refuted.map(({ taskId }) => taskId).join(", ");
    return `verify showed that this draft does not fix ${ids}. Change the draft or the prediction.`;
  }
  return {
    harness,
    summary: summary.slice(0, SUMMARY_CHARACTERS),
    expectedFixes: expected.map(({ position }) => position),
    verifiedFixes: verifier?.tasksFound(harness, "fixed") ?? [],
    baseRound: draft.baseRound,
  };
}
