/** How quick the dashboard and `pawl status` are on invented runs of 15,000 episodes. */
import { loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import type { Browser } from "playwright-core";
import { z } from "zod";
import type { Pawl } from "../src/client/index.js";
import { USER_PAUSE } from "../src/domain/run.js";
import { findService } from "../src/service/control.js";
import { packagePath } from "../src/system/paths.js";
import { CLI, launchChromium, type Served, startDashboard } from "./dashboard/browser.js";
import { inventEval, inventEvolution, inventFindings } from "./dashboard/invented-runs.js";
import { inventJournal } from "./dashboard/journals.js";
import { processorMs, threadClock } from "./dashboard/processor-time.js";
import { RunWriter } from "./dashboard/run-writer.js";
import { median, rounded, run, withScratchHome } from "./support.js";

const EPISODES = 15_000;
const SHAPE = { train: 400, validation: 200, test: 430, rounds: 20 };
const READY_SECONDS = 120;
const LONG_STEPS = 1000;
const PIXELS_A_FRAME = 200;

const { values: flags } = parseArgs({
  options: { json: { type: "boolean" }, repeats: { type: "string", default: "5" } },
});
const repeats = z.coerce.number().int().min(1).parse(flags.repeats);
type Timing = { ms: number; cpuMs: number };
const results: { case: string; medianMs: number; worstMs: number; cpuMs: number; load: number }[] =
  [];

async function measure(name: string, once: () => Promise<Timing>): Promise<void> {
  const timings = [];
  for (let repeat = 0; repeat < repeats; repeat++) timings.push(await once());
  const times = timings.map(({ ms }) => ms);
  results.push({
    case: name,
    medianMs: rounded(median(times), 0),
    worstMs: rounded(Math.max(...times), 0),
    cpuMs: rounded(median(timings.map(({ cpuMs }) => cpuMs)), 0),
    load: rounded(loadavg()[0] ?? 0),
  });
}

function measureStatus(
  name: string,
  id: string,
  state: string,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  // A service that is not ready is asked nothing, which would flatter an open run's time.
  const isAsked = async (): Promise<boolean> =>
    state === "completed" || (await findService(env.PAWL_HOME ?? ""))?.ready === true;
  return measure(`pawl status, ${name}`, async () => {
    for (let waited = 0; !(await isAsked()); waited++) {
      if (waited === READY_SECONDS) throw new Error("The local service is not ready.");
      await sleep(1000);
    }
    const [start, cpuStart] = [performance.now(), processorMs(process.pid, "children")];
    const { stdout } = await run(process.execPath, [CLI, "status", id], {
      env,
      maxBuffer: 2 ** 26,
    });
    const elapsed = performance.now() - start;
    if (!stdout.startsWith(`${id}: ${state}`) || !stdout.includes("Spent: 15,00"))
      throw new Error(`Unexpected status: ${stdout.slice(0, 300)}`);
    return { ms: elapsed, cpuMs: processorMs(process.pid, "children") - cpuStart };
  });
}

/** In a new profile each time, so that nothing is cached. `cpuMs` is the server's and the page's. */
async function inNewPage<T>(
  [browser, { origin, token, pid }]: [Browser, Served],
  path: string,
  script: string,
): Promise<{ value: T; cpuMs: number }> {
  const page = await browser.newPage({ viewport: { width: 1360, height: 850 } });
  await page.addInitScript({ path: packagePath("bench/dashboard/in-page.js") });
  const threadMs = await threadClock(page);
  const serverStart = processorMs(pid, "itself");
  await page.goto(`${origin}${path}#token=${token}`, { waitUntil: "commit" });
  const giveUp = setTimeout(() => void page.close({ reason: `${path} did not finish.` }), 300_000);
  try {
    const value = await page.evaluate<T>(script);
    return { value, cpuMs: processorMs(pid, "itself") - serverStart + (await threadMs()) };
  } finally {
    clearTimeout(giveUp);
    await page.close();
  }
}

/** Returns the ids of two long episodes. */
async function inventRuns(pawl: Pawl, home: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const writer = new RunWriter(home, "evolution");
  const conclusion = await inventEvolution(writer, SHAPE);
  const { best: harness } = (await writer.store.runs.state(writer.run)).progress;
  const long = [];
  for (const repeat of [0, 1]) {
    const journal = inventJournal(LONG_STEPS, writer.random);
    long.push(
      await writer.episode({ purpose: "rerun/1", harness, task: 0, repeat }, journal, false),
    );
  }
  await inventFindings(writer);
  // With the service up, `status` also asks the run's workflow. The pause keeps that from working.
  await writer.store.runs.pause(writer.run, USER_PAUSE);
  await pawl.up();
  await pawl.status(writer.run);
  await measureStatus("an open evolution", writer.run, "paused", env);
  await pawl.down();
  await writer.store.runs.conclude(writer.run, conclusion);
  await writer.close();

  const second = new RunWriter(home, "eval");
  await inventEval(second, 1000, EPISODES / 1000);
  await second.close();
  return long;
}

const scrollSchema = z.object({
  frames: z.array(z.number()),
  blank: z.number(),
  last: z.literal(String(LONG_STEPS)),
});

const scrolling = await withScratchHome(async (pawl, root) => {
  const env = { ...process.env, PAWL_HOME: join(root, "home") };
  const [long, other] = await inventRuns(pawl, env.PAWL_HOME, env);
  await measureStatus("an ended evolution", "evolution", "completed", env);
  await measureStatus("an ended eval", "eval", "completed", env);

  const views = [
    ["runs", "/", ".run-row"],
    ["overview", "/runs/evolution", ".scores"],
    ["candidates", "/runs/evolution/candidates", ".branch"],
    ["a candidate", "/runs/evolution/candidates/20/1", ".diff"],
    ["tasks", "/runs/evolution/tasks?all=1", ".cell"],
    ["episodes", "/runs/evolution/episodes", "a.episode-row"],
    ["failure modes", "/runs/evolution/failures", ".heat"],
    ["optimizer", "/runs/evolution/optimizer", ".diff"],
    ["findings, with the first one's evidence", "/runs/evolution/findings", ".bundle"],
    ["1,000 steps", `/episodes/${long}`, ".step"],
    ["1,000 steps beside 1,000", `/episodes/${long}/versus/${other}`, ".step"],
    ["an eval's overview", "/runs/eval", ".verdict"],
    ["an eval's tasks", "/runs/eval/tasks", ".cell"],
    ["an eval's failure modes", "/runs/eval/failures", ".heat"],
  ] as const;
  const viewer: [Browser, Served] = [await launchChromium(), await startDashboard(env)];
  try {
    for (const [name, path, selector] of views) {
      await measure(name, async () => {
        const { value, cpuMs } = await inNewPage<number>(viewer, path, `drawn("${selector}")`);
        return { ms: value, cpuMs };
      });
    }
    const scroll = `drawn(".step").then(() => scrollThrough(${PIXELS_A_FRAME}))`;
    const { value, cpuMs } = await inNewPage(viewer, `/episodes/${long}`, scroll);
    const { frames, blank } = scrollSchema.parse(value);
    const sorted = frames.toSorted((a, b) => a - b);
    const percentile = (share: number): number =>
      rounded(sorted[Math.floor(share * (sorted.length - 1))] ?? 0);
    return {
      frames: frames.length,
      blank,
      medianMs: percentile(0.5),
      p95Ms: percentile(0.95),
      worstMs: percentile(1),
      cpuMsAFrame: rounded(cpuMs / frames.length),
    };
  } finally {
    await Promise.all([viewer[0].close(), viewer[1].stop()]);
  }
});

const load = rounded(loadavg()[0] ?? 0);
if (flags.json) console.log(JSON.stringify({ results, scrolling, load }, null, 2));
else {
  console.table(results);
  console.table({ scrolling });
  console.log(`Load average: ${load}`);
}
