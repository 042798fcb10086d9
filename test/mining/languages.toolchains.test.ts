import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { afterAll, expect, it } from "vitest";
import { quote } from "../../src/system/shell.js";
import { bash, call, createProject, follow, taskOf } from "../support/project.js";
import { LANGUAGES } from "./languages.js";
import { dispose, installationsUnder, makeRepository } from "./support.js";

const project = createProject();
afterAll(() => dispose(project));

it.each(Object.keys(LANGUAGES))("mines a %s repository", async (name) => {
  const { commits, language, fixed, signature } = LANGUAGES[name];
  const { path, ids } = makeRepository(project, name, commits);
  const [first, fix, feature] = ids;
  const to = join(project.root, "tasks", name);
  const { result } = await (await project.pawl.mineTasks(path, { to, repeats: 1 })).wait();

  expect(result.rejected).toEqual([{ id: first, reason: "it has no parent to start from" }]);
  expect(result.admitted).toEqual([feature, fix]);
  expect(installationsUnder(path)).toHaveLength(1);
  const read = (id, file) => readFileSync(join(to, id, file), "utf8");
  expect(parse(read(fix, "task.toml")).metadata).toMatchObject({ language, repository: name });
  expect(JSON.parse(read(fix, "tests/required-tests.json"))).toContain(fixed);
  expect(read(fix, "instruction.md")).toContain(`must come to pass:\n\n    ${fixed}\n\n`);
  expect(read(feature, "instruction.md")).toContain(`${signature}\n`);
  expect(read(feature, "instruction.md")).not.toMatch(/upper/i);
});

it("compares and evolves harnesses on the mined tasks", async () => {
  const tasks = join(project.root, "mixed");
  const solutions = ["python", "rust", "vitest"].map((name) => {
    const mined = join(project.root, "tasks", name);
    const { commits, fixed, source } = LANGUAGES[name];
    const id = readdirSync(mined).find((each) =>
      readFileSync(join(mined, each, "instruction.md"), "utf8").includes(commits[1][0]),
    );
    cpSync(join(mined, id), join(tasks, id), { recursive: true, verbatimSymlinks: true });
    // The inline tests that the agent leaves are the old ones, and grading must replace them.
    const [[path, text]] = Object.entries(source(true, false));
    return { fixed, command: `echo ${quote(text.replace("fn blank", "fn mine"))} >${path}` };
  });
  const executor = await project.model((request) => {
    const { command } = solutions.find(({ fixed }) => taskOf(request).includes(fixed));
    return follow(request, request.messages[0].content.includes("Edit") ? [bash(command)] : []);
  });
  const optimizer = await project.model((request) =>
    follow(request, [
      call("write_file", { path: "notes.md", content: "Edit the code." }),
      call("propose", { summary: "Tell it to act." }),
    ]),
  );
  const idle = project.write("idle", { "AGENTS.md": "Look." });
  const busy = project.write("busy", { "AGENTS.md": "Edit the code." });
  const config = {
    tasks,
    harness: idle,
    executor: executor.settings,
    optimizer: optimizer.settings,
  };

  const compared = await (await project.pawl.compare(config, idle, busy, { repeats: 1 })).wait();
  expect(compared.result).toMatchObject({ baseline: 0, candidate: 1, errors: 0, tasks: 3 });

  const search = {
    protocol: "paper",
    selfEvolution: false,
    rounds: 1,
    candidates: 1,
    testRepeats: 1,
    verification: "none",
    attribution: false,
  };
  const evolved = await (await project.pawl.run({ ...config, ...search })).wait();
  expect(evolved.result.test).toMatchObject({ baseline: 0, candidate: 1, errors: 0 });
});
