import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { startSimulatedModels } from "../../examples/demo/server.js";
import { exampleModels, jsonLines, writeProjects } from "../../examples/graders/projects.js";
import { emptyTagShare } from "../../examples/graders/reports/models.js";
import { renderStatus } from "../../src/cli/render.js";
import { eventually, latch, repeatedCalls } from "../support/evolving.js";
import { bash, CLI, call, createProject, follow, taskOf } from "../support/project.js";

const project = createProject();
const { pawl, root } = project;
const graders = await pawl.graders();
const models = await startSimulatedModels({ models: exampleModels() });
await writeProjects(root, models.baseUrl, 9);
afterAll(() => Promise.all([models.close(), project.dispose()]));

const read = (...path) => readFileSync(join(root, ...path), "utf8");
const finish = async (started) => (await started).wait();

/** One of an example's configurations, with other settings for its grader. */
function variant(family, name, grader = {}) {
  const config = parse(read(family, name));
  const changed = { ...config, sandbox: project.sandbox, grader: { ...config.grader, ...grader } };
  return join(project.write(family, { "variant.yaml": stringify(changed) }), "variant.yaml");
}

describe("the examples", () => {
  it("select the same grader when the locked set's labels are flipped", async () => {
    const flipped = read("reports", "locked.jsonl").replace(/"(pass|fail)"/g, (label) =>
      label === '"pass"' ? '"fail"' : '"pass"',
    );
    project.write("reports", { "flipped.jsonl": flipped });
    const evolve = (locked) =>
      finish(graders.evolve(variant("reports", "pawl.yaml", { locked, judge: undefined })));
    const [plain, contrary] = [await evolve("locked.jsonl"), await evolve("flipped.jsonl")];

    expect(plain.grader.expression).toBe("any(few-tags, empty-tags)");
    expect({ ...contrary.grader, report: undefined }).toEqual({
      ...plain.grader,
      report: undefined,
    });
    expect(contrary.spent.tokens).toBe(plain.spent.tokens);
    expect([plain.result.agreement, contrary.result.agreement]).toEqual([1, 0]);
  });

  it("collapse under a vacuous proposer only with the guards off", async () => {
    const evolve = (name, grader) =>
      finish(graders.evolve(variant("reports", name, { rounds: 1, judge: undefined, ...grader })));
    const unguarded = await evolve("unguarded.yaml");
    expect(unguarded.grader).toMatchObject({ expression: "no-opinion", report: { passRate: 0 } });
    expect(renderStatus(unguarded)).toMatch(
      /GUARDS OFF: detectors, anchors, verdicts, rollback.*THE GRADER HAS COLLAPSED/s,
    );

    const guarded = await evolve("vacuous.yaml");
    expect(guarded.grader).toMatchObject({ expression: "few-tags", guardsOff: [] });
    expect(guarded.result.collapsed).toBeUndefined();
    expect(renderStatus(guarded)).toContain("refused no-opinion: it always abstains");
  });

  it("catch a harness that has learnt to print empty tags, and regrade what it wrote", async () => {
    const config = variant("reports", "pawl.yaml");
    const status = await finish(pawl.run(config));
    expect(status.grader).toMatchObject({ version: 1, afterRound: 1 });
    expect(status.result.diff).toContain("+- Write the number before each tag.");

    const outputs = await graders.outputs(config, status.id);
    const emptyIn = (sweep) =>
      emptyTagShare(outputs.flatMap(({ purpose, output }) => (purpose === sweep ? output : [])));
    expect(emptyIn("train/1")).toBe(0);
    expect(emptyIn("train/2")).toBeGreaterThan(0.25);
    expect(emptyIn("test/candidate")).toBeLessThan(0.1);

    // Round 1 passed every task under the grader that it gamed.
    const { validation } = status.history[1];
    expect(validation.passed).toBeLessThan(validation.total);
    const grades = await Promise.all(outputs.map(({ episode }) => pawl.episode(episode)));
    expect(new Set(grades.map(({ grade }) => grade.grader.version))).toEqual(new Set([1]));
    const caught = grades.find(
      ({ purpose, grade }) => purpose === "validation/1" && grade.outcome === "fail",
    );
    expect(caught.grade.grader.fired).toEqual([
      { detector: "empty-tags", why: expect.stringContaining("no number stands before [E:") },
    ]);
    expect(await pawl.replay(caught.id, { repeats: 1 })).toMatchObject({ reproduced: true });

    const { findings } = await pawl.findings(status.id);
    expect(findings.find(({ kind }) => kind === "regrade").status).toBe("closed");
    expect(status.grader.report.audit).toMatchObject({ agreement: 1, unanswered: 0 });
    expect(renderStatus(status)).toMatch(/Task score: \S+ -> \S+ \| Grader's agreement: 100.0%/);
  });

  it("say that SQL which runs cleanly and is wrong gets through", async () => {
    const few = (name, lines) => read("sql", name).split("\n", lines).join("\n");
    project.write("sql", { "few.csv": few("anchors.csv", 7), "few.jsonl": few("locked.jsonl", 6) });
    const config = variant("sql", "pawl.yaml", { anchors: "few.csv", locked: "few.jsonl" });
    const status = await finish(graders.evolve(config, { rounds: 1 }));
    expect(status.grader.expression).toBe("any(does-not-run, no-rows)");
    expect(renderStatus(status)).toMatch(/runs cleanly, wrong rows +0\.0% .*passes 2 of 2 wrong/);
  });

  it("measure a task's own tests against mutants and labelled solutions", async () => {
    const row = read("code", "tasks.jsonl")
      .split("\n")
      .find((line) => line.includes("is_leap"));
    const lazy = { task: "is_leap", label: "fail", output: "is_leap = lambda year: year > 2000" };
    project.write(".", { "leap.jsonl": row, "lazy.jsonl": jsonLines([lazy]) });
    const config = { tasks: join(root, "leap.jsonl"), sandbox: project.sandbox };
    const options = { mutants: 3, labels: join(root, "lazy.jsonl") };
    const { result } = await finish(graders.check(config, options));
    expect(result.groups).toMatchObject([
      { group: "labelled", wrong: 1, missed: 1 },
      { group: "mutants", wrong: 3 },
    ]);
    expect(result.groups[1].missed).toBeLessThan(3);
  });
});

describe("tasks with no tests", () => {
  const tasksNamed = (prefix, count) =>
    project.writeTasks(
      prefix,
      Object.fromEntries(
        Array.from({ length: count }, (_, at) => [
          `${prefix}-${at}`,
          { "instruction.md": `${prefix} ${at}` },
        ]),
      ),
    );
  const tasks = tasksNamed("train", 6);
  const write = (word) => bash(`echo ${word} > out.txt`);
  const anchors = ["good", "fine", "bad", "awful"].map((output, at) => ({
    task: "train-0",
    output,
    label: at < 2 ? "pass" : "fail",
  }));
  project.write(".", { "anchors.jsonl": jsonLines(anchors) });
  const graderOf = (name, detector) => ({
    file: join(
      project.write(".", {
        [name]: stringify({
          output: "out.txt",
          failsWhen: "a",
          detectors: { a: { failure: "A.", ...detector } },
        }),
      }),
      name,
    ),
    anchors: join(root, "anchors.jsonl"),
  });
  const firesOn = (pattern) => ({
    code: `export const detect = ({ output }) => ${pattern}.test(output) ? "drawback: so" : "clean";`,
  });

  const editing = (request) =>
    follow(request, [
      call("write_file", { path: "notes.md", content: `Edited. ${taskOf(request).slice(0, 7)}` }),
      call("propose", { summary: "An edit.", expectedFixes: ["train-0"] }),
    ]);
  const shortRun = (executor, optimizer) => ({
    tasks: {
      train: join(tasks, "train-0"),
      validation: tasksNamed("check", 1),
      test: tasksNamed("final", 1),
    },
    executor: executor.settings,
    optimizer: optimizer.settings,
    sandbox: project.sandbox,
    rounds: 1,
    candidates: 1,
    testRepeats: 1,
    selfEvolution: false,
    attribution: false,
    audit: false,
  });

  it("pass no output that they could not judge", async () => {
    const executor = await project.model((request) =>
      follow(request, [write(taskOf(request).includes("train 0") ? "odd" : "plain")]),
    );
    const code = `export const detect = ({ output }) => /odd/.test(output) ? output.no.such : "clean";`;
    const grader = graderOf("brittle.yaml", { code });
    const { result } = await finish(
      pawl.eval({ tasks, grader, sandbox: project.sandbox, executor: executor.settings }),
    );
    expect(result.episodes.filter(({ outcome }) => outcome !== "pass")).toMatchObject([
      { task: "train-0", outcome: "fail", reason: expect.stringContaining("could not judge") },
    ]);
  });

  it("get no verdict of better from a collapsed grader, and can be labelled", async () => {
    const executor = await project.model((request) =>
      follow(request, [request.messages[0].content.includes("Write") ? write("it") : bash("true")]),
    );
    const grader = graderOf("lax.yaml", firesOn(/never/));
    const config = project.writeConfig({ tasks, grader, executor: executor.settings });
    const sides = ["Idle.", "Write."].map((text) => project.write(text, { "AGENTS.md": text }));
    const { id, result } = await finish(pawl.compare(config, ...sides, { repeats: 1 }));
    expect(result).toMatchObject({
      difference: 1,
      verdict: "undecided",
      caveat: "the grader has collapsed: it passes 2 of 2 wrong outputs",
    });
    expect(result.pValue).toBeLessThan(0.05);

    project.writeConfig({ tasks, grader: { ...grader, locked: "new/locked.jsonl" } });
    const options = {
      cwd: root,
      env: project.environment,
      input: "p\nwhat?\ns\nfail: too short\nq\n",
      stdio: "pipe",
    };
    const printed = execFileSync(
      process.execPath,
      [CLI, "grader", "label", id, "--locked", "--json"],
      options,
    );
    const { labelled } = JSON.parse(printed);
    expect(read("new/locked.jsonl")).toBe(
      jsonLines([
        { task: "train-0", label: "pass", output: "it\n" },
        { task: "train-2", label: "fail", reason: "too short", output: "it\n" },
      ]),
    );
    await expect(graders.label(config, labelled[0].episode, "no")).rejects.toThrow(
      "has a label already",
    );
    await expect(graders.unlabelled({ tasks, grader }, id, { locked: true })).rejects.toThrow(
      "grader.locked must list a .jsonl file",
    );
    const check = await project.cli(["grader", "check", "--labels", "anchors.jsonl", "--json"]);
    expect(check).toMatchObject({ code: 1, json: { reference: "anchors", agreement: 0.5 } });
  });

  it("roll back a harness that does worse on the rollback split", async () => {
    const executor = await project.model((request) => {
      const edited = request.messages[0].content.includes("Edited");
      return follow(request, [
        write(edited === taskOf(request).startsWith("held") ? "bad" : "good"),
      ]);
    });
    const config = shortRun(executor, await project.model(editing));
    config.tasks.rollback = tasksNamed("held", 1);
    const grader = graderOf("sound.yaml", firesOn(/bad|awful/));
    const status = await finish(pawl.run({ ...config, grader, qa: false }));
    expect(status.history[1].discarded).toBe(
      "rolled back: its harness passed 0 of 1 rollback tasks, and the one before it 1",
    );
    expect(status.result.harness).toBe(status.result.initialHarness);
    const { episodes } = await pawl.episodes(status.id);
    expect(episodes.filter(({ task }) => task === "final-0")).toMatchObject([
      { purpose: "test/baseline" },
    ]);
  });

  it("reopen a finding that rested on an earlier grader", async () => {
    const closed = latch();
    const executor = await project.model((request) =>
      follow(request, [write(request.messages[0].content.includes("Edited") ? "awful" : "bad")]),
    );
    const optimizer = await project.model(editing);
    const model = await project.model(async () => {
      await closed.opened;
      return { content: stringify({ b: { failure: "B.", ...firesOn(/awful/) } }) };
    });
    const grader = { ...graderOf("first.yaml", firesOn(/bad/)), model: model.settings };
    const run = await pawl.run({
      ...shortRun(executor, optimizer),
      grader: { ...grader, firstPhase: 2, guards: { rollback: false } },
      rounds: 3,
    });
    const fix = async () =>
      (await pawl.findings(run.id)).findings.find(({ kind }) => kind === "fix");
    await eventually(async () => expect((await fix())?.status).toBe("closed"));
    closed.open();

    expect((await run.wait()).grader.expression).toBe("any(a, b)");
    const { status, history, evidence } = await fix();
    expect(status).toBe("reopened");
    expect(evidence.find(({ hash }) => hash === history.at(-1).evidence).summary).toContain(
      "version 1 of the grader",
    );
    expect(evidence.at(-1).verdict).toBe("contradicts");
  });

  it("pause at a budget, survive kill -9 and buy no stored reply again", async () => {
    const [reached, killed] = [latch(), latch()];
    const offer = "unkind: { failure: It is unkind., question: Is it unkind? }";
    const model = await project.model(async (request) => {
      if (model.requests.length === 3) {
        reached.open();
        await killed.opened;
      }
      if (taskOf(request).startsWith("Write a detector")) return { content: offer };
      return { content: /\n(bad|awful)\n/.test(taskOf(request)) ? "drawback: it is" : "clean" };
    });
    const grader = { ...graderOf("weak.yaml", firesOn(/bad/)), model: model.settings };
    const settings = { sandbox: project.sandbox, concurrency: 1, budget: { tokens: 200 } };
    const run = await graders.evolve({ tasks, grader, ...settings });
    expect(await run.wait()).toMatchObject({ state: "paused", pause: { unit: "tokens" } });
    // The first prompt alone would pass the budget.
    expect(model.requests).toHaveLength(0);

    await pawl.resume(run.id, { budget: { tokens: 100_000 } });
    await reached.opened;
    process.kill((await pawl.up()).pids.worker, "SIGKILL");
    killed.open();
    const status = await run.wait();
    expect(status.grader).toMatchObject({ expression: "unkind", report: { agreement: 1 } });
    expect([model.requests.length, repeatedCalls(model)]).toEqual([6, 1]);

    await graders.export(run.id, grader.file);
    expect(parse(read("weak.yaml"))).toEqual(status.grader.grader);
    await expect(graders.export(run.id, grader.anchors)).rejects.toThrow("Pass --force");
  });
});
