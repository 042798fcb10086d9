import type { Finding } from "../../domain/finding.js";
import type { ClientContext } from "../context.js";
import { listRuns, type RunStatus, storedStatus } from "../status.js";
import { type CandidateDetail, readCandidate } from "./candidate.js";
import { type RunFacts, readFacts } from "./facts.js";
import { type FailureModes, readFailureModes } from "./failure-modes.js";
import { type FindingList, listFindings, readFinding } from "./findings.js";
import { type RunOutline, readOutline } from "./outline.js";
import { type PrivateText, readPrivateText } from "./private-text.js";
import { readTrace, type Trace } from "./trace.js";

export type { Remark } from "../../diagnosis/transcript.js";
export type { KeptEdit } from "../kept-edits.js";
export type { CandidateDetail, ProbeRecord } from "./candidate.js";
export type { RunFacts } from "./facts.js";
export type { FailureModes } from "./failure-modes.js";
export type { FindingList } from "./findings.js";
export type { NamedHarness } from "./harness-names.js";
export type { EpisodeRow, RunOutline } from "./outline.js";
export type { PrivateText } from "./private-text.js";
export type { Score } from "./scores.js";
export type { Trace, TraceStep } from "./trace.js";

export type ListedRun = { status: RunStatus; startedAt: number; experiment: string | undefined };

/** Reads for showing runs. They come from the store alone, and never start the service. */
export class Views {
  constructor(private readonly context: ClientContext) {}

  /** Newest first. */
  async runs(): Promise<ListedRun[]> {
    const { runs } = this.context.store;
    const started = new Map((await runs.list()).map(({ id, createdAt }) => [id, createdAt]));
    return Promise.all(
      (await listRuns(this.context)).toReversed().map(async (status) => ({
        status,
        startedAt: started.get(status.id) ?? Date.now(),
        experiment: (await runs.spec(status.id)).experiment?.id,
      })),
    );
  }

  status(run: string): Promise<RunStatus> {
    return storedStatus(this.context, run);
  }

  /** All that a report says of a run. */
  facts(run: string): Promise<RunFacts> {
    return readFacts(this.context, run);
  }

  /** Every task, harness and episode of a run, in brief. */
  outline(run: string): Promise<RunOutline> {
    return readOutline(this.context.store, run);
  }

  candidate(run: string, round: number, number: number): Promise<CandidateDetail> {
    return readCandidate(this.context.store, run, round, number);
  }

  failureModes(run: string): Promise<FailureModes> {
    return readFailureModes(this.context.store, run);
  }

  /** How each of QA's findings stands. `Pawl.findings` also checks the ledger's hashes. */
  findings(run: string): Promise<FindingList> {
    return listFindings(this.context.store, run);
  }

  finding(run: string, id: string): Promise<Finding> {
    return readFinding(this.context.store, run, id);
  }

  trace(episode: string): Promise<Trace> {
    return readTrace(this.context.store, episode);
  }

  /** The keys and paths that must not leave this machine in what is written about a run. */
  privateText(run: string): Promise<PrivateText> {
    return readPrivateText(this.context, run);
  }
}
