/** Does the jobs of the product's `AdaptiveSearch`, as its workflow does, on the virtual clock. */
import type {
  CombineJob,
  CombineResult,
  EditId,
  EpisodeJob,
  Job,
  ProposalJob,
  Result,
} from "../../../src/search/adaptive/jobs.js";
import { AdaptiveSearch } from "../../../src/search/adaptive/search.js";
import type { Edit } from "../edits.js";
import {
  CANDIDATES,
  type Episode,
  PROBES_PER_CANDIDATE,
  ROUNDS,
  type Simulator,
} from "../simulator.js";
import type { Harness } from "../world.js";

const TOKENS_PER_MEAN_EPISODE = 100_000;

type Settle = (result: Result) => void;

export function adaptivePolicy(simulator: Simulator, budget: number): Harness {
  const { world, clock } = simulator;
  const search = AdaptiveSearch.start({
    seed: world.seed,
    sizes: { train: world.train.length, validation: world.validation.length },
    initial: { harness: world.initial.id, characters: world.initial.characters },
    rounds: ROUNDS,
    candidates: CANDIDATES,
    episodes: budget,
    probeEpisodes: PROBES_PER_CANDIDATE,
  });
  const worker = new Worker(simulator);
  const startDueJobs = (): void => {
    for (const job of search.due()) {
      worker.start(job, (result) => {
        search.settle(job.id, result);
        startDueJobs();
      });
    }
  };
  startDueJobs();
  clock.run();
  if (!search.done) throw new Error(`With seed ${world.seed}, the search stalled.`);
  return world.harness(search.standings().incumbent);
}

class Worker {
  private readonly finished = new Map<number, Episode>();
  private readonly editsByRound = new Map<number, Edit[]>();

  constructor(private readonly simulator: Simulator) {}

  start(job: Job, settle: Settle): void {
    if (job.kind === "episode") this.runEpisode(job, settle);
    else if (job.kind === "proposals") this.propose(job, settle);
    else this.simulator.clock.after(0, () => settle(this.combine(job)));
  }

  private runEpisode(job: EpisodeJob, settle: Settle): void {
    const episode = this.play(job);
    const { outcome, length, carried } = episode;
    const tokens = Math.ceil(length * TOKENS_PER_MEAN_EPISODE);
    this.simulator.clock.inSlot(carried ? 0 : length, () => {
      this.finished.set(job.id, episode);
      settle({ outcome, tokens, harnessFailed: false, carried });
    });
  }

  private play({ id, harness: name, task, source }: EpisodeJob): Episode {
    const harness = this.simulator.world.harness(name);
    if (source === undefined) return this.simulator.play(harness, task);
    const recorded = this.finished.get(source);
    if (recorded?.task !== task) throw new Error(`Job ${id} has no finished source on its task.`);
    return this.simulator.fork(harness, recorded);
  }

  private propose({ round, parent }: ProposalJob, settle: Settle): void {
    const proposed = this.simulator.proposeRound(this.simulator.world.harness(parent), () =>
      settle({ proposals, episodes: proposals.length * PROBES_PER_CANDIDATE }),
    );
    const proposals = proposed.map(({ edit, harness }, index) => ({
      number: index + 1,
      harness: harness.id,
      characters: harness.characters,
      studied: edit.studied,
      forkable: edit.idea.isHook,
    }));
    this.editsByRound.set(
      round,
      proposed.map(({ edit }) => edit),
    );
  }

  private combine({ onto, edits }: CombineJob): CombineResult {
    const { world } = this.simulator;
    const combined = world.combine(
      world.harness(onto),
      edits.map((id) => this.edit(id)),
    );
    return combined ? { harness: combined.id, characters: combined.characters } : null;
  }

  private edit({ round, number }: EditId): Edit {
    const edit = this.editsByRound.get(round)?.[number - 1];
    if (!edit) throw new Error(`Round ${round} has no candidate ${number}.`);
    return edit;
  }
}
