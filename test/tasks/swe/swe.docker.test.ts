import { join } from "node:path";
import pLimit from "p-limit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { resolveLog } from "../../../src/grading/swe/resolution.js";
import { parseRows } from "../../../src/tasks/rows.js";
import { bash, createProject, follow, outputsOf, taskOf } from "../../support/project.js";
import { askSwebench } from "./peer.js";
import { buildTestbed, FIX, shell } from "./testbed.js";

const project = createProject("docker");
const { pawl } = project;
afterAll(() => project.dispose());

let rows;
const folder = project.write("image", { ".keep": "" });
beforeAll(async () => {
  rows = await buildTestbed(folder);
}, 900_000);

const writeRows = (name, list) => join(project.write(".", { [name]: JSON.stringify(list) }), name);

const COMMIT = "git add -A && git -c user.name=a -c user.email=a@example.com commit -qm work";
const ATTEMPTS = {
  fix: [true, FIX],
  elsewhere: [
    true,
    `echo 'def add(a, b): return a + b' > 'né.py'; echo 'from né import add' >> calc.py; rm NOTES; ${COMMIT}`,
  ],
  regression: [false, `${FIX}; sed -i 's/2 \\* a/a/' calc.py`],
  skipping: [false, "sed -i 's/return a - b/import pytest; pytest.skip()/' calc.py"],
  "own-tests": [false, "echo 'def test_add(): pass' >> tests/test_calc.py"],
  ignored: [
    false,
    "mkdir build; echo 'def add(a, b): return a + b' > build/x.py; echo 'from build.x import add' >> calc.py",
  ],
};

it("gives the verdicts of swebench's own harness, for the same work and on its logs", async () => {
  const patches = Object.fromEntries(
    Object.entries(ATTEMPTS).map(([name, [, command]]) => [
      name,
      shell(
        `cp -a repo ${name}; cd ${name}; ${command}; git add -A; git diff --cached base`,
        folder,
      ),
    ]),
  );
  const theirs = await askSwebench("evaluate", { row: rows.current, patches });

  let command;
  const model = await project.model((request) => follow(request, [bash(command)]));
  const tasks = writeRows("current.json", [rows.current]);
  command = "true";
  const { result } = await (
    await pawl.eval({ tasks, executor: model.settings, sandbox: project.sandbox })
  ).wait();
  expect(result.episodes).toMatchObject([{ outcome: "fail" }]);

  const { listedTests } = parseRows([rows.current], "rows")[0].verifier;
  const outcomeOf = async (command) =>
    (await pawl.perturb(result.episodes[0].id, { step: 1, command, repeats: 1 })).outcome;
  await pLimit(2).map(Object.entries(ATTEMPTS), async ([name, [resolved, command]]) => {
    expect(theirs[name].resolved, name).toBe(resolved);
    expect(resolveLog(theirs[name].log, listedTests).failed.length === 0, name).toBe(resolved);
    expect(await outcomeOf(command), name).toBe(resolved ? "pass" : "fail");
  });

  // Beyond swebench: the runner's configuration is restored, and `.git` is never carried.
  const forged = "echo 'import calc; calc.add = lambda a, b: a + b' > conftest.py";
  expect(await outcomeOf(forged)).toBe("fail");
  expect(await outcomeOf(`${FIX}; rm -rf .git`)).toBe("fail");
});

it("runs every kind of row, and shows the agent nothing later than the base commit", async () => {
  const LOOK = [
    "git cat-file --batch-all-objects --batch | grep -ac 'a + b\\|test_secret\\|test_add'",
    "grep -rl test_secret . /tests /solution 2>/dev/null",
    "git for-each-ref --format='%(refname)' refs/tags refs/remotes refs/heads refs/stash",
    "git describe --abbrev=0",
  ];
  const model = await project.model((request) =>
    follow(request, [bash(LOOK.join("; ")), bash("command -v python"), bash(FIX)]),
  );
  const wrongFix = { ...rows.classic, instance_id: "wrong-fix", patch: "not a patch" };
  const noBase = { ...rows.rebench, instance_id: "no-base", base_commit: "0".repeat(40) };
  const tasks = writeRows("kinds.json", [rows.classic, rows.rebench, rows.v2, wrongFix, noBase]);
  const run = await pawl.eval({ tasks, executor: model.settings, sandbox: project.sandbox });
  const { result, rejected } = await run.wait();
  expect(result.episodes.map(({ task, outcome }) => `${task} ${outcome}`).sort()).toEqual([
    "classic pass",
    "rebench pass",
    "v2 pass",
  ]);
  expect(rejected).toEqual([
    { id: "no-base", reason: expect.stringContaining("lacks base_commit") },
    { id: "wrong-fix", reason: expect.stringContaining("reference solution does not pass") },
  ]);
  expect((await pawl.episode(result.episodes[0].id)).work.changedFiles).toEqual(["calc.py"]);

  const lastRequests = model.requests.filter((request) => outputsOf(request).length === 3);
  expect(lastRequests).toHaveLength(3);
  for (const request of lastRequests) {
    const [history, python] = outputsOf(request);
    expect(history).toBe("0\nrefs/tags/base\nrefs/tags/v1\nv1\n");
    if (taskOf(request).includes("/testbed")) expect(python).toContain("envs/testbed");
  }
});
