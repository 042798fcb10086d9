import { join } from "node:path";
import Sqlite from "libsql";
import { afterAll, beforeAll, expect, it } from "vitest";
import { SupersededError } from "../../src/store/episodes.js";
import { openStore } from "../../src/store/store.js";
import { createProject } from "../support/project.js";

const project = createProject();
const store = openStore(project.home);
afterAll(() => store.close().then(project.dispose));

const progress = { round: 0, rounds: 0, phase: "evaluating", best: "h" };
const identity = (id, run) => ({
  id,
  run,
  role: "executor",
  purpose: "eval",
  harness: "h",
  task: id.charCodeAt(0),
  repeat: 0,
});
const step = (output) => ({ kind: "tool", name: "bash", args: {}, output, blocked: false });
const charge = {
  usage: { inputTokens: 5, cacheReadTokens: 2, cacheWriteTokens: 0, outputTokens: 1 },
  usd: 0.5,
};

beforeAll(async () => {
  for (const id of ["fenced", "limited", "renamed"])
    await store.runs.create({ id, spec: { config: { budget: {} } }, tasks: [], progress });
});

it("refuses the writes of a superseded attempt, but still bills its call", async () => {
  const first = await store.episodes.claim(identity("a", "fenced"));
  await first.append(0, [step("nul \0 and lone \ud800")], charge);
  const second = await store.episodes.claim(identity("a", "fenced"));

  await expect(first.append(1, [step("late")], charge)).rejects.toThrow(SupersededError);
  await expect(first.finish({ outcome: "pass" })).rejects.toThrow(SupersededError);
  await second.append(1, [step("kept")]);

  expect(await store.episodes.journal(second.episode)).toEqual([
    step("nul \0 and lone \ud800"),
    step("kept"),
  ]);
  expect((await store.runs.state("fenced")).spent).toMatchObject({
    episodes: 1,
    modelCalls: 2,
    tokens: 12,
    usd: 1,
  });
});

it("keeps an earlier generation when an episode restarts", async () => {
  const claim = await store.episodes.claim(identity("b", "fenced"));
  await claim.append(0, [step("old")]);
  await claim.restart("it diverged");
  expect(await store.episodes.journal(claim.episode)).toEqual([
    { kind: "restart", reason: "it diverged" },
  ]);
  expect(await store.episodes.journal({ id: "b", generation: 0 })).toEqual([step("old")]);
});

it("lets exactly as many episodes begin as the limit allows, and begun ones go on", async () => {
  const claims = await Promise.all(
    [..."cdefg"].map((id) => store.episodes.claim(identity(id, "limited"), 3)),
  );
  expect(claims.filter(Boolean)).toHaveLength(3);
  expect(await store.episodes.claim(identity("c", "limited"), 3)).toBeDefined();
});

it("refuses a store from a newer Pawl", async () => {
  const home = join(project.root, "newer");
  await openStore(home).close();
  new Sqlite(join(home, "pawl.db")).exec("pragma user_version = 999");
  expect(() => openStore(home)).toThrow("written by a newer Pawl");
});

it("finds an episode by what it is, whatever id it was stored under", async () => {
  const stored = identity("x", "renamed");
  await store.episodes.claim(stored);
  const asked = { ...stored, id: "another" };

  expect((await store.episodes.claim(asked)).episode.id).toBe("x");
  expect((await store.episodes.findByKey(asked)).id).toBe("x");
  expect(await store.episodes.findByKey({ ...asked, repeat: 1 })).toBeUndefined();
  expect(await store.episodes.list("renamed")).toHaveLength(1);
});

it("keeps the checkpoints of the newest small episodes, and none of a run's unfinished ones", async () => {
  await store.runs.create({ id: "kept", spec: { config: { budget: {} } }, tasks: [], progress });
  const sizes = { p: 10, q: 10, r: 11, s: 10, t: 10, u: 10, v: 5 };
  const stored = [];
  for (const [id, bytes] of Object.entries(sizes)) {
    const claim = await store.episodes.claim(identity(id, "kept"));
    stored.push([id, await claim.checkpoints.put(Buffer.alloc(bytes))]);
    await claim.append(0, [step("stored with it")]);
    if (id !== "v") await claim.checkpoints.retire(undefined, { perEpisode: 10, inAll: 35 });
  }
  const kept = async () => {
    const found = stored.map(
      async ([id, hash]) => (await store.episodes.checkpointsOf(id).get(hash)) && id,
    );
    return (await Promise.all(found)).join("");
  };
  expect(await kept()).toBe("stuv");
  await store.runs.conclude("kept", { state: "cancelled" });
  expect(await kept()).not.toContain("v");
});
