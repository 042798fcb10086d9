import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ACCESS_PROMPT } from "../../src/models/checks.js";
import { packagePath } from "../../src/system/paths.js";
import { latch, untilStatus } from "../support/evolving.js";
import {
  answerTask,
  answerTasks,
  bash,
  call,
  createProject,
  follow,
  SOLVE,
  taskOf,
  turnOf,
} from "../support/project.js";
import { playScenarios } from "../support/scenarios.js";

const project = createProject();
const { pawl } = project;
afterAll(() => project.dispose());

const agent = {
  command: 'python3 "$PAWL_PROGRAM/agent.py"',
  path: packagePath("test/outside/command-agent"),
};
const failure = (status, message) => ({ status, body: { error: { message } } });

describe("a command as the executor", () => {
  const files = answerTask("");
  const plain = "$(touch ran) 'é' `true`";
  let outages = 2;
  const scenarios = {
    [plain]: { files, script: [bash("cat README"), bash("touch x"), SOLVE] },
    "own tool": { files, script: [call("save", { path: "answer", text: "42" })] },
    endless: { files, script: () => ({ calls: [SOLVE] }) },
    slow: {
      files: { ...files, "task.toml": "[agent]\ntimeout_sec = 1\n" },
      script: [bash("sleep 600")],
    },
    crash: { files, script: [SOLVE, call("submit", { complaint: "out of ideas" })] },
    outage: {
      files,
      script: (request) => (outages-- > 0 ? failure(503, "down") : follow(request, [SOLVE])),
    },
    overflow: { files, script: () => failure(400, "maximum context length is 8 tokens") },
    refused: { files, script: () => failure(400, "no such field") },
  };
  let played;
  beforeAll(async () => {
    played = await playScenarios(project, scenarios, { executor: { agent, maxTurns: 4 } });
  });
  const endOf = async (name) => {
    const { work, grade } = await played.detail(name);
    return [work?.ending, grade.outcome];
  };

  it("gets the task as text and the harness, which is not among its changes", async () => {
    const { work } = await played.detail(plain);
    expect(work).toMatchObject({ ending: "submitted", turns: 4 });
    expect(work.changedFiles.toSorted()).toEqual(["answer", "x"]);
    expect(played.requests(plain)[0].messages[0].content).toContain("software engineer");
    expect(played.model.requests.filter(({ model }) => model !== "scripted")).toEqual([]);
  });

  it("is stopped at the limits, and graded however it ends", async () => {
    expect(await endOf("endless")).toEqual(["turn-limit", "pass"]);
    expect(played.requests("endless")).toHaveLength(4);
    expect(await endOf("slow")).toEqual(["time-limit", "fail"]);
    expect(await endOf("overflow")).toEqual(["context-full", "fail"]);
    expect(await endOf("crash")).toEqual(["stopped", "pass"]);
    expect((await played.detail("crash")).transcript).toContain("status 1: out of ideas");
  });

  it("is never failed for the server's faults", async () => {
    expect(await endOf("outage")).toEqual(["submitted", "pass"]);
    expect(await endOf("refused")).toEqual([undefined, "error"]);
  });

  it("has steps that minimize, and edits by unknown tools that replay", async () => {
    const { id, journal } = await played.detail(plain);
    const commands = journal.filter(({ kind }) => kind === "command");
    expect(commands.map(({ changedDisk }) => changedDisk)).toEqual([false, true, true]);
    expect((await pawl.minimize(id)).steps).toEqual([3]);
    const replayed = await pawl.replay(played.episode("own tool").id, { repeats: 1 });
    expect(replayed).toMatchObject({ outcome: "pass", reproduced: true });
    expect((await pawl.trajectory(id)).steps.length).toBeGreaterThan(3);
  });
});

describe("an interrupted episode", () => {
  const tasks = project.writeTasks("one", answerTasks(1));

  it("of a command starts anew and says so, with the version that its run began with", async () => {
    const path = project.write("copy", { "agent.py": readFileSync(`${agent.path}/agent.py`) });
    const [reached, paused] = [latch(), latch()];
    const model = await project.model(async (request) => {
      if (taskOf(request) === ACCESS_PROMPT) return { content: "OK" };
      if (turnOf(request) === 1) reached.open();
      if (turnOf(request) === 1) await paused.opened;
      return follow(request, [bash("true"), SOLVE]);
    });
    const executor = { ...model.settings, agent: { ...agent, path } };
    const run = await pawl.eval({ tasks, executor, sandbox: project.sandbox });
    await reached.opened;
    await pawl.pause(run.id);
    paused.open();
    await untilStatus(project, run.id, { state: "paused" });
    expect(model.requests.filter((request) => taskOf(request) !== ACCESS_PROMPT)).toHaveLength(2);

    project.write("copy", { "agent.py": "raise SystemExit(1)" });
    await pawl.resume(run.id);
    const { result, spent } = await run.wait();
    const { grade, transcript } = await pawl.episode(result.episodes[0].id);
    expect(grade.outcome).toBe("pass");
    expect(transcript).toContain("The episode restarted: the agent was interrupted");
    // The check of the key, the trial run, the first attempt and the second.
    expect(spent).toMatchObject({ episodes: 1, modelCalls: 1 + 1 + 2 + 3 });
  });
});

describe("before a run exists", () => {
  const tasks = project.writeTasks("few", answerTasks(1));
  const start = (executor, more) =>
    pawl.eval({ tasks, sandbox: project.sandbox, executor, ...more });

  it.each([
    [{ agent: "codex" }, "Codex speaks only the API of openai"],
    [{ agent, temperature: 0 }, "executor.temperature applies only to the builtin agent"],
    [{ agent: { name: "codex", command: "x" } }, "expected either name or command"],
    [{ agent: { comand: "x" } }, 'Did you mean "command"?'],
    [{ agent: { command: "x", path: "/no/such" } }, "/no/such does not exist"],
    [{ agent: { command: "x", path: project.root } }, "which it may not see"],
    [
      { model: "anthropic/m", agent: { name: "claude-code", path: `${agent.path}/agent.py` } },
      "does not lead to a whole Linux build of Claude Code",
    ],
  ])("refuses %j", async (executor, message) => {
    const { settings } = await project.model(() => ({}));
    await expect(start({ ...settings, ...executor })).rejects.toThrow(message);
  });

  it("refuses hooks and tools by name", async () => {
    const { settings } = await project.model(() => ({}));
    const harness = project.write("coded", { "AGENTS.md": "Work.", "hooks.js": "" });
    await expect(start({ ...settings, agent }, { harness })).rejects.toThrow(
      "cannot take hooks.js",
    );
  });

  it.each([
    [`PAWL_RULES_FILE=/dev/null ${agent.command}`, "lacked the end of AGENTS.md."],
    ["no-such-agent", /called no model.*status 127.*no-such-agent/],
  ])("refuses %s after a trial", async (command, message) => {
    const { settings } = await project.model(() => ({ content: "OK" }));
    await expect(start({ ...settings, agent: { ...agent, command } })).rejects.toThrow(message);
  });
});
