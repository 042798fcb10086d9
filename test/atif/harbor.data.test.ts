import { expect, it } from "vitest";
import { toAtif } from "../../src/atif/export.js";
import { readAtif } from "../../src/atif/import.js";
import { dataPath } from "../support/data.js";
import { commandsOf, episode, only, RICH_JOURNAL } from "./fixtures.js";
import { validateWithHarbor } from "./harbor.js";

const VALID = { ok: true, output: expect.stringContaining("Trajectory is valid") };

it.each([
  {
    file: "harbor_openhands.json",
    steps: ["str_replace_editor", "finish"],
    commands: ["mkdir -p -- '/app' && printf %s 'Hello, world!' >| '/app/hello.txt'"],
  },
  {
    file: "harbor_terminus2_invalid_json.json",
    steps: ["bash", "mark_task_complete", "mark_task_complete"],
    commands: ["printf 'Hello, world!\\n' > hello.txt"],
  },
  {
    file: "harbor_terminus2_timeout.json",
    steps: ["bash", "bash", "bash"],
    commands: ["echo 'Hello, world!'", "sleep 5", "sleep 5"],
  },
])("imports $file, and exports it again", async ({ file, steps, commands }) => {
  const imported = await readAtif(dataPath(`atif/${file}`));
  expect(imported.instruction).toMatch(/^Create a file called hello\.txt .*content\.\n?$/);
  expect(only("tool", imported.journal).map(({ name }) => name)).toEqual(steps);
  expect(commandsOf(imported)).toEqual(commands);
  expect(imported.unreplayable).toEqual([]);
  expect(await validateWithHarbor(toAtif(episode(imported.journal)))).toEqual(VALID);
});

it.each([
  ["a rich journal", RICH_JOURNAL],
  ["an empty journal", []],
  ["steps without a model", only("tool", RICH_JOURNAL)],
])("Harbor accepts the export of %s", async (_, journal) => {
  expect(await validateWithHarbor(toAtif(episode(journal)))).toEqual(VALID);
});

it("Harbor rejects an unknown key, and a missing step", async () => {
  const good = toAtif(episode(RICH_JOURNAL));
  expect(await validateWithHarbor({ ...good, reward: 1 })).toEqual({
    ok: false,
    output: expect.stringContaining("reward"),
  });
  expect(await validateWithHarbor({ ...good, steps: good.steps.slice(1) })).toEqual({
    ok: false,
    output: expect.stringContaining("step_id"),
  });
});
