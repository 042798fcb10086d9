import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, it } from "vitest";
import { reportOnRun } from "../../src/report/compose.js";
import { asMarkdown } from "../../src/report/markdown.js";
import { writeReport } from "../../src/report/write.js";
import { standingOf } from "../../src/wording/candidate.js";
import { cheatsIn } from "../../src/wording/findings.js";
import { CONTROLS, shown } from "../support/hostile.js";
import { inventHostileRun } from "../support/invented.js";
import { createProject } from "../support/project.js";

const KEY = "a-key-of-no-known-shape";
const project = createProject();
let facts;
beforeAll(async () => {
  await inventHostileRun(project, "run", { notes: `Use ${KEY} in ${project.home}/data.\n` });
  facts = await (await project.pawl.views()).facts("run");
});
afterAll(() => project.dispose());

const markdownWith = (changes) =>
  asMarkdown(reportOnRun({ ...facts, status: { ...facts.status, ...changes } }));

it("replaces an earlier report, and no other file", async () => {
  project.write(".", { "AGENTS.md": "My rules.\n" });
  const codeOf = async (...args) =>
    (await project.cli(["report", "run", "--out", "AGENTS.md", ...args])).code;
  expect([await codeOf(), await codeOf("--force"), await codeOf()]).toEqual([2, 0, 0]);
});

it("writes one HTML file in the reader's order, with no markup, key or path from the run", async () => {
  const { json } = await project.cli(["report", "run", "--json"], { MY_API_KEY: KEY });
  const html = readFileSync(json.out, "utf8");
  expect([...html.matchAll(/<h2>([^<]+)/g)].slice(0, 5).map(([, title]) => title)).toEqual([
    json.headline,
    "What changed",
    "What it fixed and broke",
    "What it cost",
    "Open findings",
  ]);
  for (const label of ["task", "file", "claim"])
    expect(html).toContain(shown(label).replace("<", "&lt;").replace(">", "&gt;"));
  expect(html).not.toMatch(/<(img|script|link|a)\b|url\(|@import/);
  expect(html).not.toMatch(CONTROLS);
  expect(html).toContain("Use [key] in [path]/data.");
});

it("writes Markdown in which only a fenced diff holds the run's marks", async () => {
  const { text } = await writeReport(project.pawl, "run", "markdown");
  const [before, diff, after] = text.split("```");
  expect(diff).toContain(shown("file"));
  expect(after).toContain("task&#60;img");
  expect(before + after).not.toMatch(/<img|!\[/);
  expect(text).not.toMatch(CONTROLS);
});

it("says beside the verdict what QA left unchecked, and lists what it found", () => {
  const [opening] = markdownWith({}).split("####");
  expect(opening).toContain(
    "**The selected harness is unchecked: QA gave no verdict on it in time.**",
  );
  expect(markdownWith({})).toMatch(
    /#### Open findings.*\| cheat \| claim.* \| it reads the tests \|/s,
  );
  const result = { ...facts.status.result, qa: undefined };
  expect(markdownWith({ qa: undefined, result })).toContain("QA was switched off");
});

it("gives cheating as the reason for which a candidate was dropped", () => {
  const [, round] = facts.status.history;
  const reasons = round.candidates.map(
    (one) => standingOf(round, one, cheatsIn(facts.status)).reason,
  );
  expect(reasons.map((reason) => reason.includes("cheats"))).toEqual([false, true, false]);
});

it("sets a grader's agreement beside the score, and warns if it collapsed or was not measured", () => {
  const counts = { items: 8, families: 4, wrong: 6, missed: 6, falseAlarms: 0, abstained: 0 };
  const report = {
    ...counts,
    agreement: 0.25,
    interval: [0.1, 0.5],
    passRate: 1,
    reference: "locked",
  };
  const graded = (measured) =>
    markdownWith({
      grader: { version: 2, expression: "any(short, empty)", guardsOff: [], report: measured },
    });

  expect(graded(report)).toMatch(
    /\| Task score \| Agreement \|\n.*\n\|.*% .*\| 25.0% \(95% interval 10.0% to 50.0%\) \|/,
  );
  expect(graded(report)).toContain("```\nany(short, empty)\n```");
  expect(graded(report)).not.toContain("collapsed");
  const [collapsed] = graded({ ...report, collapsed: "it passes everything" }).split("####");
  expect(collapsed).toContain("**The grader has collapsed: it passes everything.");
  expect(graded(undefined).split("####")[0]).toContain("its agreement is not measured");
});
