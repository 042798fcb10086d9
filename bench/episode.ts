/**
 * Times a graded episode under Pawl and under mini-swe-agent, with one instant model for both.
 * The clock is the model server's: from one episode's first request to the next one's. So it takes
 * in everything between episodes, Temporal included, and leaves out each program's start-up.
 */

import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { z } from "zod";
import { packagePath } from "../src/system/paths.js";
import { installPeer } from "./peers/install.js";
import { median, rounded, run, serveJson, withScratchHome } from "./support.js";

const PEER = "mini-swe-agent==2.4.6";
const WARM_UP_EPISODES = 2;
const INSTRUCTION = "Keep a log.";

const { values: flags } = parseArgs({
  options: {
    json: { type: "boolean" },
    steps: { type: "string", default: "50" },
    episodes: { type: "string", default: "9" },
  },
});
const settings = z
  .object({ steps: z.coerce.number().int().min(2), episodes: z.coerce.number().int().min(1) })
  .parse(flags);
const image = z
  .string("Run this under scripts/docker-engine.sh.")
  .parse(process.env.PAWL_TEST_IMAGE);
const episodes = WARM_UP_EPISODES + settings.episodes + 1;

const COMMANDS = [
  "echo entry >> log.txt",
  "ls -la",
  "cat log.txt",
  "grep -c entry log.txt",
  "head -n 5 /etc/passwd",
];
const commandAt = (step: number): string => COMMANDS[step % COMMANDS.length] ?? "";
const entries = Math.ceil((settings.steps - 1) / COMMANDS.length);
const CHECK = `test "$(grep -c entry /app/log.txt)" = ${entries}`;

function replyTo(body: string, starts: number[]): string {
  const { messages, tools = [] } = JSON.parse(body);
  const step = messages.filter(({ role }: { role: string }) => role === "assistant").length;
  if (step === 0 && tools.length > 0) starts.push(performance.now());
  const bash = (command: string): object => ({
    name: "bash",
    arguments: JSON.stringify({ command }),
  });
  const finish =
    tools.length > 1
      ? { name: "submit", arguments: "{}" }
      : bash("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT");
  const call = {
    id: `call_${step}`,
    type: "function",
    function: step < settings.steps - 1 ? bash(commandAt(step)) : finish,
  };
  return JSON.stringify({
    id: "instant",
    object: "chat.completion",
    created: 0,
    model: "instant",
    choices: [
      {
        index: 0,
        finish_reason: "tool_calls",
        message: { role: "assistant", content: "Next.", tool_calls: [call] },
      },
    ],
    usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
  });
}

async function millisecondsPerEpisode(play: (baseUrl: string) => Promise<void>): Promise<number> {
  const starts: number[] = [];
  const server = await serveJson((body) => replyTo(body, starts));
  await play(server.baseUrl).finally(server.close);
  if (starts.length !== episodes)
    throw new Error(`${starts.length} episodes ran, not ${episodes}.`);
  const timed = starts.slice(WARM_UP_EPISODES);
  return median(timed.slice(1).map((start, index) => start - (timed[index] ?? 0)));
}

function underPawl(kind: "docker" | "bubblewrap"): Promise<number> {
  return millisecondsPerEpisode((baseUrl) =>
    withScratchHome(async (pawl, root) => {
      const files = {
        "instruction.md": INSTRUCTION,
        "task.toml": "",
        "solution/solve.sh": `yes entry | head -n ${entries} > log.txt`,
        "tests/test.sh": `if ${CHECK}; then echo 1; else echo 0; fi > /logs/verifier/reward.txt`,
      };
      for (const [name, content] of Object.entries(files)) {
        await mkdir(dirname(join(root, "tasks/log", name)), { recursive: true });
        await writeFile(join(root, "tasks/log", name), content);
      }
      const executor = { model: "openai-compatible/instant", baseUrl, maxTurns: settings.steps };
      const config = {
        tasks: join(root, "tasks"),
        executor,
        sandbox: { kind, image },
        concurrency: 1,
      };
      const { result } = await (await pawl.eval(config, { repeats: episodes })).wait();
      if (result?.score !== 1 || result.errors > 0)
        throw new Error(`An episode did not pass on ${kind}.`);
    }),
  );
}

async function underPeer(): Promise<number> {
  const environment = await installPeer({ name: PEER.replace("==", "-"), pip: [PEER] });
  const python = join(environment, "bin/python");
  return millisecondsPerEpisode(async (baseUrl) => {
    const job = JSON.stringify({
      baseUrl,
      image,
      episodes,
      instruction: INSTRUCTION,
      check: CHECK,
    });
    // Otherwise LiteLLM fetches its price table when it is imported.
    const env = {
      ...process.env,
      LITELLM_LOCAL_MODEL_COST_MAP: "True",
      MSWEA_GLOBAL_CONFIG_DIR: environment,
    };
    await run(python, [packagePath("bench/peers/mini_swe_agent.py"), job], {
      env,
      maxBuffer: 2 ** 28,
    });
  });
}

const peerMs = await underPeer();
const results = [];
for (const kind of ["docker", "bubblewrap"] as const) {
  const pawlMs = await underPawl(kind);
  results.push({
    case: `${settings.steps} steps, Pawl on ${kind}`,
    peer: `${PEER} on docker`,
    pawlMs: rounded(pawlMs, 0),
    peerMs: rounded(peerMs, 0),
    speedup: rounded(peerMs / pawlMs),
  });
}
if (flags.json) console.log(JSON.stringify({ results }, null, 2));
else console.table(results);
