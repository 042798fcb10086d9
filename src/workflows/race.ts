import { CancellationScope, condition, workflowInfo } from "@temporalio/workflow";
import { purposes } from "../domain/purpose.js";
import type { HarnessCheck } from "../domain/qa.js";
import type { EvolutionInput } from "../domain/workflow.js";
import type { EpisodeJob, Job, ProposalJob, Result } from "../search/adaptive/jobs.js";
import { AdaptiveSearch, type SearchState } from "../search/adaptive/search.js";
import { activities, throughPauses } from "./activities.js";
import { checkHarness } from "./ask-qa.js";
import type { RunControl } from "./control.js";
import { gatherProposals } from "./proposals.js";
import { noVerdicts, type Protocol, type Selected } from "./protocol.js";

/** Past this many events, the jobs under way are let finish, and the workflow continues as new. */
const HISTORY_EVENTS = 5000;

/** `waiting` are episodes that the search has asked for, and that no slot has been free for. */
type Race = { search: SearchState; rounds: number; waiting: EpisodeJob[] };

/** The `adaptive` protocol. The search decides everything; this starts its jobs as slots come free. */
export class AdaptiveProtocol implements Protocol<Race> {
  private readonly search: AdaptiveSearch;
  private readonly waiting: EpisodeJob[];
  private rounds: number;
  private readonly running = { episodes: 0, others: 0 };

  constructor(
    private readonly input: EvolutionInput & { adaptive: NonNullable<EvolutionInput["adaptive"]> },
    private readonly control: RunControl,
    soFar: Race | undefined,
  ) {
    this.search = soFar ? new AdaptiveSearch(soFar.search) : AdaptiveSearch.start(input.adaptive);
    this.waiting = soFar?.waiting ?? [];
    this.rounds = soFar?.rounds ?? input.adaptive.rounds;
  }

  get state(): Race {
    return { search: this.search.state, rounds: this.rounds, waiting: this.waiting };
  }

  get hasWork(): boolean {
    const { rounds } = this.control.progress;
    if (rounds !== this.rounds) {
      const planned = this.input.adaptive;
      this.search.setRounds(
        rounds,
        Math.round((planned.episodes * rounds) / Math.max(1, planned.rounds)),
      );
      this.rounds = rounds;
    }
    return !this.search.done;
  }

  async advance(): Promise<void> {
    const { running } = this;
    const scope = CancellationScope.current();
    let failure: { error: unknown } | undefined;
    let settled = 0;
    const start = (job: Job): void => {
      const kind = job.kind === "episode" ? "episodes" : "others";
      running[kind] += 1;
      this.perform(job)
        .then((result) => this.search.settle(job.id, result))
        .catch((error: unknown) => {
          failure ??= { error };
        })
        .finally(() => {
          running[kind] -= 1;
          settled += 1;
        });
    };

    await this.control.report({ phase: "racing" });
    for (;;) {
      const mayStart =
        !failure && !scope.consideredCancelled && workflowInfo().historyLength < HISTORY_EVENTS;
      if (mayStart && this.hasWork) this.takeDueJobs().forEach(start);
      if (running.episodes + running.others === 0) break;
      const seen = settled;
      await CancellationScope.nonCancellable(() => condition(() => settled > seen));
    }
    if (failure) throw failure.error;
  }

  async select(): Promise<Selected> {
    let check: HarnessCheck | undefined;
    do {
      const finalist = this.search.standings().incumbent;
      check = await checkHarness(this.input, { kind: "finalist", harness: finalist });
      if (check) this.search.bar(check.barredEdits, check.barred ? finalist : undefined);
    } while (check?.barred);
    const standings = this.search.standings();
    const { incumbent: harness, edits } = standings;
    const roundsRun = await activities.recordStandings(this.input.run, standings, harness);
    const kept = edits.filter(({ fate }) => fate === "kept").map(({ round }) => round);
    return {
      harness,
      last: harness,
      round: Math.max(0, ...kept),
      roundsRun,
      qa: check?.clearance,
    };
  }

  /** The optimizer waits for its evidence, so those episodes go first. */
  private takeDueJobs(): Job[] {
    const due = this.search.due();
    const episodes = due.filter((job) => job.kind === "episode");
    this.waiting.unshift(...episodes.filter(({ evidenceFor }) => evidenceFor !== undefined));
    this.waiting.push(...episodes.filter(({ evidenceFor }) => evidenceFor === undefined));
    const admitted = this.waiting.splice(0, this.input.concurrency - this.running.episodes);
    return [...due.filter(({ kind }) => kind !== "episode"), ...admitted];
  }

  private perform(job: Job): Promise<Result> {
    const { run } = this.input;
    switch (job.kind) {
      case "episode":
        return throughPauses(run, () => activities.raceEpisode(run, job));
      case "combine":
        return activities.combine(run, job);
      case "proposals":
        return this.propose(job);
    }
  }

  private async propose({ round, parent: harness, standings }: ProposalJob): Promise<Result> {
    const { input, control } = this;
    if (round === 1) {
      const [evidence] = await activities.readSweeps(input.run, [
        { purpose: purposes.train(1), harness },
      ]);
      if (evidence?.outcomes.every((outcome) => outcome === "error")) throw noVerdicts(input.run);
    }
    await activities.recordStandings(input.run, standings, harness);
    const check = await checkHarness(input, { kind: "round", round, harness });
    if (check) this.search.bar(check.barredEdits);
    await control.report({ best: this.search.standings().incumbent });
    const start = { round, parent: { harness, round: round - 1 }, sweptInRound: round };
    const result = await activities.enterRace(
      input.run,
      start,
      await gatherProposals(input, control, start),
    );
    await control.report({ phase: "racing" });
    return result;
  }
}
