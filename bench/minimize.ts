/**
 * Times `pawl.minimize` on failing episodes whose needed steps are known, against plain ddmin.
 * Where ddmin is really run, the speed-up is a ratio of seconds. Elsewhere it is one of replays.
 */
import { join } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { z } from "zod";
import type { Pawl } from "../src/client/index.js";
import { ddminOnDocker, ddminReplays, type PeerResult } from "./diagnosis/ddmin-peer.js";
import { writeTask } from "./diagnosis/python-task.js";
import { record, requireOutcome, type SandboxKind } from "./diagnosis/recording.js";
import { makeWorkload, type Shape, type Workload } from "./diagnosis/workloads.js";
import { rounded, withScratchHome } from "./support.js";

type Case = Shape & { timePeer?: boolean; maxReplays?: number };

const CHEAP = { reads: 40, testRuns: 4, edits: 16, needed: 4, vendoredFiles: 20, sleepSeconds: 0 };
const CASES = {
  // With Python's start-up, a test run or a check takes half a second.
  main: {
    reads: 90,
    testRuns: 19,
    edits: 20,
    needed: 8,
    vendoredFiles: 5000,
    sleepSeconds: 0.45,
    timePeer: true,
    maxReplays: 35,
  },
  "20-steps": { ...CHEAP, reads: 11, testRuns: 3, edits: 6, needed: 3, timePeer: true },
  "1000-steps": { ...CHEAP, reads: 800, testRuns: 50, edits: 150, needed: 8 },
  "1-needed": { ...CHEAP, reads: 90, testRuns: 19, edits: 20, needed: 1 },
  "40-needed": { ...CHEAP, reads: 70, testRuns: 9, edits: 50, needed: 40 },
  "slow-build": { ...CHEAP, buildSeconds: 2 },
  flaky: { ...CHEAP, flaky: true },
} satisfies Record<string, Case>;

const { values: flags } = parseArgs({
  options: {
    json: { type: "boolean" },
    cases: { type: "string", default: Object.keys(CASES).join() },
    "no-peer": { type: "boolean" },
    seed: { type: "string", default: "1" },
  },
});
const names = z.array(z.enum(Object.keys(CASES))).parse(flags.cases.split(","));
const seed = z.coerce.number().int().parse(flags.seed);
const image = z
  .string("Run this under scripts/docker-engine.sh.")
  .parse(process.env.PAWL_TEST_IMAGE);

type Measurement = Awaited<ReturnType<Pawl["minimize"]>> & {
  sandbox: SandboxKind;
  seconds: number;
  failedTests: number;
};

function complain(problem: string): void {
  console.error(problem);
  process.exitCode = 1;
}

function isExact(who: string, steps: readonly number[], { needed }: Workload): boolean {
  const exact = isDeepStrictEqual(steps, needed);
  if (!exact) complain(`${who} kept [${steps}], but the needed steps are [${needed}].`);
  return exact;
}

function measure(
  workload: Workload,
  timePeer: boolean,
): Promise<{ measurements: Measurement[]; peer: PeerResult | undefined }> {
  return withScratchHome(async (pawl, root) => {
    const script = { instruction: workload.task.instruction, commands: workload.commands };
    const measurements: Measurement[] = [];
    let peer: PeerResult | undefined;
    for (const sandbox of ["docker", "bubblewrap"] as const) {
      const folder = join(root, sandbox, "shop");
      await writeTask(folder, workload.task, sandbox === "docker" ? image : undefined);
      const episode = (await record(pawl, folder, sandbox, [script]))(script);
      requireOutcome(episode, "fail", script);
      const start = performance.now();
      const result = await pawl.minimize(episode.id);
      const seconds = (performance.now() - start) / 1000;
      measurements.push({ ...result, sandbox, seconds, failedTests: episode.failedTests.length });
      if (timePeer && sandbox === "docker")
        peer = await ddminOnDocker(workload, folder, episode.log);
    }
    return { measurements, peer };
  });
}

function againstTimedPeer({ seconds }: Measurement, { charged, spent }: PeerResult): object {
  return {
    peer: "plain ddmin on docker",
    speedup: rounded(charged.seconds / seconds),
    ratioOf: "seconds",
    peerReplays: charged.replays,
    peerSeconds: rounded(charged.seconds),
    peerSpentReplays: spent.replays,
    peerSpentSeconds: rounded(spent.seconds),
  };
}

function againstOracle({ replays }: Measurement, peerReplays: number): object {
  return {
    peer: "plain ddmin on an oracle (replays only)",
    speedup: rounded(peerReplays / replays),
    ratioOf: "replays",
    peerReplays,
  };
}

async function runCase(name: string, { timePeer, maxReplays, ...shape }: Case): Promise<object[]> {
  const workload = makeWorkload(shape, seed);
  const { measurements, peer } = await measure(workload, Boolean(timePeer && !flags["no-peer"]));
  const oracleReplays = await ddminReplays(workload);
  const peerExact = peer && { peerExact: isExact(`${name}, ddmin`, peer.steps, workload) };
  return measurements.map((measurement) => {
    const { sandbox, steps, replays, seconds, kind, flaky, failedTests } = measurement;
    const label = `${name}, Pawl on ${sandbox}`;
    if (maxReplays !== undefined && replays > maxReplays)
      complain(`${label} took ${replays} replays, over the limit of ${maxReplays}.`);
    return {
      case: label,
      steps: workload.commands.length,
      needed: workload.needed.length,
      failedTests,
      exact: isExact(label, steps, workload),
      kind,
      flaky,
      replays,
      seconds: rounded(seconds),
      ...(peer ? againstTimedPeer(measurement, peer) : againstOracle(measurement, oracleReplays)),
      ...peerExact,
    };
  });
}

const results = [];
for (const [name, settings] of Object.entries(CASES))
  if (names.includes(name)) results.push(...(await runCase(name, settings)));
if (flags.json) console.log(JSON.stringify({ seed, results }, null, 2));
else console.table(results);
