import { z } from "zod";
import type { Effects } from "../agent/effects.js";
import { type Role, runAgent } from "../agent/loop.js";
import { defineTool, type Tool } from "../agent/tool.js";
import { compileDossier, type Dossier } from "../diagnosis/dossier.js";
import { HOSTS } from "../diagnosis/hosts/index.js";
import type { Assignment, OptimizerStep } from "../domain/candidate.js";
import type { Config, OptimizerSettings } from "../domain/config.js";
import { purposes } from "../domain/purpose.js";
import type { Proposal } from "../domain/run.js";
import { sizeOf } from "../harness/layout.js";
import { loadHarness } from "../harness/load.js";
import type { TrainingView } from "../store/training-view.js";
import { briefFor, OPTIMIZER_HARNESS } from "./brief.js";
import { Draft } from "./draft.js";
import { fileTools } from "./file-tools.js";
import { ProbeDesk, ProbeRequested } from "./probe-desk.js";
import { makeProposal, type Workings } from "./proposal.js";
import { hypothesisTool, replayTools } from "./replay-tools.js";
import { Verifier } from "./verify-tool.js";

const OUTPUT_LIMIT = 16_000;
const WARNED_TURNS = 5;
const IDLE_TURNS_ALLOWED = 2;

export type CandidateSetup = {
  assignment: Assignment;
  answeredProbes: number;
  view: TrainingView;
  effects: Effects;
  config: Config & { optimizer: OptimizerSettings };
};

/** Runs the optimizer from its journal until it asks for a probe that has no answer yet, or ends. */
export async function advanceCandidate(setup: CandidateSetup): Promise<OptimizerStep> {
  const { workings, dossier, tools } = await prepare(setup);
  let proposal: Proposal | undefined;

  const ids = z.array(z.string()).default([]);
  const propose = defineTool(
    "propose",
    "Propose the draft, with the failing tasks that you expect it to fix and the passing ones that it risks. This ends your work.",
    z.object({ summary: z.string(), expectedFixes: ids, risks: ids }),
    async (claims) => {
      const made = await makeProposal(workings, claims);
      if (typeof made === "string") return `Error: ${made}`;
      proposal = made;
      return { output: "Proposed.", finished: true };
    },
  );
  const role: Role = {
    task: briefFor(
      setup.assignment,
      workings.training,
      dossier.overviews,
      workings.verifier !== undefined,
    ),
    tools: [...tools, propose],
    maxTurns: setup.config.optimizer.maxTurns,
    outputLimit: OUTPUT_LIMIT,
    nudge: (_reply, _turn, idleTurns) =>
      idleTurns > IDLE_TURNS_ALLOWED ? undefined : "Call a tool. End with propose.",
    reminder: (left) => (left <= WARNED_TURNS ? `Turns left: ${left}. Propose soon.` : undefined),
  };

  try {
    const { ending } = await runAgent(role, await loadHarness(OPTIMIZER_HARNESS), setup.effects);
    // An edit that was paid for is screened even if its author never got as far as proposing it.
    const unclaimed = { summary: `Left unproposed (${ending}).`, expectedFixes: [], risks: [] };
    const made = proposal ?? (await makeProposal(workings, unclaimed));
    if (typeof made !== "string") return { kind: "proposed", proposal: made };
    return { kind: "gave-up", reason: `the optimizer ended (${ending}), and ${made}` };
  } catch (error) {
    if (!(error instanceof ProbeRequested)) throw error;
    return { kind: "probe", probe: error.probe };
  }
}

async function prepare(
  setup: CandidateSetup,
): Promise<{ workings: Workings; dossier: Dossier; tools: Tool[] }> {
  const { view, config } = setup;
  const { round, number, parent, sweptInRound } = setup.assignment;
  const { verification, feedback, optimizer } = config;
  const training = await view.episodes(purposes.train(sweptInRound));
  const rounds = await view.roundsBefore(round);
  const disclosure = { feedback, reveal: optimizer.reveal };
  const dossier = await compileDossier(
    view,
    { round: sweptInRound, training, rounds },
    { ...config, ...disclosure },
  );

  const initial = await view.getHarness(rounds[0]?.harness ?? parent.harness);
  const rules = { training, maxCharacters: sizeOf(initial) + optimizer.maxGrowth };
  const draft = new Draft(
    { ...rules, parent: await view.getHarness(parent.harness) },
    parent.round,
  );

  const probing = {
    view,
    training,
    feedback,
    desk: new ProbeDesk(config.probeBudget, setup.answeredProbes),
    purposeOf: (probe: number): string => purposes.probe(round, number, probe),
  };
  const verifier =
    verification === "none"
      ? undefined
      : new Verifier({
          ...probing,
          draft,
          disclosure,
          evidence: dossier.evidence,
          mode: verification,
        });
  const workings = { view, draft, verifier, training, rounds };
  const tools = [
    ...fileTools(draft, dossier.evidence),
    startFromTool(workings),
    ...digestTool(setup, dossier),
    ...(verifier ? [verifier.tool] : []),
    ...(verification === "full" ? replayTools(probing) : []),
    ...(config.hypotheses ? [hypothesisTool(probing)] : []),
  ];
  return { workings, dossier, tools };
}

function startFromTool({ view, draft, rounds }: Workings): Tool {
  return defineTool(
    "start_from",
    "Reset the draft to the harness of an earlier round, undoing later edits. Round 0 is the initial one.",
    z.object({ round: z.number() }),
    async (args) => {
      const earlier = rounds.find(({ round }) => round === args.round);
      if (!earlier) return `Error: the rounds so far are 0 to ${rounds.length - 1}.`;
      draft.reset(await view.getHarness(earlier.harness), earlier.round);
      return `The draft is now the harness of round ${earlier.round}.`;
    },
  );
}

function digestTool({ config, effects }: CandidateSetup, { hostContext }: Dossier): Tool[] {
  const { digester } = HOSTS[config.host];
  if (!digester) return [];
  let callsLeft = digester.calls;
  const digest = async ({ question }: { question: string }): Promise<string> => {
    if (callsLeft-- <= 0) return "Error: no digests are left.";
    const prompt = await digester.prompt(hostContext, question);
    return (
      (await effects.askAside(prompt)) ?? "Error: the episodes do not fit the model's context."
    );
  };
  const description = `Have a model summarize the training episodes, up to ${digester.calls} times.`;
  return [
    defineTool("digest", description, z.object({ question: z.string().default("") }), digest),
  ];
}
