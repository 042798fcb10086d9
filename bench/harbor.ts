/**
 * Runs the same tasks under Harbor and under Pawl, on one engine and with one instant model.
 * Each time is the whole job's, start-up and image builds included. Pawl runs twice: its first run
 * also admits every task, which Harbor does not do, and its second reuses those admissions.
 */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { z } from "zod";
import { HARBOR, type Rewards, underHarbor, underPawl } from "./harbor/runners.js";
import { instantReply, writeTasks } from "./harbor/tasks.js";
import { rounded, serveJson, withScratchHome } from "./support.js";

const { values: flags } = parseArgs({
  options: {
    json: { type: "boolean" },
    tasks: { type: "string", default: "50" },
    concurrency: { type: "string", default: "4" },
  },
});
const count = z.coerce.number().int().min(1);
const settings = z.object({ tasks: count, concurrency: count }).parse(flags);
const image = z
  .string("Run this under scripts/docker-engine.sh.")
  .parse(process.env.PAWL_TEST_IMAGE);

async function timed(play: () => Promise<Rewards>): Promise<{ rewards: Rewards; seconds: number }> {
  const started = performance.now();
  const rewards = await play();
  return { rewards, seconds: (performance.now() - started) / 1000 };
}

const model = await serveJson(instantReply);
const results = await withScratchHome(async (pawl, root) => {
  const job = { ...settings, tasks: join(root, "tasks"), baseUrl: model.baseUrl };
  await writeTasks(job.tasks, image, settings.tasks);

  // Python compiles Harbor on first use. This task has no Dockerfile, so it leaves no layer behind.
  const warmUp = { ...job, tasks: join(root, "warm-up") };
  await writeTasks(warmUp.tasks, image, 1);
  await underHarbor(warmUp, join(root, "warm-up-job"));

  // Pawl goes first, so that any layer left in the engine's cache helps the peer.
  const first = await timed(() => underPawl(job, pawl));
  await pawl.down();
  const later = await timed(() => underPawl(job, pawl));
  await pawl.down();
  const peer = await timed(() => underHarbor(job, root));

  return Object.entries({ "first run, with admission": first, "later run": later }).map(
    ([name, { rewards, seconds }]) => {
      const differing = Object.keys(peer.rewards).filter((id) => rewards[id] !== peer.rewards[id]);
      for (const id of differing) {
        console.error(`${id}: Pawl gives ${rewards[id]}, and Harbor ${peer.rewards[id]}.`);
        process.exitCode = 1;
      }
      return {
        case: `${settings.tasks} tasks, ${name}`,
        peer: HARBOR,
        equalRewards: Object.keys(peer.rewards).length - differing.length,
        pawlSeconds: rounded(seconds),
        peerSeconds: rounded(peer.seconds),
        speedup: rounded(peer.seconds / seconds),
      };
    },
  );
}).finally(model.close);
if (flags.json) console.log(JSON.stringify({ results }, null, 2));
else console.table(results);
