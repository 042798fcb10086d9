import { InputError } from "../domain/errors.js";
import { isGap, type LedgerEntry } from "../domain/finding.js";
import { qaOf } from "../domain/qa.js";
import type { Pause, Progress, Spend } from "../domain/run.js";
import type { Ledger } from "../store/findings.js";
import type { Store } from "../store/store.js";
import type { ClientContext } from "./context.js";

/** `qa` is the id by which QA itself is queried, paused, resumed and cancelled. */
export type Findings = Ledger & {
  run: string;
  qa: string;
  /** Why QA is checking nothing, so that the findings may be out of date. */
  stopped: string | undefined;
};

export type FindingInBrief = Pick<LedgerEntry, "id" | "status" | "claim" | "barred" | "edit"> & {
  gap: boolean;
  summary: string;
};

export type QaSummary = {
  id: string;
  phase: Progress["phase"];
  pause: Pause | undefined;
  ended: boolean;
  spent: Spend;
  closed: number;
  /** Every finding that is not closed. */
  unsettled: FindingInBrief[];
};

/** The QA that belongs to a run, which for a watch is the run itself. */
async function findQa({ runs }: Store, id: string): Promise<string | undefined> {
  if (await runs.has(qaOf(id))) return qaOf(id);
  return (await runs.spec(id)).kind === "qa" ? id : undefined;
}

export async function requireQa(store: Store, run: string): Promise<string> {
  const qa = await findQa(store, run);
  if (!qa) throw new InputError(`Run ${run} has no QA. Evolutions, builds and watches do.`);
  return qa;
}

export function inBrief(entry: LedgerEntry): FindingInBrief {
  const { id, status, claim, barred, edit, latest } = entry;
  return { id, status, claim, barred, edit, gap: isGap(entry), summary: latest.summary };
}

/** Checks the whole ledger, and holds it to the end that `progressOf` says QA remembers. */
export async function readFindings(
  { store }: ClientContext,
  run: string,
  progressOf: (qa: string) => Promise<Progress>,
): Promise<Findings> {
  const qa = await requireQa(store, run);
  const { anchor } = await progressOf(qa);
  const { concluded, pause } = await store.runs.state(qa);
  const stopped = concluded ? "it was cancelled" : pause?.reason;
  return { run, qa, stopped, ...(await store.findings.verify(qa, anchor)) };
}

export async function summarizeQa(store: Store, run: string): Promise<QaSummary | undefined> {
  const id = await findQa(store, run);
  if (!id) return undefined;
  const { progress, pause, concluded, spent } = await store.runs.state(id);
  const standings = await store.findings.standings(id);
  const unsettled = standings
    .filter(({ status }) => status !== "closed")
    .map(inBrief)
    .sort((a, b) => Number(a.gap) - Number(b.gap));
  const closed = standings.length - unsettled.length;
  return { id, phase: progress.phase, pause, ended: concluded, spent, closed, unsettled };
}
