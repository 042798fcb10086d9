/** Takes results into the state. */
import { differing, has, members, NO_EDITS, toggled } from "./edit-set.js";
import type {
  CombineResult,
  EpisodeJob,
  EpisodeResult,
  ProposalJob,
  ProposalResult,
} from "./jobs.js";
import { recordMerge } from "./merging.js";
import { at } from "./numbers.js";
import { armOf, type Fork, newArm, type SearchState, type Ticket } from "./state.js";

export function read(state: SearchState, tickets: readonly Ticket[]): void {
  const latestOnTask = new Map<number, Ticket>();
  for (const ticket of tickets) {
    const { job, result, target = NO_EDITS } = ticket;
    if (job.kind === "proposals") readProposals(state, job, result as ProposalResult);
    else if (job.kind === "episode") readEpisode(state, ticket, latestOnTask);
    else recordMerge(state, { onto: armOf(state, job.onto), target }, result as CombineResult);
  }
}

/**
 * Sources are the parent's episodes that were read together with its proposals. Nothing had read
 * them when it was chosen, and no optimizer saw them, so they are neither lucky nor unlucky.
 */
export function possibleForks(state: SearchState, tickets: readonly Ticket[]): Fork[] {
  const proposing = tickets.map(({ job }) => job).find((job) => job.kind === "proposals");
  const candidates = state.edits.flatMap(({ forkable, ids, parent, studied }, edit) => {
    if (!forkable || at(ids, 0).round !== proposing?.round) return [];
    const edits = toggled(parent, edit);
    return state.arms
      .filter((arm) => arm.edits === edits)
      .map(({ harness }) => ({ edit, harness, studied }));
  });
  return tickets.flatMap(({ job, result }) => {
    if (job.kind !== "episode" || job.harness !== proposing?.parent) return [];
    const { outcome } = result as EpisodeResult;
    if (job.evidenceFor !== undefined || job.source !== undefined || outcome === "error") return [];
    const source = { task: job.task, source: job.id, sourcePassed: outcome === "pass" };
    return candidates
      .filter(({ studied }) => !studied.includes(job.task))
      .map(({ edit, harness }) => ({ edit, harness, ...source }));
  });
}

function readEpisode(state: SearchState, ticket: Ticket, latestOnTask: Map<number, Ticket>): void {
  const { harness, task } = ticket.job as EpisodeJob;
  const { outcome, harnessFailed, carried } = ticket.result as EpisodeResult;
  const arm = armOf(state, harness);
  if (!carried) state.spent++;
  arm.runs++;
  if (harnessFailed) arm.failures++;
  if (outcome === "error") {
    arm.errors++;
    return;
  }
  const passed = outcome === "pass";
  if (ticket.fork) {
    const edit = at(state.edits, ticket.fork.edit);
    edit.episodes++;
    edit.forks[carried ? "carried" : "acted"]++;
    if (passed !== ticket.fork.sourcePassed) edit.forks[passed ? "won" : "lost"]++;
    return;
  }
  (passed ? arm.passed : arm.failed).push(task);
  for (const index of members(arm.edits)) {
    const edit = at(state.edits, index);
    if (!edit.studied.includes(task)) edit.episodes++;
  }
  const other = latestOnTask.get(task);
  if (other) compareCosts(state, ticket, other);
  latestOnTask.set(task, ticket);
}

function compareCosts(state: SearchState, one: Ticket, other: Ticket): void {
  const editsOf = ({ job }: Ticket): string => armOf(state, (job as EpisodeJob).harness).edits;
  const [mine, theirs] = [one.result as EpisodeResult, other.result as EpisodeResult];
  const ratio = Math.log((mine.tokens + 1) / (theirs.tokens + 1));
  const edits = editsOf(one);
  for (const edit of differing(edits, editsOf(other))) {
    const { cost } = at(state.edits, edit);
    cost.pairs++;
    cost.total += has(edits, edit) ? ratio : -ratio;
  }
}

function readProposals(state: SearchState, job: ProposalJob, result: ProposalResult): void {
  state.spent += result.episodes;
  state.spentOnProbes += result.episodes;
  const parent = armOf(state, job.parent);
  for (const proposal of result.proposals.toSorted((a, b) => a.number - b.number)) {
    const { number, harness, characters, studied, forkable, verified = false } = proposal;
    const id = { round: job.round, number };
    const known = state.arms.find((arm) => arm.harness === harness);
    if (known) {
      const [change = -1, ...more] = differing(parent.edits, known.edits);
      const twin = more.length === 0 && has(known.edits, change) ? state.edits[change] : undefined;
      (twin?.ids ?? state.repeats).push(id);
      if (twin) {
        twin.studied = [...new Set([...twin.studied, ...studied])];
        twin.verified ||= verified;
      }
      continue;
    }
    state.arms.push(newArm(harness, characters, toggled(parent.edits, state.edits.length)));
    state.edits.push({
      ids: [id],
      parent: parent.edits,
      studied,
      verified,
      forkable,
      shrinks: characters < parent.characters,
      episodes: 0,
      forks: { carried: 0, acted: 0, won: 0, lost: 0 },
      cost: { pairs: 0, total: 0 },
      effect: { mean: 0, deviation: state.scales.edit },
      reported: { difference: 0, interval: [-1, 1] },
    });
  }
}
