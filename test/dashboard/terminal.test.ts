import { stripVTControlCharacters } from "node:util";
import { afterAll, afterEach, beforeAll, expect, it, vi } from "vitest";
import { renderLiveView } from "../../src/cli/live-view.js";
import { Terminal } from "../../src/cli/terminal.js";
import { CONTROLS, hostile, shown } from "../support/hostile.js";
import { inventHostileRun } from "../support/invented.js";
import { createProject } from "../support/project.js";

const project = createProject();
let episode;
beforeAll(async () => {
  episode = await inventHostileRun(project, "run");
});
afterEach(() => vi.unstubAllGlobals());
afterAll(() => project.dispose());

/** What is written to standard error, given whether that is a terminal. */
function written(isTTY, show) {
  const chunks = [];
  const stderr = { isTTY, columns: 120, rows: 40, write: (chunk) => chunks.push(chunk) };
  vi.stubGlobal("process", Object.create(process, { stderr: { value: stderr } }));
  show(new Terminal(false));
  return chunks;
}

it("prints the escapes in task names, model output and harness files as text", async () => {
  const printed = [
    [
      ["status", "run"],
      ["task", "file", "summary", "claim"],
    ],
    [["episode", episode], ["said"]],
    [["findings", "run"], ["observed"]],
  ];
  for (const [command, labels] of printed) {
    const { stdout } = await project.cli(command);
    for (const label of labels) expect(stdout).toContain(shown(label));
    expect(stdout).not.toMatch(CONTROLS);
  }
});

it("draws a few lines on a terminal, none too wide, with the run's escapes as text", async () => {
  const status = await project.pawl.status("run");
  const drawn = written(true, (terminal) =>
    terminal.progress("stage", "plain", (columns) => renderLiveView(status, columns)),
  ).join("");
  expect(stripVTControlCharacters(drawn)).toContain(`1.1 kept +1.0: ${shown("summary")}`);
  const lines = renderLiveView(status, 40).split("\n");
  expect(lines).toHaveLength(6);
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThan(40);
});

it("gives a pipe one plain line for each stage", () => {
  const chunks = written(false, (terminal) => {
    terminal.progress("training", "1 of 9");
    terminal.progress("training", "2 of 9");
    terminal.progress("testing", hostile("name"));
  });
  expect(chunks).toEqual(["1 of 9\n", `${shown("name")}\n`]);
});

it.each([
  [["report", "absent"], "`pawl list`"],
  [["report", "run", "--format", "pdf"], "Next: pawl report --help"],
  [["run"], "pawl init"],
])("names the next command after an error in %j", async (command, next) => {
  expect(await project.cli(command)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(next),
  });
});
