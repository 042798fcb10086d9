import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { percent } from "../../src/wording/format.js";
import { button, link, openReport, shows, tab, useDashboard } from "../support/browser.js";
import { createProject } from "../support/project.js";

const project = createProject();
const viewer = useDashboard(project);
let demo;
beforeAll(async () => {
  const flags = ["--id", "demo", "--host", "ahe", "--rounds", "1", "--json"];
  const { code, json, stderr } = await project.cli(["demo", ...flags]);
  expect(code, stderr).toBe(0);
  demo = json;
}, 600_000);

const steps = (page) => page.getByRole("article");

it("opens the demo's run, with the scores that the command gave, and saves its report", async () => {
  const page = await viewer.open();
  await link(page, "demo").click();
  const { baseline, candidate } = demo.result.test;
  const scores = `from ${percent(baseline)} to ${percent(candidate)}`;
  await shows(page.getByRole("region", { name: "Verdict" }), scores);
  await shows(page, "Both models were simulated");
  expect(page.url()).toBe(`${viewer.served.origin}/runs/demo`);

  await openReport(page, join(project.root, "demo.html"));
  await shows(page, scores);
  await shows(page, "Both models were simulated");
});

it("goes from a failed task to its minimized trace, and replays and perturbs it", async () => {
  const views = await project.pawl.views();
  const { episodes } = await views.outline("demo");
  const failures = episodes.filter(({ outcome, minimized }) => outcome === "fail" && minimized);
  const traces = await Promise.all(failures.map(({ id }) => views.trace(id)));
  // A failure by omission has no step to show.
  const { task, attribution, steps: all } = traces.find((one) => one.attribution.steps.length > 0);

  const page = await viewer.open("/runs/demo");
  await tab(page, "Tasks").click();
  await page.getByLabel("With a failure").check();
  await link(page, `${task.id} with Initial`).click();
  await shows(page.getByRole("region", { name: "Cause" }), "reproduce the failure");
  expect(attribution.steps.length).toBeLessThan(all.length);

  await page.getByLabel("Minimized trace").check();
  await page.reload();
  await shows(page.getByRole("status"), `${attribution.steps.length} of ${all.length}`);
  await steps(page).first().waitFor();
  expect(await page.locator(".step-number").allTextContents()).toEqual(
    attribution.steps.map(String),
  );

  await button(page, "Replay").click();
  await shows(page.getByRole("dialog"), "Outcome: fail, as recorded.");
  await page.keyboard.press("Escape");
  await button(page, "Perturb").click();
  await page.locator("textarea").fill("echo $((6 * 7))-perturbed");
  await button(page, "Replay with this command").click();
  await shows(page.getByRole("dialog"), "42-perturbed");
  await page.keyboard.press("Escape");

  await page.locator(".siblings a").first().click();
  await shows(page, /They (part at step \d+|never part)/);
});

it("shows every view by keyboard alone, in either theme", async () => {
  const page = await viewer.open("/runs/demo");
  await shows(page, "Scores by round");
  const views = [
    ["3", "72 tasks"],
    ["4", `${demo.spent.episodes} episodes`],
    ["5", "Training tasks that fail in each way"],
    ["6", "Version 0"],
    ["7", /The hashes of all \d+ bundles hold/],
    ["2", "3 candidates"],
  ];
  for (const [key, text] of views) {
    await page.keyboard.press(key);
    await shows(page, text);
  }
  for (const key of ["j", "j", "Enter"]) await page.keyboard.press(key);
  await shows(page, /Candidate 1\.2.*Predictions.*Probes/s);
  await shows(page, demo.history[1].candidates[1].proposal.summary);
  await page.keyboard.press("u");
  await shows(page, "3 candidates");

  const background = () =>
    page.evaluate("getComputedStyle(document.documentElement).backgroundColor");
  const light = await background();
  await page.keyboard.press("t");
  await expect.poll(background).not.toBe(light);
});
