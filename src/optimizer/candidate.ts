import type { AgentResult, Role } from "../agent/loop.js";
import type { Tool } from "../agent/tool.js";
import type { HarnessFiles } from "../domain/harness.js";
import type { Proposal } from "../domain/run.js";
import { sizeOf } from "../harness/layout.js";
import { loadHarness } from "../harness/load.js";
import { candidateBrief } from "./brief.js";
import { Draft } from "./draft.js";
import { fixedTool } from "./fixed-tool.js";
import { makeProposal, type Workings } from "./proposal.js";
import { type Study, Workbench } from "./workbench.js";

export type CandidateEnd = AgentResult & {
  /** The proposal, or why there is none. */
  made: Proposal | string;
  /** Whether the optimizer proposed it, rather than leaving a draft. */
  proposed: boolean;
};

/** One conversation that edits the executor's harness, held under the optimizer's `own` harness. */
export async function makeCandidate(
  study: Study,
  own: HarnessFiles,
  script?: Role["script"],
): Promise<CandidateEnd> {
  const { assignment, view, config, parent, training, rounds, dossier } = study;
  const initial = await view.getHarness(rounds[0]?.harness ?? assignment.parent.harness);
  const { maxGrowth, editable } = config.optimizer;
  const maxCharacters = sizeOf(initial) + maxGrowth;
  const draft = new Draft(
    { initial, parent, training, maxCharacters, editable, agent: config.executor.agent },
    assignment.parent.round,
  );
  const bench = new Workbench(study, { written: draft, verified: draft });
  const workings = { ...study, draft, verifier: bench.verifier };
  let proposal: Proposal | undefined;

  const propose = fixedTool("propose", async (claims) => {
    const made = await makeProposal(workings, claims);
    if (typeof made === "string") return `Error: ${made}`;
    proposal = made;
    return { output: "Proposed.", finished: true };
  });
  const canVerify = bench.verifier !== undefined;
  const result = await bench.converse(
    {
      task: candidateBrief(study, { own, overviews: dossier.overviews, canVerify }),
      tools: [startFromTool(workings), propose],
      maxTurns: config.optimizer.maxTurns,
      script,
    },
    await loadHarness(own),
  );
  // An edit that was paid for is tried even if its author never got as far as proposing it.
  const summary = `Its author ended (${result.ending}) without giving a reason.`;
  const made =
    proposal ?? (await makeProposal(workings, { summary, expectedFixes: [], risks: [] }));
  return { ...result, made, proposed: proposal !== undefined };
}

function startFromTool({ view, draft, rounds }: Workings): Tool {
  return fixedTool("start_from", async (args) => {
    const earlier = rounds.find(({ round }) => round === args.round);
    if (!earlier) return `Error: the rounds so far are 0 to ${rounds.length - 1}.`;
    draft.reset(await view.getHarness(earlier.harness), earlier.round);
    return `The draft is now the harness of round ${earlier.round}.`;
  });
}
