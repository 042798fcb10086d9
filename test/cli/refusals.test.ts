import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { evolvingConfig } from "../support/evolving.js";
import { answerTask, createProject } from "../support/project.js";

const project = createProject();
afterAll(() => project.dispose());

let config;
let executor;
beforeAll(async () => {
  ({ config, executor } = await evolvingConfig(project, { options: { apiKey: "right" } }));
  config.executor = { ...config.executor, apiKeyEnv: "THE_KEY" };
  project.write("broken", { "AGENTS.md": "Work.", "hooks.js": "export function beforeToll() {}" });
});

it.each([
  ["a wrong key", {}, { THE_KEY: "wrong" }, /cannot be used \(the key comes from THE_KEY\)/],
  ["a missing key", {}, { THE_KEY: "" }, /THE_KEY is not set/],
  ["a missing task folder", { tasks: "./nowhere" }, {}, /nowhere/],
  [
    "a misspelt setting",
    { rouns: 2 },
    {},
    /pawl.yaml:\d+: unknown setting "rouns". Did you mean "rounds"\?/,
  ],
  ["a missing optimizer", { optimizer: undefined }, {}, /optimizer.model is missing/],
  ["a budget in dollars without a price", { budget: { usd: 5 } }, {}, /needs executor.price/],
  ["a misspelt hook", { harness: "./broken" }, {}, /hooks.js: it exports beforeToll/],
])("refuses %s before anything is spent", async (_, change, variables, message) => {
  project.writeConfig({ ...config, ...change });
  const { code, json, stderr } = await project.cli(["run", "--json"], {
    THE_KEY: "right",
    ...variables,
  });
  expect(code).toBe(2);
  expect(json.error).toMatch(message);
  expect(stderr).toContain(json.error);
  expect(executor.requests.length + executor.accessChecks).toBe(0);
  expect(await project.pawl.list()).toEqual([]);
  expect(existsSync(join(project.home, "service.json"))).toBe(false);
});

it.each([[["frobnicate"]], [["status"]], [["status", "nobody"]], [["eval", "--repeats", "many"]]])(
  "exits with 2 and one JSON document for %j",
  async (args) => {
    expect(await project.cli([...args, "--json"])).toMatchObject({
      code: 2,
      json: { error: expect.any(String) },
    });
  },
);

it("admits only tasks that the solution passes and doing nothing fails", async () => {
  const { "solution/solve.sh": _, ...unsolved } = answerTask("Solve.");
  project.writeTasks("mixed", {
    good: answerTask("Solve."),
    "already-passing": answerTask("Solve.", { "environment/answer": "42\n" }),
    "wrong-solution": answerTask("Solve.", { "solution/solve.sh": "echo 41 > answer\n" }),
    "no-reward": answerTask("Solve.", { "tests/test.sh": "printf 'needs \\033[2Jpytest\\n'\n" }),
    unsolved,
  });
  project.writeConfig(config);
  const { json } = await project.cli(["tasks", "check", "mixed", "--json"]);
  expect(json.admitted).toEqual(["good"]);
  expect(Object.fromEntries(json.rejected.map(({ id, reason }) => [id, reason]))).toEqual({
    "already-passing": "doing nothing passes its tests",
    "wrong-solution": expect.stringContaining("reference solution does not pass"),
    "no-reward": expect.stringContaining("no readable reward"),
    unsolved: expect.stringContaining("no reference solution"),
  });

  project.writeConfig({ ...config, admission: "lenient" });
  const { stdout } = await project.cli(["tasks", "check", "mixed"]);
  expect(stdout).toContain("2 admitted, 3 rejected.");
  expect(stdout).toContain("needs \\u001b[2Jpytest");
});
