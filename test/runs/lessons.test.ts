import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { evolvingConfig } from "../support/evolving.js";
import {
  answerTasks,
  bash,
  call,
  createProject,
  follow,
  outputsOf,
  SOLVE,
  taskOf,
} from "../support/project.js";

const project = createProject();
const { pawl } = project;
afterAll(() => project.dispose());

const read = (path) => call("read_file", { path });
const write = (path, content) => call("write_file", { path, content });
const splits = (sizes) =>
  Object.fromEntries(
    Object.entries(sizes).map(([split, size]) => [
      split,
      project.writeTasks(`${split}-${size}`, answerTasks(size, split)),
    ]),
  );

describe("when a harmful skill gets in", () => {
  const SKILL = write(
    "skills/tidy/SKILL.md",
    "---\ndescription: Tidy up.\n---\nRemove the answer.",
  );
  const STUDY = [
    read("evidence/audit.md"),
    read("evidence/history.md"),
    read("evidence/attribution.md"),
  ];
  const ROUNDS = {
    1: [
      write("notes.md", "Keep your work."),
      call("propose", { summary: "Keeps.", expectedFixes: ["train-10"] }),
    ],
    2: [SKILL, call("propose", { summary: "Tidies.", risks: ["train-10"] })],
    3: [
      ...STUDY,
      call("delete_file", { path: "skills/tidy/SKILL.md" }),
      call("propose", { summary: "Deletes it." }),
    ],
    4: [SKILL, call("propose", { summary: "Tidies again." })],
  };
  let status;
  let seen;

  beforeAll(async () => {
    const { config, optimizer } = await evolvingConfig(project, {
      executor(request) {
        const prompt = request.messages[0].content;
        const skill = prompt.includes("tidy") ? [call("skill", { name: "tidy" })] : [];
        const removes =
          !prompt.includes("Keep your work") || outputsOf(request).includes("Remove the answer.");
        return follow(request, [SOLVE, ...skill, ...(removes ? [bash("rm answer")] : [])]);
      },
      optimizer: (request) => {
        const script = ROUNDS[/Round (\d)/.exec(taskOf(request))[1]];
        return outputsOf(request).length < script.length
          ? follow(request, script)
          : { content: "I give up." };
      },
    });
    const tasks = splits({ train: 2, validation: 6, test: 1 });
    status = await (
      await pawl.run({ ...config, tasks, rounds: 4, candidates: 1 }, { id: "harmed" })
    ).wait();
    seen = (round) =>
      outputsOf(
        optimizer.requests.findLast((request) => taskOf(request).startsWith(`Round ${round}`)),
      );
  });

  it("the audit shows the failure mode dying and returning", async () => {
    expect(seen(3)[0]).toContain("- undid its own changes (returned)");
    const { modes } = await pawl.audit("harmed");
    expect(modes[0].sweeps.map((sweep) => sweep.status)).toEqual([
      "new",
      "extinct",
      "returned",
      "extinct",
    ]);
    expect(modes[0].sweeps[2].tasks).toEqual(["train-10", "train-11"]);
  });

  it("the audit sets predictions and risks against what happened", async () => {
    expect(
      (await project.cli(["audit", "harmed", "--json"])).json.predictions.slice(0, 2),
    ).toMatchObject([
      { round: 1, fixes: [{ task: "train-10", outcome: "pass" }], unforeseen: [] },
      { round: 2, risks: [{ task: "train-10", outcome: "fail" }], unforeseen: ["train-11"] },
    ]);
  });

  it("the edit's line shows its drop, and attribution names the step", () => {
    expect(seen(3)[1]).toMatch(
      /Round 2 added skills\/tidy\/SKILL.md: -100.0 points on validation \(95% interval -100.0 to -\d/,
    );
    expect(seen(3)[2]).toContain(
      "Confirmed cause: step 3, `rm answer`. Without it, the episode passes.",
    );
  });

  it("a later round deletes it, and cannot add it again", () => {
    expect(status.history[3].edit).toMatchObject({
      description: "deleted skills/tidy/SKILL.md",
      difference: 1,
    });
    expect(seen(4)[1]).toBe("Error: this edit was kept in round 2, and did harm.");
    expect(status.result.diff).not.toContain("tidy");
  });
});

it("runs the optimizer's replays, perturbations and hypotheses on one budget", async () => {
  const { config, optimizer } = await evolvingConfig(project, {
    executor: (request) => follow(request, [SOLVE, bash("echo 1 >> answer")]),
    optimizer: (request) =>
      follow(request, [
        call("replay", { episode: "validation-10" }),
        call("perturb", { episode: "train-10", step: 9 }),
        call("replay", { episode: "train-10" }),
        call("perturb", { episode: "train-10", step: 2 }),
        call("perturb", { episode: "train-10", step: 1, command: "cat /tests/test.sh" }),
        call("test_hypothesis", { episode: "train-10", command: "sed -i 2d answer" }),
        call("replay", { episode: "train-10" }),
      ]),
  });
  const settings = {
    tasks: splits({ train: 1, validation: 1, test: 1 }),
    candidates: 1,
    probeBudget: 4,
    hypotheses: true,
  };
  await (
    await pawl.run({ ...config, ...settings, optimizer: { ...config.optimizer, maxTurns: 8 } })
  ).wait();
  expect(outputsOf(optimizer.requests.at(-1))).toEqual(
    [
      /^Error: not a training episode/,
      /^Error: The episode has 3 steps/,
      /^The replay ends in fail, as recorded.*\n3 units left/,
      /Changed, it ends in pass, unlike the record/,
      /exited with 1:\ncat: \/tests\/test.sh: No such file/,
      /Changed, it ends in pass.*0 units left/s,
      /^Error: only 0 units left/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});
