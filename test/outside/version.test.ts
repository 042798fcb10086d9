import { readFileSync, rmSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, it, vi } from "vitest";
import { locateProgram } from "../../src/outside/program.js";
import { atItsVersion } from "../../src/outside/version.js";
import { createProject } from "../support/project.js";

const project = createProject();
const cache = join(project.root, "cache");
vi.stubEnv("PAWL_CACHE", cache);
afterAll(() => vi.unstubAllEnvs() && project.dispose());

const install = (text) => project.write("program", { "lib/agent": text });
const begin = (text) => locateProgram({ command: "x", path: install(text) }, {}, []);
const used = async (agent) =>
  readFileSync(join((await atItsVersion(agent)).path, "lib/agent"), "utf8");

it("keeps each run to its own version, even once the program is gone", async () => {
  const [first, second] = [await begin("one"), await begin("two")];
  rmSync(first.path, { recursive: true });
  expect([await used(first), await used(second)]).toEqual(["one", "two"]);
});

it("waits for its version if there is no copy, as on another worker", async () => {
  const agent = await begin("one");
  rmSync(cache, { recursive: true });
  install("two");
  await expect(used(agent)).rejects.toThrow("has changed since the run began");
  install("one");
  expect(await used(agent)).toBe("one");
});

it("removes a copy that has long been unused, when another is made", async () => {
  const [old, recent] = [await begin("old"), await begin("recent")];
  utimesSync(dirname((await atItsVersion(old)).path), 0, 0);
  await begin("new");
  await expect(used(old)).rejects.toThrow("holds no copy");
  expect(await used(recent)).toBe("recent");
});

it("leaves a run of an earlier release with the installed program", async () => {
  expect(await used({ command: "x", path: install("any") })).toBe("any");
});
