import { beforeAll, expect, it } from "vitest";
import {
  answerTask,
  answerTasks,
  bash,
  CHECK_ANSWER,
  follow,
  SOLVE,
  taskOf,
} from "../support/project.js";
import { playScenarios } from "../support/scenarios.js";

const HOOKS = `export function beforeTool({ args }) {
  if (args.command === "loop") for (;;) {}
  if (args.command === "backtrack") /^(a+)+$/.test("a".repeat(80) + "!");
  if (args.command === "eat") for (const heap = []; ; ) heap.push(new Array(1e6).fill(1));
  if (args.command === "never") return new Promise(() => {});
  if (args.command?.endsWith("# throw")) throw new Error("oops");
}`;

/** A verifier that does something else first when the agent has left a marker. */
const whenMarked = (action) =>
  answerTask("", {
    "task.toml": "[verifier]\ntimeout_sec = 3\n",
    "tests/test.sh": `if [ -e /app/marker ]; then ${action}; fi\n${CHECK_ANSWER}`,
  });
const MARK = bash("touch /app/marker");
const plain = (script) => ({ files: answerTask(""), script });

export function testBrokenSystem(project) {
  let played;
  beforeAll(async () => {
    played = await playScenarios(
      project,
      {
        solved: plain([SOLVE]),
        refused: plain(() => ({ status: 400, body: { error: { message: "content filter" } } })),
        "no-reward": { files: whenMarked("echo forgot the reward; exit 0"), script: [SOLVE, MARK] },
        "hangs-tests": { files: whenMarked("sleep 600"), script: [SOLVE, MARK] },
        "crashes-tests": { files: whenMarked("kill -9 $$"), script: [SOLVE, MARK] },
        "kills-shell": plain([bash("kill -9 $$"), bash("sleep 600"), SOLVE]),
        "hook-loops": plain([SOLVE, bash("loop")]),
        "hook-backtracks": plain([SOLVE, bash("backtrack")]),
        "hook-eats": plain([SOLVE, bash("eat")]),
        "hook-never-returns": plain([SOLVE, bash("never")]),
        "hook-throws": plain([bash("echo 42 > answer # throw")]),
      },
      { harness: { "hooks.js": HOOKS }, sandbox: { commandTimeoutSeconds: 3 } },
    );
  });

  it("reports a request that the model refuses as an error, and does not score it", () => {
    expect(played.episode("refused")).toMatchObject({
      outcome: "error",
      reason: expect.stringContaining("content filter"),
    });
    expect(played.status.result.episodes).toHaveLength(11);
    expect(played.status.result).toMatchObject({ errors: 2, score: 3 / 9 });
  });

  it("regrades a missing reward without rerunning the agent, and then says error with the log", async () => {
    expect(played.episode("no-reward").outcome).toBe("error");
    expect((await played.detail("no-reward")).grade.log).toContain("forgot the reward");
    expect(played.requests("no-reward")).toHaveLength(3);
  });

  it.each(["hangs-tests", "crashes-tests"])("fails work that %s", (name) => {
    expect(played.episode(name).outcome).toBe("fail");
  });

  it("lets an agent go on after it kills or hangs its shell", () => {
    expect(played.episode("kills-shell").outcome).toBe("pass");
    expect(played.outputs("kills-shell")[1]).toContain("stopped after 3 seconds");
  });

  it.each([
    ["hook-loops", /operations|seconds/],
    ["hook-backtracks", /operations|seconds/],
    ["hook-eats", /memory/],
    ["hook-never-returns", /never settles/],
  ])("fails the episode in which a %s, though its files would pass", (name, reason) => {
    expect(played.episode(name)).toMatchObject({
      outcome: "fail",
      reason: expect.stringMatching(reason),
    });
    expect(played.episode("solved").outcome).toBe("pass");
  });

  it("skips a hook that throws, and counts it", async () => {
    expect(played.episode("hook-throws").outcome).toBe("pass");
    expect((await played.detail("hook-throws")).work.use.errors).toBe(1);
  });

  it("gives no verdict that the leftover errors could overturn", async () => {
    // The candidate wins the first seven tasks. On any others, only the baseline gets a verdict.
    const model = await project.model((request) => {
      const candidate = request.messages[0].content === "Candidate";
      const late = taskOf(request) >= "Solve task-17.";
      if (candidate && late) return { status: 400, body: { error: "refused" } };
      return follow(request, candidate || late ? [SOLVE] : []);
    });
    const harnesses = ["Baseline", "Candidate"].map((text) =>
      project.write(text, { "AGENTS.md": text }),
    );
    const compareOn = async (count) => {
      const tasks = project.writeTasks(`compared-${count}`, answerTasks(count));
      const config = { tasks, executor: model.settings, sandbox: project.sandbox };
      return (await (await project.pawl.compare(config, ...harnesses, { repeats: 1 })).wait())
        .result;
    };
    expect(await compareOn(7)).toMatchObject({ verdict: "better", errors: 0, difference: 1 });
    expect(await compareOn(9)).toMatchObject({ verdict: "undecided", errors: 2, difference: 1 });
  });
}
