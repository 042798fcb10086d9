/** Runs QA's checks on one commit of a build. */
import { cutMiddle } from "../agent/tool.js";
import type { LedgerEntry } from "../domain/finding.js";
import { hashBytes } from "../domain/hash.js";
import type { Task } from "../domain/task.js";
import type { CommandResult, Sandbox } from "../sandbox/sandbox.js";
import { quote } from "../system/shell.js";
import type { Desk } from "./desk.js";

const OUTPUT_CHARACTERS = 2000;
/** A check that passes half the time might never settle. It then stays in doubt. */
const RUNS_PER_COMMIT = 12;

/** `task` opens a sandbox with the commit's files. */
export type Checkout = { commit: string; task: Task };

export function runCheck(desk: Desk, sandbox: Sandbox, check: string): Promise<CommandResult> {
  return sandbox.run(`bash -ec ${quote(check)} </dev/null`, desk.commandTimeoutSeconds);
}

/** Runs each check once, and again while its finding is in doubt. */
export async function checkCommit(desk: Desk, { commit, task }: Checkout): Promise<void> {
  const { ledger } = desk.view;
  const isDue = (entry: LedgerEntry): boolean => {
    const runs = runsAt(commit, entry);
    return entry.check !== undefined && (runs === 0 || (entry.doubt > 0 && runs < RUNS_PER_COMMIT));
  };
  const due = (await ledger.standings()).filter(isDue);
  const bench = await desk.bench(task);

  // Checks share a sandbox until one of them, or the code that it ran, leaves a trace.
  const runWhileClean = async (sandbox: Sandbox): Promise<void> => {
    for (let entry = due.shift(); entry; entry = due.shift()) {
      const { check = "" } = entry;
      const { exitCode, output, timedOut, changedDisk } = await runCheck(desk, sandbox, check);
      const end = timedOut ? "timed out" : `ended with status ${exitCode}`;
      const next = await ledger.record(entry, {
        key: `${prefixOf(commit, check)}${runsAt(commit, entry) + 1}`,
        subject: { kind: "commit", hash: commit },
        verdict: exitCode === 0 ? "supports" : "contradicts",
        summary: `the check ${end}`,
        records: [
          { type: "command", command: check, observation: cutMiddle(output, OUTPUT_CHARACTERS) },
        ],
      });
      if (isDue(next)) due.push(next);
      if (changedDisk || timedOut) return;
    }
  };
  while (due.length > 0) {
    await bench.inWorkspace({ gradedInPlace: false, watch: "commands" }, ({ sandbox }) =>
      runWhileClean(sandbox),
    );
  }
}

function prefixOf(commit: string, check = ""): string {
  return `${commit}/${hashBytes(check).slice(0, 12)}/`;
}

function runsAt(commit: string, { check, latest: { key } }: LedgerEntry): number {
  const prefix = prefixOf(commit, check);
  return key.startsWith(prefix) ? Number(key.slice(prefix.length)) : 0;
}
