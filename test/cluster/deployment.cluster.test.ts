import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import getPort from "get-port";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Deployment } from "../../bench/cluster/deployment.js";
import { mapExecutions } from "../../bench/cluster/histories.js";
import { Pawl } from "../../src/client/index.js";
import { openStore } from "../../src/store/store.js";
import { eventually, evolvingConfig, latch } from "../support/evolving.js";
import { answerTasks, createProject, follow, SOLVE } from "../support/project.js";

const project = createProject();
const KEY = "sk-only-the-workers-and-the-client-have-this";
const MINUTE = 60_000;
let deployment;
let pawl;
let metricsPort;

beforeAll(async () => {
  deployment = await Deployment.start();
  const environment = { ...deployment.environment, DOCKER_HOST: project.environment.DOCKER_HOST };
  pawl = new Pawl({ home: project.home, environment: { ...environment, MODEL_KEY: KEY } });
  metricsPort = await getPort();
}, MINUTE);

afterAll(async () => {
  await pawl.close();
  await deployment.stop();
  await project.dispose();
}, MINUTE);

const sandboxesOf = ({ home }) => readdirSync(home).includes("sandboxes");
const evalConfig = (executor, settings) => ({
  tasks: project.writeTasks("few", answerTasks(2)),
  executor,
  sandbox: project.sandbox,
  ...settings,
});

it("runs an evolution on workers with one role each, which share no disk", async () => {
  const { config } = await evolvingConfig(project, { options: { apiKey: KEY } });
  const executor = { ...config.executor, apiKeyEnv: "MODEL_KEY" };
  const run = await pawl.run({ ...config, executor, qa: {} }, { id: "shared" });
  expect((await pawl.status("shared")).waitingFor.reason).toBe(
    "a worker for orchestration and episodes: run `pawl worker`",
  );

  const keys = { MODEL_KEY: KEY, PAWL_KEYS: "MODEL_KEY" };
  const metrics = { PAWL_METRICS_ADDRESS: `127.0.0.1:${metricsPort}` };
  const [orchestration, ...others] = await Promise.all([
    deployment.addWorker(["--roles", "orchestration"], metrics),
    deployment.addWorker(["--roles", "episodes", "--slots", "2"], keys),
    deployment.addWorker(["--roles", "episodes", "--slots", "2"], keys),
    deployment.addWorker(["--roles", "qa"], keys),
  ]);

  expect((await run.wait()).result).toMatchObject({ test: { difference: 1 }, qa: "cleared" });
  expect(sandboxesOf(orchestration)).toBe(false);
  expect(others.map(sandboxesOf)).toEqual([true, true, true]);
  expect(readdirSync(project.home)).not.toContain("pawl.db");
  const [{ count }] = await deployment.postgres.query(
    `select count(*)::int from runs where spec like '%${KEY}%'`,
  );
  expect(count).toBe(0);

  const views = await pawl.views();
  expect((await views.outline("shared")).episodes.length).toBeGreaterThan(20);
  expect((await pawl.findings("shared")).findings.length).toBeGreaterThan(0);
});

it("gives logs as JSON, metrics to Prometheus, and search attributes to Temporal", async () => {
  const [orchestration] = deployment.workers;
  const lines = readFileSync(orchestration.logPath, "utf8").trim().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ msg: "Worker ready", roles: ["orchestration"] }),
  );

  const page = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
  const metrics = page.replaceAll(/^.*latency.*\n/gm, "");
  expect(metrics).toMatch(/^pawl_run_episodes\{.*run="shared".*\} [1-9]/m);
  expect(metrics).toMatch(/^pawl_worker_memory_bytes/m);
  expect(metrics).toMatch(/^temporal_workflow_completed/m);

  const query = "PawlRun = 'shared' and PawlKind = 'evolution'";
  const types = await mapExecutions(deployment.temporal.target, ({ type }) => type, query);
  expect(new Set(types)).toEqual(new Set(["evolution"]));
});

it("holds a model's limit across workers and runs", async () => {
  let open = 0;
  let most = 0;
  const model = await project.model(async (request) => {
    most = Math.max(most, ++open);
    await sleep(300);
    open -= 1;
    return follow(request, [SOLVE]);
  });
  const config = evalConfig({ ...model.settings, maxConcurrent: 2 });
  const runs = [await pawl.eval(config, { repeats: 3 }), await pawl.eval(config, { repeats: 3 })];
  for (const run of runs) expect((await run.wait()).outcomes.pass).toBe(6);
  expect(most).toBe(2);
});

it("lets a late, small run share the slots with an early, large one", async () => {
  const { opened, open } = latch();
  const order = [];
  const modelOf = (name) =>
    project.model(async () => {
      await opened;
      order.push(name);
      return { calls: [{ name: "submit", args: {} }] };
    });
  const large = await pawl.eval(
    evalConfig((await modelOf("large")).settings, { concurrency: 40 }),
    { repeats: 20 },
  );
  const small = await pawl.eval(evalConfig((await modelOf("small")).settings), { repeats: 2 });
  await eventually(async () => {
    const pending = await mapExecutions(
      deployment.temporal.target,
      async ({ workflowId }, client) =>
        (await client.workflow.getHandle(workflowId).describe()).raw.pendingActivities.length,
      "WorkflowType = 'evaluation' and ExecutionStatus = 'Running'",
    );
    expect(pending.toSorted()).toEqual([4, 40]);
  });
  open();
  await Promise.all([large.wait(), small.wait()]);
  expect(order.lastIndexOf("small")).toBeLessThan(24);
});

it("does not hand a run a variable that the workers have not listed", async () => {
  const model = await project.model((request) => follow(request, [SOLVE]));
  const run = await pawl.eval(evalConfig({ ...model.settings, apiKeyEnv: "TEMPORAL_NAMESPACE" }));
  await eventually(async () =>
    expect((await pawl.status(run.id)).waitingFor?.reason).toMatch(/TEMPORAL_NAMESPACE.*PAWL_KEYS/),
  );
  expect(model.requests).toEqual([]);
  await pawl.cancel(run.id);
});

it("deletes a run, and keeps what the others name", async () => {
  await pawl.delete(["shared"]);
  const store = openStore(project.home, deployment.postgres.url);
  expect(await store.remover.sweep(Date.now() + 2 * 86_400_000)).toBeGreaterThan(0);
  const [{ id }] = await store.runs.list();
  const [{ hash }] = await store.runs.tasks(id);
  expect((await store.content.getTask(hash)).files.tests).toHaveLength(1);
  await store.close();
  await expect(pawl.status("shared")).rejects.toThrow("no run named");
});

it("refuses what needs one machine, a wrong password and a newer store, each by name", async () => {
  await expect(pawl.mineTasks(".", { to: "x" })).rejects.toThrow("Unset PAWL_DATABASE_URL");
  const { url } = deployment.postgres;
  const wrong = await project.cli(["list"], {
    PAWL_DATABASE_URL: url.replace("pawl:", "pawl:wrong"),
  });
  expect(wrong.stderr).toMatch(
    /PostgreSQL at 127.0.0.1:\d+\/postgres: password authentication failed/,
  );
  expect(wrong.stderr).not.toContain("wrong");

  await deployment.postgres.query("update store_format set format = format + 1");
  expect(await project.cli(["list"], { PAWL_DATABASE_URL: url })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("written by a newer Pawl"),
  });
});
