import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { button, link, openReport, shows, tab, useDashboard } from "../support/browser.js";
import { buildingSetup, implement, iterationOf, plannedFeature } from "../support/building.js";
import { eventually, latch, obedient, repeatedCalls, untilStatus } from "../support/evolving.js";
import { CONTROLS, hostile, shown } from "../support/hostile.js";
import {
  answerTask,
  answerTasks,
  bash,
  call,
  createProject,
  follow,
  SOLVE,
} from "../support/project.js";
import { selfUpdatingConfig, write } from "../support/self-updating.js";

const project = createProject();
const { pawl } = project;
const viewer = useDashboard(project);

describe("a live run whose tasks, models and harness are hostile", () => {
  const held = latch();
  let executor;

  it("pauses and resumes from the list, and from no other page", async () => {
    const made = await selfUpdatingConfig(
      project,
      { 1: [write("notes.md", hostile("version"))] },
      {
        executor: (request) =>
          held.opened.then(() => ({ ...obedient(request), content: hostile("said") })),
        candidate: (request) =>
          follow(request, [
            write("notes.md", `Write 42. ${hostile("file")}\n`),
            call("propose", { summary: hostile("summary") }),
          ]),
      },
    );
    executor = made.executor;
    const named = [1, 2, 3, 4].map((n) => [`${n}${hostile("task")}`, answerTask(hostile("asked"))]);
    const tasks = project.writeTasks("hostile", Object.fromEntries(named));
    const page = await viewer.open();
    await shows(page, "No runs yet");
    await pawl.run(
      { ...made.config, tasks, concurrency: 1, selfUpdate: { approval: true } },
      { id: "live" },
    );
    const row = page.getByRole("listitem", { name: "live" });
    await shows(row, "running");
    await eventually(() => expect(executor.requests.length).toBeGreaterThan(0));

    const { origin, token } = viewer.served;
    const stranger = await viewer.blank();
    await stranger.goto(`${origin}/runs/live`);
    await shows(stranger, "This needs the dashboard's token");
    // The model's server is another origin, and here it even knows the token.
    await stranger.goto(executor.baseUrl);
    const attempts = await stranger.evaluate(
      async ([url, authorization]) => {
        const post = (options) =>
          fetch(url, { method: "POST", body: '{"run":"live"}', ...options });
        const all = [post({ headers: { authorization } }), post({ mode: "no-cors" })];
        return (await Promise.allSettled(all)).map(({ value }) => value?.ok ?? false);
      },
      [`${origin}/api/pause`, `Bearer ${token}`],
    );
    expect(attempts).toEqual([false, false]);
    expect((await pawl.status("live")).state).toBe("running");

    await button(row, "Pause").click();
    await shows(row, "the user paused it");
    const before = (await pawl.status("live")).spent.modelCalls;
    held.open();
    await untilStatus(project, "live", { spent: { modelCalls: before + 1 } });
    await page.reload();
    await shows(row, "paused");
    expect(executor.requests).toHaveLength(1);
    await button(row, "Resume").click();
    await shows(row, "Waiting for you to review");
    expect(repeatedCalls(executor)).toBe(0);
  });

  it("goes on once the optimizer's version is approved, and shows its end without a reload", async () => {
    const page = await viewer.open("/runs/live");
    await link(page, "review the optimizer's version 1").click();
    await shows(page, shown("version"));
    await button(page, "Approve").click();
    await tab(page, "Overview").click();
    await shows(page.getByRole("region", { name: "Verdict" }), "from 0.0% to 100.0%");
  });

  it("shows markup and escapes as text, in the page and in the report", async () => {
    const page = await viewer.open("/runs/live");
    const showsAsText = async (...labels) => {
      for (const label of labels) await shows(page, shown(label));
      expect(await page.locator("img").count()).toBe(0);
      expect(await page.locator("html").textContent()).not.toMatch(CONTROLS);
    };
    await showsAsText("task", "summary", "file");
    await link(page, "1.1").click();
    await showsAsText("summary", "file");
    await tab(page, "Tasks").click();
    await showsAsText("task");
    await tab(page, "Episodes").click();
    await link(page, "train/1").click();
    await showsAsText("task", "asked", "said");
    await link(page, "live").click();
    await openReport(page, join(project.root, "live.html"));
    await showsAsText("task", "summary", "file");
  });
});

/** From a run's overview to the bundle that reopened its finding. */
async function openReopening(run, claim) {
  const page = await viewer.open(`/runs/${run}`);
  await link(page.getByRole("row", { name: "reopened" }), claim).click();
  const history = page.getByRole("list", { name: "History" });
  await shows(history, /^open.*closed.*reopened/s);
  await button(history.getByRole("listitem").last(), "See why").click();
  await page.reload();
  const bundle = page.getByRole("list", { name: "Evidence" }).locator("[aria-current=true]");
  await shows(bundle, /contradicts.*Now reopened/s);
  return { page, bundle };
}

it("follows a reopened finding to the episode that is its evidence, and cancels the watch", async () => {
  let isUpdated = false;
  const model = await project.model((request) =>
    follow(request, [isUpdated ? bash("echo 41 > answer") : SOLVE]),
  );
  const tasks = project.writeTasks("watched", answerTasks(1));
  const config = { tasks, executor: model.settings, sandbox: project.sandbox };
  await pawl.watch(config, { id: "watch", everyMinutes: 0.05 });
  await untilStatus(project, "watch", { qa: { closed: 1 } });
  isUpdated = true;
  await untilStatus(project, "watch", { qa: { unsettled: [{ status: "reopened" }] } });

  const { page, bundle } = await openReopening("watch", "It solves task-10");
  await button(page, "Cancel").click();
  await button(page, "Cancel the run").click();
  await shows(page.getByRole("heading", { level: 1 }), "cancelled");
  await link(bundle, "Open episode").click();
  await shows(page, /task-10\s+fail.*\$ echo 41 > answer/s);
  const [{ evidence, history }] = (await pawl.findings("watch")).findings;
  const { records } = evidence.find(({ hash }) => hash === history.at(-1).evidence);
  expect(page.url()).toBe(`${viewer.served.origin}/episodes/${records[0].episode}`);
});

it("follows a build's reopened finding to the step that broke it", async () => {
  const breaking = implement(1, "0");
  const executor = (request) =>
    follow(request, [
      bash(iterationOf(request) === 2 ? breaking : implement(plannedFeature(request))),
    ]);
  const { start } = await buildingSetup(project, "app", 2, { executor });
  await (await start({ iterations: 2 })).wait();

  const { page, bundle } = await openReopening("app", "times/1 multiplies by 1");
  await link(bundle, "commit").click();
  await shows(page, /Iteration 2\s+made commit/);
  await link(page, "The executor's episode").click();
  await shows(page.getByRole("article", { name: "Step 1" }), breaking);
});
