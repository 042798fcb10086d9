import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { loadConfig } from "../../src/client/config.js";
import { InputError } from "../../src/domain/errors.js";
import { createProject } from "../support/project.js";

const project = createProject();
afterAll(() => project.dispose());

const load = (text) => loadConfig(join(project.write("conf", { "pawl.yaml": text }), "pawl.yaml"));
const MODEL = "executor:\n  model: anthropic/some-model\n";

it("resolves paths from the file's folder, and reads CRLF and a byte-order mark alike", async () => {
  const text = `tasks: ./tasks\n\n${MODEL}sandbox: docker\n`;
  const config = await load(text);
  expect(config).toMatchObject({
    tasks: join(project.root, "conf/tasks"),
    rounds: 6,
    sandbox: { kind: "docker" },
  });
  expect(await load(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(config);
});

it.each([
  [
    `tasks: t\n${MODEL}  max_turns: 3\n`,
    ':4: unknown setting "executor.max_turns". Did you mean "maxTurns"?',
  ],
  ["tasks: t\nRounds: 3\n", ':2: unknown setting "Rounds". Did you mean "rounds"?'],
  [
    "tasks: t\nsandbox:\n  memory: 5\n",
    ':3: unknown setting "sandbox.memory". Did you mean "memoryMb"?',
  ],
  ["tasks: { train: a, valdation: b, test: c }\n", 'Did you mean "validation"?'],
  ["tasks: t\nrounds: six\n", ":2: rounds: "],
  ["tasks: t\nrounds: 1\nrounds: 2\n", ":3: Map keys must be unique"],
  ["rounds: 1\n", "tasks is missing"],
  [
    "tasks: t\nqa: { modle: anthropic/x }\n",
    ':2: unknown setting "qa.modle". Did you mean "model"',
  ],
  ["tasks: t\nselfUpdate: { parts: [promt] }\n", ":2: selfUpdate.parts.0"],
  ["tasks: t\nprotocol: paper\nsearchEpisodes: 9\n", ":3: searchEpisodes has no effect"],
  ["tasks: t\nhost: aeh\n", ":2: host: "],
  [
    `tasks: t\n${MODEL}  agent: aider\n`,
    ":4: executor.agent: expected builtin, claude-code, codex",
  ],
  ["tasks: t\nexecutor: { model: openai-compatible/x }\n", ":2: executor.baseUrl is needed"],
  ["tasks: t\nexecutor: { model: gpt }\n", "expected PROVIDER/NAME"],
])("names the place and the cause in %j", async (text, message) => {
  await expect(load(text)).rejects.toThrow(message);
});

it("never repeats a key that was pasted in place of a variable's name", async () => {
  const error = await load(`tasks: t\n${MODEL}  apiKeyEnv: sk-secret-123\n`).catch(
    (caught) => caught,
  );
  expect(error.message).toContain("not its value");
  expect(error.message).not.toContain("sk-secret");
});

it("gives a configuration or an input error for any document", async () => {
  const key = fc.constantFrom(
    "tasks",
    "executor",
    "sandbox",
    "budget",
    "model",
    "agent",
    "split",
    "__proto__",
    "x",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.dictionary(key, tie("value"), { maxKeys: 3 }),
    ),
  }));
  await fc.assert(
    fc.asyncProperty(fc.oneof(value.map(JSON.stringify), fc.string()), async (text) => {
      const result = await load(text).catch((error) => error);
      expect(result instanceof InputError || "tasks" in result).toBe(true);
    }),
    { seed: 1, numRuns: 200 },
  );
});
