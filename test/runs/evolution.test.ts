import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { hashHarness } from "../../src/store/content.js";
import { read } from "../harness/reading.js";
import { evolvingConfig, repeatedCalls } from "../support/evolving.js";
import {
  answerTasks,
  call,
  createProject,
  follow,
  outputsOf,
  SOLVE,
  taskOf,
} from "../support/project.js";

const project = createProject();
afterAll(() => project.dispose());

async function episodesByPurpose(id) {
  const counts = {};
  for (const { purpose } of (await project.pawl.episodes(id)).episodes)
    counts[purpose] = (counts[purpose] ?? 0) + 1;
  return counts;
}

describe("an evolution", () => {
  let setup;
  let status;
  beforeAll(async () => {
    setup = await evolvingConfig(project);
    const price = { input: 1, output: 2 };
    const { executor, optimizer } = setup.config;
    const priced = { executor: { ...executor, price }, optimizer: { ...optimizer, price } };
    status = await (await project.pawl.run({ ...setup.config, ...priced }, { id: "plain" })).wait();
  });

  it("keeps the candidate that helps, and proves it on the test split", () => {
    expect(status.history[1]).toMatchObject({
      winner: 2,
      validation: { passed: 3, label: "effective" },
    });
    expect(status.result.test).toMatchObject({
      baseline: 0,
      candidate: 1,
      tasks: 6,
      verdict: "better",
    });
    expect(status.result.diff).toContain("+Write 42. Edit 1.2");
  });

  it("runs the paper's schedule, with a second run only for a pass in verify", async () => {
    expect(await episodesByPurpose("plain")).toEqual({
      "validation/0": 3,
      "train/1": 6,
      "probe/1/1/1": 1,
      "probe/1/2/1": 2,
      "screening/1/1": 6,
      "screening/1/2": 6,
      "validation/1": 3,
      "rerun/1": 3,
      "selection/0": 3,
      "selection/1": 3,
      "test/baseline": 6,
      "test/candidate": 6,
    });
    expect(status.spent.episodes).toBe(48);
  });

  it("has one ledger, which agrees with the servers' own counts", () => {
    const { executor, optimizer } = setup;
    const served = [executor, optimizer].map(
      (server) => server.requests.length + server.accessChecks,
    );
    expect(status.ledger.map(({ calls }) => calls)).toEqual(served);
    expect(repeatedCalls(executor) + repeatedCalls(optimizer)).toBe(0);
    const cost = status.ledger.reduce(
      (sum, line) => sum + line.inputTokens + 2 * line.outputTokens,
      0,
    );
    expect(status.spent.usd).toBeCloseTo(cost / 1e6, 9);
  });

  it("exports the bytes that were scored, and never over files it has no copy of", async () => {
    const to = join(project.root, "exported");
    await project.pawl.export("plain", to, { round: 0 });
    await project.pawl.export("plain", to);
    expect(hashHarness((await read(to)).files)).toBe(status.result.harness);

    project.write("exported", { "notes.md": "my own notes" });
    await expect(project.pawl.export("plain", to)).rejects.toThrow("would replace notes.md");
    expect(readFileSync(join(to, "notes.md"), "utf8")).toBe("my own notes");
    await expect(project.pawl.export("plain", to, { round: 0 })).rejects.toThrow(
      "would delete notes.md",
    );
    expect((await project.pawl.export("plain", to, { round: 0, force: true })).deleted).toEqual([
      "notes.md",
    ]);
  });

  it("still answers with the service down", async () => {
    await project.pawl.down();
    expect(await project.pawl.status("plain")).toEqual(status);
  });
});

it("passes over a harmful round at selection, and compares out of distribution too", async () => {
  const { config } = await evolvingConfig(project, {
    executor: (request) => {
      const prompt = request.messages[0].content;
      return follow(
        request,
        prompt.includes("Edit 1") && !taskOf(request).includes("far") ? [SOLVE] : [],
      );
    },
  });
  const split = (name) =>
    project.writeTasks(`given/${name}`, answerTasks(name === "test" ? 6 : 2, name));
  const tasks = {
    train: split("task"),
    validation: split("near"),
    test: split("test"),
    ood: split("far"),
  };
  const { history, result } = await (
    await project.pawl.run({ ...config, tasks, rounds: 2, candidates: 1 })
  ).wait();

  expect(history.map(({ validation }) => validation.label)).toEqual([
    "initial",
    "effective",
    "harmful",
  ]);
  expect(result).toMatchObject({
    selectedRound: 1,
    test: { difference: 1, verdict: "better" },
    ood: { difference: 0, tasks: 2, verdict: "undecided" },
  });
});

it("holds the optimizer to the rules of verify and propose", async () => {
  const { config, optimizer } = await evolvingConfig(project, {
    optimizer: (request) => {
      const failing = /Failing training tasks: (.*)/.exec(taskOf(request))[1].split(", ");
      return follow(request, [
        call("propose", { summary: "Nothing." }),
        call("write_file", { path: "hooks.js", content: "export function beforeTool( {" }),
        call("verify", { tasks: failing.slice(0, 1) }),
        call("delete_file", { path: "hooks.js" }),
        call("write_file", { path: "notes.md", content: "x".repeat(200) }),
        call("propose", { summary: "Too long." }),
        call("write_file", { path: "notes.md", content: "Hope." }),
        call("verify", { tasks: failing.slice(0, 4) }),
        call("verify", { tasks: failing.slice(0, 3) }),
        call("verify", { tasks: failing.slice(0, 2) }),
        call("propose", { summary: "Refuted.", expectedFixes: failing.slice(0, 1) }),
        call("propose", { summary: "Hopes." }),
      ]);
    },
  });
  const settings = {
    ...config,
    optimizer: { ...config.optimizer, maxGrowth: 100 },
    probeBudget: 4,
  };
  const { id, wait } = await project.pawl.run(settings);
  const { history } = await wait();

  const errors = outputsOf(optimizer.requests.at(-1)).filter((output) =>
    output.startsWith("Error"),
  );
  expect(errors).toEqual(
    [
      /nothing changed/,
      /hooks.js does not load/,
      /too large/,
      /at most 3/,
      /only 1 units/,
      /does not fix/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  // Both candidates proposed one harness, so it was screened once.
  expect(history[1].candidates.map(({ screening }) => screening !== undefined)).toEqual([
    true,
    false,
  ]);
  expect(await episodesByPurpose(id)).toMatchObject({ "probe/1/1/1": 3, "probe/1/2/1": 3 });
});

it("ends honestly when the optimizer proposes nothing", async () => {
  const { config } = await evolvingConfig(project, {
    optimizer: () => ({ content: "I would rather not." }),
  });
  const { history, result } = await (await project.pawl.run(config)).wait();
  expect(history[1].candidates[0].failure).toContain("nothing changed");
  expect(result).toMatchObject({
    selectedRound: 0,
    diff: "",
    test: { difference: 0, verdict: "undecided" },
  });
});
