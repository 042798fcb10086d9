/** Reads the database and the machine directly, so that it does not take Pawl's word. */
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Deployment } from "../cluster/deployment.js";
import { solves } from "../cluster/scripted-server.js";
import { run } from "../support.js";

export type EpisodeAudit = {
  episodes: number;
  /** Begun and never finished, or finished with `error`. */
  lost: number;
  /** Episodes that share a run, purpose, harness, task and repeat, and any excess in the runs' counters. */
  countedTwice: number;
  /** Whose outcome is not what the scripted model's first reply earns. */
  wrong: number;
};

type Row = { key: string; run: string; outcome: string | null; entry: string | null };

export async function auditEpisodes({ postgres }: Deployment): Promise<EpisodeAudit> {
  const rows = await postgres.query<Row>(`
    select concat_ws(' ', run, purpose, harness, task, repeat) as key, run, outcome,
      (select entry from journal where episode = id and journal.generation = episodes.generation
       and entry like '{"kind":"model"%' order by sequence limit 1) as entry
    from episodes where role = 'executor'`);
  const [counted] = await postgres.query<{ total: number }>(
    "select sum(episodes)::int as total from runs",
  );
  const earned = ({ entry }: Row): string =>
    solves(z.object({ seed: z.number() }).parse(JSON.parse(entry ?? "")).seed) ? "pass" : "fail";
  const graded = rows.filter(({ outcome }) => outcome === "pass" || outcome === "fail");
  const distinct = new Set(rows.map(({ key }) => key)).size;
  return {
    episodes: rows.length,
    lost: rows.length - graded.length,
    countedTwice: rows.length - distinct + Math.abs((counted?.total ?? 0) - rows.length),
    wrong: graded.filter((row) => row.outcome !== earned(row)).length,
  };
}

export async function ledgerCalls({ postgres }: Deployment): Promise<number> {
  const [row] = await postgres.query<{ total: number }>(
    "select sum(calls)::int as total from ledger",
  );
  return row?.total ?? 0;
}

/** Containers on the private engine, and the workers' records of bubblewrap sandboxes. */
export async function sandboxesLeft({ workers }: Deployment): Promise<number> {
  const containers = (await run("docker", ["ps", "--all", "--quiet"])).stdout
    .split("\n")
    .filter(Boolean);
  const records = await Promise.all(
    workers.map(({ home }) => readdir(join(home, "sandboxes")).catch(() => [])),
  );
  return containers.length + records.flat().length;
}
