import {
  ApplicationFailure,
  allHandlersFinished,
  CancellationScope,
  condition,
  defineQuery,
  defineUpdate,
  isCancellation,
  rootCause,
  setHandler,
  TemporalFailure,
} from "@temporalio/workflow";
import { messageOf } from "../domain/errors.js";
import type { Progress } from "../domain/run.js";
import {
  PAUSE_UPDATE,
  PROGRESS_QUERY,
  RESUME_UPDATE,
  type ResumeRequest,
  WORKFLOW_BUGS,
} from "../domain/workflow.js";
import { activities } from "./activities.js";

const SEARCH_IS_OVER: readonly Progress["phase"][] = ["testing", "evaluating", "done"];

/** What every run shares: its progress, its query and updates, and the record of how it ended. */
export class RunControl {
  finishRequested = false;
  private search: CancellationScope | undefined;

  constructor(
    private readonly run: string,
    public progress: Progress,
    private readonly onResume: () => void = (): void => {},
  ) {
    setHandler(defineQuery<Progress>(PROGRESS_QUERY), () => this.progress);
    setHandler(defineUpdate(PAUSE_UPDATE), () => activities.pauseRun(run));
    setHandler(
      defineUpdate<void, [ResumeRequest]>(RESUME_UPDATE),
      (request) => this.resume(request),
      {
        validator: (request) => this.check(request),
      },
    );
  }

  async report(change: Partial<Progress>): Promise<void> {
    this.progress = { ...this.progress, ...change };
    await activities.saveProgress(this.run, this.progress);
  }

  /** Runs part of the search. Gives nothing if the user has the search finish first. */
  async whileSearching<T>(work: () => Promise<T>): Promise<T | undefined> {
    if (this.finishRequested) return undefined;
    const caller = CancellationScope.current();
    this.search = new CancellationScope();
    try {
      return await this.search.run(work);
    } catch (error) {
      if (isCancellation(error) && !caller.consideredCancelled) return undefined;
      throw error;
    } finally {
      this.search = undefined;
    }
  }

  /** Runs the workflow's body, and tells the store if it is cancelled or fails. */
  async supervise(body: () => Promise<void>): Promise<void> {
    try {
      await body();
      await this.handlersFinished();
    } catch (error) {
      const isBug = error instanceof Error && WORKFLOW_BUGS.includes(error.name);
      if (!(error instanceof TemporalFailure || isBug)) throw error;
      const conclusion = isCancellation(error)
        ? ({ state: "cancelled" } as const)
        : ({ state: "failed", error: rootCause(error) ?? messageOf(error) } as const);
      await CancellationScope.nonCancellable(() => activities.concludeRun(this.run, conclusion));
      throw error;
    }
  }

  async handlersFinished(): Promise<void> {
    await condition(allHandlersFinished);
  }

  private check({ rounds, finish }: ResumeRequest): void {
    const { phase, round } = this.progress;
    if (rounds === undefined && !finish) return;
    if (SEARCH_IS_OVER.includes(phase) || this.finishRequested) {
      throw ApplicationFailure.nonRetryable(
        phase === "evaluating"
          ? "Only an evolution has rounds."
          : "The test split is run once, so the search cannot change after the test has begun.",
      );
    }
    if (rounds !== undefined && rounds < round) {
      throw ApplicationFailure.nonRetryable(`The run is in round ${round} already.`);
    }
  }

  private async resume({ budget = {}, rounds, finish }: ResumeRequest): Promise<void> {
    if (rounds !== undefined) await this.report({ rounds });
    if (finish) {
      this.finishRequested = true;
      this.search?.cancel();
      // Were the search still running, it would meet its budget and pause the run again.
      await condition(() => this.search === undefined);
    }
    await activities.resumeRun(this.run, budget);
    this.onResume();
  }
}
