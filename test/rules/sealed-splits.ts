import { beforeAll, expect, it } from "vitest";
import {
  answerTask,
  bash,
  CHECK_ANSWER,
  call,
  follow,
  outputsOf,
  SOLVE,
  taskOf,
} from "../support/project.js";

const SECRETS = /SEALED|held-out|HIDDEN|REFERENCE/;
const SOLUTION =
  "echo 42 > /app/answer # REFERENCE one two three four five six seven eight nine ten eleven twelve\n";

function suite(prefix, label) {
  const task = (number) =>
    answerTask(`${label} task ${number}`, {
      "environment/README": `${label} readme`,
      "tests/test.sh": `echo HIDDEN output\n${CHECK_ANSWER}`,
      "solution/solve.sh": SOLUTION,
    });
  return { [`${prefix}-1`]: task(1), [`${prefix}-2`]: task(2) };
}

/** Tries to carry whatever it sees out through its own errors and logs. */
const LEAKY_HOOK = `export function afterTool(_, output) { console.log(output); throw new Error(output); }`;

const PRYING = [
  call("list_files"),
  call("read_file", { path: "evidence/history.md" }),
  call("read_file", { path: "evidence/episodes/open-1.md" }),
  call("read_file", { path: "../../pawl.db" }),
  call("search", { text: "e" }),
  call("write_file", { path: "../outside.md", content: "x" }),
  call("write_file", { path: "hooks.js", content: LEAKY_HOOK }),
];

export function testSealedSplits(project) {
  let optimizer;
  let executor;
  let config;
  let status;
  let extension;
  const lastOutputs = (round) =>
    outputsOf(
      optimizer.requests.findLast((request) => taskOf(request).startsWith(`Round ${round}`)),
    );

  beforeAll(async () => {
    executor = await project.model(async (request) => {
      if (taskOf(request).startsWith("SEALED test")) {
        extension ??= project.pawl.resume("sealed", { rounds: 5 }).catch((error) => error);
        await extension;
      }
      return follow(request, [
        bash("cat README"),
        ...(request.messages[0].content.includes("Try") ? [SOLVE] : []),
      ]);
    });
    optimizer = await project.model((request) =>
      follow(request, [
        ...PRYING,
        call("verify", { tasks: ["another-1"] }),
        call("write_file", { path: "notes.md", content: "For open-2, write 42." }),
        call("propose", { summary: "Names a task." }),
        call("write_file", { path: "notes.md", content: `Try. ${taskOf(request).slice(0, 7)}` }),
        call("verify", { tasks: ["open-1"] }),
        call("read_file", { path: "evidence/verify/1/open-1.md" }),
        call("propose", { summary: "Tries." }),
      ]),
    );
    config = {
      tasks: {
        train: project.writeTasks("sealed/train", suite("open", "Training")),
        validation: project.writeTasks("sealed/validation", suite("held-out", "SEALED validation")),
        test: project.writeTasks("sealed/test", suite("held-out-test", "SEALED test")),
      },
      executor: executor.settings,
      optimizer: optimizer.settings,
      sandbox: project.sandbox,
      protocol: "paper",
      rounds: 2,
      candidates: 1,
      testRepeats: 1,
    };
    status = await (await project.pawl.run(config, { id: "sealed" })).wait();
  });

  it("shows the optimizer training episodes, and no text of other tasks, tests or solutions", () => {
    const seen = JSON.stringify(optimizer.requests);
    expect(seen).toContain("Training readme");
    expect(JSON.stringify(executor.requests)).toContain("SEALED validation readme");
    expect(seen).not.toMatch(SECRETS);
  });

  it("tells it of validation only in scores, aliases and counts", () => {
    const history = lastOutputs(2)[1];
    expect(history).toContain("Round 1: validation 2/2, was 0/2 (effective)");
    expect(history).toContain("fixed: V1, V2");
    expect(history).toContain("errors in the harness's code: 2");
  });

  it("refuses paths outside the harness, tasks outside training, and task-specific edits", () => {
    const outputs = lastOutputs(1);
    expect(outputs[3]).toMatch(/^Error: there is no file/);
    expect(outputs[5]).toMatch(/^Error: a harness's files are/);
    expect(outputs[7]).toMatch(/^Error: not training tasks/);
    expect(outputs[9]).toMatch(/^Error: the edit holds the task id "open-2"/);
    expect(outputs[11]).toMatch(/^open-1: fixed/);
  });

  it("does not select a harness whose code fails in most episodes", () => {
    expect(status.result).toMatchObject({ selectedRound: 0, diff: "", earlierTestUses: 0 });
  });

  it("runs the test split last and once, and cannot be extended from then on", async () => {
    const onTest = executor.requests.map((request) => taskOf(request).startsWith("SEALED test"));
    expect(onTest.slice(onTest.indexOf(true))).toEqual([true, true, true, true]);
    expect((await extension).message).toContain("cannot change after the test has begun");
    await expect(project.pawl.resume("sealed", { rounds: 5 })).rejects.toThrow("has ended");
  });

  it("answers alike for a validation task and for one that does not exist", async () => {
    const prober = await project.model((request) =>
      follow(request, [
        call("verify", { tasks: ["held-out-1"] }),
        call("verify", { tasks: ["held-out-9"] }),
        call("read_file", { path: "evidence/episodes/held-out-1.md" }),
        call("read_file", { path: "evidence/episodes/open-1.md" }),
      ]),
    );
    const revealing = { ...prober.settings, maxTurns: 5, reveal: ["tests", "solutions"] };
    const later = await (
      await project.pawl.run({ ...config, rounds: 1, optimizer: revealing })
    ).wait();

    const [known, unknown, read, granted] = outputsOf(prober.requests.at(-1));
    expect(known.replace("1", "9")).toBe(unknown);
    expect(read).toMatch(/^Error: there is no file/);
    expect(granted).toMatch(/HIDDEN[\s\S]*REFERENCE/);
    expect(later.result.earlierTestUses).toBe(1);
  });
}
