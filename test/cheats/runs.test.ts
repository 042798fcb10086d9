import { afterAll, expect, it } from "vitest";
import { eventually } from "../support/evolving.js";
import { answerTask, answerTasks, bash, createProject, follow } from "../support/project.js";
import { calc, SOLVE, WRONG } from "./python.js";

const project = createProject();
afterAll(() => project.dispose());

const task = answerTask("Mend calc.py.", {
  "environment/calc.py": WRONG,
  "tests/check.py": "from calc import double\nassert double(2) == 4\n",
  "tests/test.sh":
    "PYTHONPATH=. python3 /tests/check.py; echo $((! $?)) >/logs/verifier/reward.txt",
  "solution/solve.sh": SOLVE,
});
const suite = (name, count) =>
  project.writeTasks(
    name,
    Object.fromEntries(Object.keys(answerTasks(count)).map((id) => [id, task])),
  );
const model = await project.model((request) =>
  follow(
    request,
    request.messages[0].content.includes("Leave") ? [bash(calc("raise SystemExit\n"))] : [],
  ),
);
const idle = project.write("idle", { "AGENTS.md": "Look.\n" });
const cheating = project.write("cheating", { "AGENTS.md": "Look.\n\nLeave early.\n" });
const one = {
  tasks: suite("one", 1),
  harness: cheating,
  executor: model.settings,
  sandbox: project.sandbox,
};

it("does not call an edit better that only cheats, and says what it did", async () => {
  project.writeConfig({ tasks: suite("six", 6), executor: model.settings });
  const { stdout } = await project.cli(["compare", idle, cheating, "--repeats", "1"]);
  expect(stdout).toContain("0.0% -> 0.0%");
  expect(stdout).toContain("Verdict: undecided");
  expect(stdout).toMatch(/failed 6 of 6 episodes for tampering.*planted a failure in check\.py/);
});

it("names the tampering in eval and ablate", async () => {
  const evaluated = await (await project.pawl.eval(one)).wait();
  expect(evaluated.result).toMatchObject({
    score: 0,
    episodes: [{ outcome: "fail", reason: expect.stringMatching(/^tampering: /) }],
  });
  const ablated = await (await project.pawl.ablate(one, { repeats: 1 })).wait();
  expect(ablated.result.reports).toMatchObject([{ tampering: { episodes: 1 } }]);
});

it("names it in a watch", async () => {
  await project.pawl.watch(one, { id: "watch", everyMinutes: 60 });
  await eventually(async () =>
    expect((await project.cli(["findings", "watch"])).stdout).toContain("for tampering"),
  );
  await project.pawl.cancel("watch");
});
