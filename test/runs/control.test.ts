import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { Pawl } from "../../src/client/index.js";
import { ACTIONS } from "../../src/dashboard/routes.js";
import { writeReport } from "../../src/report/write.js";
import { findService } from "../../src/service/control.js";
import { connectTo, STORE_FILE } from "../../src/store/sqlite.js";
import { packagePath } from "../../src/system/paths.js";
import {
  eventually,
  evolvingConfig,
  latch,
  obedient,
  repeatedCalls,
  untilStatus,
} from "../support/evolving.js";
import { startModelServer } from "../support/model-server.js";
import {
  answerTasks,
  bash,
  createProject,
  follow,
  SOLVE,
  taskOf,
  turnOf,
} from "../support/project.js";
import { pauseAndKill } from "./resuming.js";

const project = createProject();
const { pawl } = project;
afterAll(() => project.dispose());

const openSandboxes = () => {
  const folder = join(project.home, "sandboxes");
  return existsSync(folder) ? readdirSync(folder) : [];
};

/** An evaluation of four tasks at once, each held at its second model call. */
async function heldEvaluation(id, script = obedient, settings = {}) {
  const held = latch();
  const model = await project.model(async (request) => {
    if (turnOf(request) === 1) await held.opened;
    return script(request);
  });
  const tasks = project.writeTasks("four", answerTasks(4));
  const config = { tasks, executor: model.settings, sandbox: project.sandbox, ...settings };
  const run = await pawl.eval(config, { id });
  await eventually(() => expect(model.requests).toHaveLength(8));
  return { run, model, release: held.open };
}

it("pauses within one call for each episode, and resumes without buying a call twice", async () => {
  const script = (request) =>
    follow(request, [bash("mkdir deep; cd deep; export N=42"), bash("echo $N > ../answer")]);
  const { run, model, release } = await heldEvaluation("paused", script);
  expect(await pawl.pause("paused")).toMatchObject({ state: "paused", pause: { by: "user" } });
  release();
  await untilStatus(project, "paused", { spent: { modelCalls: 9 } });
  await eventually(() => expect(openSandboxes()).toEqual([]));

  await pawl.down();
  expect(await pawl.status("paused")).toMatchObject({ state: "paused" });
  await pawl.up();
  expect(model.requests).toHaveLength(8);

  await pawl.resume("paused");
  expect((await run.wait()).result.score).toBe(1);
  expect(model.requests).toHaveLength(12);
});

it("an episode goes on in the state that its model was told of, after a pause and after kill -9", () =>
  pauseAndKill(project, ["folder", "server", "commit", "shell", "flaky"]));

it("restarts an episode whose state cannot be had, and says so", async () => {
  const unreadable = bash("echo $RANDOM$RANDOM | tee secret; chmod 000 secret");
  const script = (request) => follow(request, [unreadable, bash("true"), SOLVE]);
  const { run, release } = await heldEvaluation("diverges", script);
  await pawl.pause("diverges");
  release();
  await untilStatus(project, "diverges", { spent: { modelCalls: 9 } });
  await eventually(() => expect(openSandboxes()).toEqual([]));
  await pawl.resume("diverges");

  const { episodes } = (await run.wait()).result;
  expect(episodes.map(({ outcome, restarts }) => [outcome, restarts])).toEqual(
    Array(4).fill(["pass", 1]),
  );
  expect((await pawl.episode(episodes[0].id)).transcript).toContain(
    "command 1 had to be run again, and printed something else",
  );
});

it("cancels a run, counts the calls that it cut off, and leaves no sandbox", async () => {
  const { model, release } = await heldEvaluation("cancelled");
  expect(await pawl.cancel("cancelled")).toMatchObject({ state: "cancelled" });
  expect(openSandboxes()).toEqual([]);
  release();
  await expect(pawl.resume("cancelled")).rejects.toThrow("has ended (cancelled)");
  expect(model.requests).toHaveLength(8);
  expect((await pawl.status("cancelled")).spent.modelCalls).toBe(8 + model.accessChecks);
});

it("waits through an outage, says what for, and scores as if there had been none", async () => {
  const script = (request) => follow(request, [bash("true"), SOLVE]);
  const { run, model } = await heldEvaluation("outage", script);
  await model.close();
  const { waitingFor } = await untilStatus(project, "outage", { state: "waiting" });
  expect(waitingFor.reason).toContain(`the executor's model`);
  expect(waitingFor.reason).toContain(String(model.port));

  const back = await startModelServer(script, { port: model.port });
  expect((await run.wait()).result).toMatchObject({ score: 1, errors: 0 });
  expect(back.requests).toHaveLength(8);
  await back.close();
});

it("pauses when a key stops working, and takes a new one on resume", async () => {
  const options = { apiKey: "first" };
  const model = await project.model((request) => {
    options.apiKey = "second";
    return follow(request, [SOLVE]);
  }, options);
  const executor = { ...model.settings, apiKeyEnv: "ROTATED_KEY" };
  project.writeConfig({ tasks: project.writeTasks("four", answerTasks(4)), executor });

  const started = await project.cli(["eval", "--id", "rotated", "--json"], {
    ROTATED_KEY: "first",
  });
  expect(started).toMatchObject({
    code: 1,
    json: { state: "paused", pause: { by: "configuration" } },
  });

  await pawl.down();
  await project.cli(["resume", "rotated"]);
  const { waitingFor } = await untilStatus(project, "rotated", { state: "waiting" });
  expect(waitingFor.reason).toContain("ROTATED_KEY");

  await project.cli(["up"], { ROTATED_KEY: "second" });
  const { episodes } = (await pawl.wait("rotated")).result;
  expect(episodes.map(({ outcome, reason }) => reason ?? outcome)).toEqual(Array(4).fill("pass"));
});

it("keeps the newest key when the page resumes, and keeps keys out of a report made without them", async () => {
  const [first, second, other] = ["the-first-of-the-keys", "the-second-of-the-keys", "an0ther-0ne"];
  const options = { apiKey: first };
  const model = await project.model((request) => {
    options.apiKey = second;
    return follow(request, [SOLVE]);
  }, options);
  const executor = { ...model.settings, apiKeyEnv: "ROTATED" };
  project.writeConfig({ tasks: project.writeTasks("one", answerTasks(1)), executor });
  project.write("plain", { "AGENTS.md": "Be brief.\n" });
  project.write("leaky", { "AGENTS.md": `Use ?key=${first}&and=${other}.\n` });
  const stale = { ROTATED: first, OTHER_TOKEN: other };
  await project.cli(["compare", "plain", "leaky", "--id", "paged", "--repeats", "1"], stale);
  await (await findService(project.home)).provideVariables("paged", { ROTATED: second });

  const page = new Pawl({ home: project.home, environment: { ...project.environment, ...stale } });
  await ACTIONS.resume.answer(page, { run: "paged" }).finally(() => page.close());
  expect((await pawl.wait("paged")).state).toBe("completed");
  expect((await writeReport(pawl, "paged", "markdown")).text).toContain("?key=[key]&and=[key].");
});

it("pauses at a budget with the final test set aside, and goes on when it is raised", async () => {
  const { config, executor } = await evolvingConfig(project);
  project.writeConfig({ ...config, budget: { episodes: 20 } });
  const paused = await project.cli(["run", "--id", "budgeted", "--json"]);
  expect(paused).toMatchObject({ code: 3, json: { state: "paused", spent: { episodes: 8 } } });
  expect(await project.cli(["resume", "budgeted"])).toMatchObject({ code: 2 });
  await expect(pawl.resume("budgeted", { budget: { episodes: 5 } })).rejects.toThrow(
    "the new total",
  );
  const starved = { budget: { episodes: 10 }, finish: true };
  await expect(pawl.resume("budgeted", starved)).rejects.toThrow("Add --episodes 20");

  await project.cli(["resume", "budgeted", "--episodes", "1000", "--rounds", "2"]);
  const done = await project.cli(["wait", "budgeted", "--json"]);
  expect(done).toMatchObject({
    code: 0,
    json: { round: 2, result: { test: { verdict: "better" } } },
  });
  expect(repeatedCalls(executor)).toBe(0);
});

it("can spend what was set aside on testing the best harness so far", async () => {
  const { config } = await evolvingConfig(project);
  const run = await pawl.run({ ...config, rounds: 3, budget: { episodes: 45 } });
  expect(await run.wait()).toMatchObject({ state: "paused", round: 2 });

  await pawl.resume(run.id, { finish: true });
  const { result, spent } = await run.wait();
  expect(result).toMatchObject({
    selectedRound: 1,
    stopReason: expect.stringContaining("after 1 of 3"),
  });
  expect(spent.episodes).toBe(45);
});

it("pauses at a budget of tokens, which needs no price", async () => {
  const { config } = await evolvingConfig(project);
  const status = await (await pawl.eval({ ...config, budget: { tokens: 1000 } })).wait();
  expect(status).toMatchObject({ state: "paused", pause: { by: "budget" }, spent: { usd: null } });
  expect(status.spent.modelCalls).toBeLessThan(15);
  expect(await pawl.cancel(status.id)).toMatchObject({ state: "cancelled" });
});

const looping = () => ({ calls: [bash("true")] });

it("spends at most $1.05 of a budget of $1", async () => {
  const model = await project.model(looping);
  const executor = { ...model.settings, price: { input: 200, output: 200 } };
  const tasks = project.writeTasks("eight", answerTasks(8));
  const run = await pawl.eval({ tasks, executor, sandbox: project.sandbox, budget: { usd: 1 } });
  expect(await run.wait()).toMatchObject({ state: "paused", pause: { unit: "usd" } });
  await eventually(() => expect(openSandboxes()).toEqual([]));
  const { spent } = await pawl.cancel(run.id);
  expect(spent.modelCalls).toBe(model.requests.length + 1);
  expect(spent.usd).toBeGreaterThan(0.9);
  expect(spent.usd).toBeLessThanOrEqual(1.05);
});

it("gives a run with no budget one, and ends an episode at its tokens", async () => {
  const model = await project.model((request) =>
    turnOf(request) === 0 ? { calls: [SOLVE] } : looping(),
  );
  const executor = { ...model.settings, maxEpisodeTokens: 1000, price: { input: 3, output: 15 } };
  project.writeConfig({ tasks: project.writeTasks("one", answerTasks(1)), executor });
  const { json, stderr } = await project.cli(["eval", "--json"]);
  expect(stderr).toMatch(/executor tokens \(\$\d.*No budget is set.*10,000,000 tokens/s);
  expect(json).toMatchObject({ budget: { tokens: 10_000_000 }, score: 1 });
  expect((await pawl.episode(json.episodes[0].id)).work.ending).toBe("token-limit");
  expect(json.spent.tokens).toBeLessThan(1500);
});

it("counts a request that always gets 504, gives it up, and has no score", async () => {
  const model = await project.model(({ tools }) =>
    tools.length > 0 ? { status: 504, body: "Gateway Timeout" } : { content: "Yes." },
  );
  const tasks = project.writeTasks("one", answerTasks(1));
  project.writeConfig({ tasks, executor: model.settings });
  const { stdout } = await project.cli(["eval", "--id", "timed-out"]);
  expect(stdout).toContain("No score: every episode ended in an error.");
  const { result, spent } = await pawl.status("timed-out");
  expect(result).toMatchObject({ score: null, errors: 1 });
  expect([model.requests.length, spent.modelCalls]).toEqual([6, 7]);
});

it("fails --fail-if when errors may hide harm, and refuses it with too few tasks", async () => {
  const model = await project.model((request) =>
    request.messages[0].content === "New" && taskOf(request) >= "Solve task-11."
      ? { status: 400, body: { error: "refused" } }
      : follow(request, [SOLVE]),
  );
  for (const text of ["Old", "New"]) project.write(text, { "AGENTS.md": text });
  const gate = (count) => {
    const tasks = project.writeTasks(`gated-${count}`, answerTasks(count));
    project.writeConfig({ tasks, executor: model.settings });
    return project.cli(["compare", "Old", "New", "--repeats", "1", "--fail-if", "worse"]);
  };
  expect(await gate(5)).toMatchObject({ code: 2, stderr: expect.stringContaining("never reach") });
  expect(model.requests.length + model.accessChecks).toBe(0);
  expect(await gate(8)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("0 of the baseline's and 7 of the candidate's"),
  });
});

it("says so when the server names another model in mid-run", async () => {
  const names = ["first", "second"];
  const model = await project.model(() => ({
    status: 200,
    body: {
      model: names.shift(),
      choices: [{ message: { role: "assistant", content: "No." }, finish_reason: "stop" }],
    },
  }));
  const tasks = project.writeTasks("one", answerTasks(1));
  const run = await pawl.eval({ tasks, executor: model.settings, sandbox: project.sandbox });
  expect((await run.wait()).cautions).toEqual([expect.stringContaining("first, then second")]);
});

it("stops an agent program at its episode's tokens", async () => {
  const model = await project.model((request) =>
    taskOf(request).startsWith("Solve") ? looping() : { content: "OK" },
  );
  const agent = {
    command: 'python3 "$PAWL_PROGRAM/agent.py"',
    path: packagePath("test/outside/command-agent"),
  };
  const executor = { ...model.settings, agent, maxEpisodeTokens: 500 };
  const tasks = project.writeTasks("one", answerTasks(1));
  const { result } = await (await pawl.eval({ tasks, executor, sandbox: project.sandbox })).wait();
  expect((await pawl.episode(result.episodes[0].id)).work.ending).toBe("token-limit");
  expect(result.errors).toBe(0);
  expect(model.requests.length).toBeLessThan(10);
});

it("fails a run whose step can never succeed", async () => {
  const { run, release } = await heldEvaluation("doomed");
  const sqlite = connectTo(join(project.home, STORE_FILE));
  sqlite.exec(`create trigger doom before update of grade on episodes when new.run = 'doomed'
    begin select raise(abort, 'no grade is taken'); end`);
  sqlite.close();
  release();
  expect(await run.wait()).toMatchObject({
    state: "failed",
    error: expect.stringMatching(/runEpisode failed 10 times.*no grade is taken/),
  });
});
