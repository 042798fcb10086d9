import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { eventually, latch, obedient } from "../support/evolving.js";
import { answerTasks, bash, CLI, createProject, follow } from "../support/project.js";

const project = createProject();
afterAll(() => project.dispose());

it("goes from init through doctor to a passing eval", async () => {
  const fix = bash(
    "sed -i 's/% 4 == 0/% 4 == 0 and (year % 100 != 0 or year % 400 == 0)/' leap.py",
  );
  const { baseUrl } = await project.model((request) => follow(request, [fix]));
  const inFolder = ["--config", "new/pawl.yaml", "--json"];
  expect(
    (await project.cli(["init", "--base-url", baseUrl, ...inFolder])).json.created,
  ).toHaveLength(3);
  const written = readFileSync(join(project.root, "new/pawl.yaml"), "utf8");
  expect(await project.cli(["init", ...inFolder])).toMatchObject({ code: 2 });
  expect(readFileSync(join(project.root, "new/pawl.yaml"), "utf8")).toBe(written);

  const doctor = await project.cli(["doctor", ...inFolder]);
  expect(doctor.json.checks.filter(({ ok }) => !ok)).toEqual([]);
  expect(doctor.json.checks.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["sandbox", "executor tool call"]),
  );

  const evaluated = await project.cli(["eval", "--repeats", "2", "--id", "first", ...inFolder]);
  const episode = { id: expect.any(String), task: "leap-year", outcome: "pass" };
  expect(evaluated).toMatchObject({ code: 0, json: { episodes: [episode, episode] } });
  expect(evaluated.stderr).toContain("Estimate: 2 episodes");
  expect((await project.cli(["wait", "first", "--json"])).json).toEqual(evaluated.json);
  expect((await project.cli(["list"])).stdout).toMatch(/first +eval +completed +2 +100.0%/);
  expect((await project.cli(["episode", evaluated.json.episodes[0].id])).stdout).toContain(
    "### Step 1\n$ sed",
  );
  expect(await project.cli(["eval", "--id", "first", ...inFolder])).toMatchObject({ code: 2 });
});

it("compares a git ref with a folder, and flags a skill that was never opened", async () => {
  const { settings } = await project.model(obedient);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
      cwd: project.root,
    });
  project.write("rules", { "AGENTS.md": "Do your best." });
  git("init", "--quiet");
  git("add", "rules");
  git("commit", "--quiet", "--message", "Add the rules");
  project.write("rules", {
    "AGENTS.md": "Write 42.",
    "skills/idle/SKILL.md": "---\ndescription: Idle.\n---\nRest.",
  });
  project.writeConfig({
    tasks: project.writeTasks("six", answerTasks(6)),
    harness: "./rules",
    executor: settings,
  });

  const { json } = await project.cli(["compare", "HEAD", "rules", "--repeats", "1", "--json"]);
  expect(json).toMatchObject({
    baseline: 0,
    candidate: 1,
    difference: 1,
    errors: 0,
    verdict: "better",
  });
  expect(json.interval).toHaveLength(2);
  expect(json.reports[1].unused).toEqual(["skills/idle/SKILL.md"]);
  expect((await project.cli(["compare", "no-such-ref", "rules"])).stderr).toContain(
    "neither a harness folder nor a git ref",
  );
});

it("detaches on Ctrl-C, and the run goes on with the tasks as they were", async () => {
  const held = latch();
  const model = await project.model((request) => held.opened.then(() => obedient(request)));
  project.write("answering", { "AGENTS.md": "Write 42." });
  project.writeConfig({
    tasks: project.writeTasks("edited", answerTasks(1)),
    harness: "answering",
    executor: model.settings,
  });

  const child = spawn(process.execPath, [CLI, "eval", "--id", "detached"], {
    cwd: project.root,
    env: project.environment,
  });
  let progress = "";
  child.stderr.on("data", (chunk) => {
    progress += chunk;
  });
  await eventually(() => expect(progress).toContain("detached: evaluating"));
  child.kill("SIGINT");
  expect(await once(child, "close")).toEqual([0, null]);
  expect(progress).toContain("pawl wait detached");

  project.write("edited/task-10", { "tests/test.sh": "exit 1" });
  held.open();
  expect((await project.pawl.wait("detached")).result.score).toBe(1);
});
