import { expect, it } from "vitest";
import { Effects } from "../../src/agent/effects.js";
import { executorRole } from "../../src/agent/executor.js";
import { ForkEffects, offTheTape, RecordingEffects } from "../../src/agent/fork.js";
import { Journal } from "../../src/agent/journal.js";
import { runAgent } from "../../src/agent/loop.js";
import { seedFrom } from "../../src/domain/hash.js";
import { loadHarness } from "../../src/harness/load.js";

const EPISODES = 600;
const NOWHERE = { append: async () => {} };
const USAGE = { inputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 1 };
const plain = await loadHarness({ "AGENTS.md": "Work." });
const hooked = await loadHarness({
  "AGENTS.md": "Work.",
  "hooks.js":
    'export const afterTool = (_, output) => (output === "slip" ? "slip: mend it" : undefined);',
});

/** It slips in half of its first turns. It then passes 20% of the time, or 70% if warned; else 80%. */
async function model({ messages, seed }) {
  const draw = seedFrom(seed) / 2 ** 31;
  const seen = messages.at(-1).content;
  const chance = { slip: 0.2, "slip: mend it": 0.7, fine: 0.8 }[seen];
  const command =
    chance === undefined ? (draw < 0.5 ? "slip" : "fine") : draw < chance ? "pass" : "fail";
  const toolCalls = [{ id: "call", name: "bash", args: { command } }];
  return {
    reply: { content: "", toolCalls, truncated: false },
    usage: USAGE,
    usd: 0,
    durationMs: 1,
  };
}
const TRUTH = new Map([
  [plain, 0.5],
  [hooked, 0.75],
]);

const flags = {
  exitCode: 0,
  timedOut: false,
  truncated: false,
  changedDisk: true,
  changedShell: false,
};
const shell = {
  sandbox: { run: async (output) => ({ output, ...flags }) },
  commandTimeoutSeconds: 1,
};

async function play(harness, seedKey, source) {
  const options = { journal: new Journal([], NOWHERE), model, shell, seedKey, timeoutSeconds: 60 };
  const run = (played, effects) => runAgent(executorRole("Solve it.", 2, effects), played, effects);
  let effects = new Effects(options);
  if (source) {
    const journal = new Journal(source.entries, NOWHERE);
    const recording = new RecordingEffects({ ...options, journal, model: offTheTape });
    await run(source.harness, recording);
    effects = new ForkEffects(options, recording.exchanges);
  }
  await run(harness, effects);
  const { entries } = options.journal;
  const paid = entries.filter(({ kind, shared }) => kind === "model" && !shared).length;
  return { harness, entries, paid, passed: entries.some(({ command }) => command === "pass") };
}

const sample = (harness, name, count = EPISODES) =>
  Promise.all(Array.from({ length: count }, (_, index) => play(harness, `${name} ${index}`)));
const forksOf = (sources, harness) =>
  Promise.all(sources.map((source, index) => play(harness, `fork ${index}`, source)));
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const score = (episodes) => mean(episodes.map(({ passed }) => Number(passed)));
/** Three standard errors of one score, at its widest. */
const MARGIN = 1.5 / Math.sqrt(EPISODES);

it.each([
  ["an added hook", plain, hooked],
  ["a removed hook", hooked, plain],
])("forked and fresh episodes give the same estimate for %s", async (name, parent, child) => {
  const forks = await forksOf(await sample(parent, `${name} source`), child);
  const fresh = await sample(child, `${name} fresh`);
  expect(Math.abs(score(forks) - TRUTH.get(child))).toBeLessThan(MARGIN);
  expect(Math.abs(score(forks) - score(fresh))).toBeLessThan(MARGIN * Math.SQRT2);
  expect(mean(forks.map(({ paid }) => paid))).toBeCloseTo(0.5, 1);
});

it("a parent that was selected by luck biases forks of the episodes that selected it, and no others", async () => {
  const selecting = [];
  for (let contest = 0; contest < EPISODES / 4; contest++) {
    const equals = await Promise.all(
      [0, 1, 2, 3, 4, 5].map((rival) => sample(plain, `${contest} ${rival}`, 4)),
    );
    selecting.push(...equals.sort((a, b) => score(b) - score(a))[0]);
  }
  const later = await sample(plain, "after selection");
  expect(score(await forksOf(selecting, hooked)) - TRUTH.get(hooked)).toBeGreaterThan(MARGIN);
  expect(Math.abs(score(await forksOf(later, hooked)) - TRUTH.get(hooked))).toBeLessThan(MARGIN);
});
