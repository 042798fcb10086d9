import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll, expect, it } from "vitest";
import { evolvingConfig, untilStatus } from "../support/evolving.js";
import { answerTasks, CLI, createProject } from "../support/project.js";

const project = createProject();
const { pawl } = project;
afterAll(() => project.dispose());

async function connect() {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, "mcp"],
      env: project.environment,
    }),
  );
  const ask = async (name, args) =>
    (await client.callTool({ name, arguments: { run: "seat", ...args } })).content[0].text;
  return { client, ask };
}

it("lets an MCP client be the optimizer, through a restart and under the same seals and budgets", async () => {
  const { config } = await evolvingConfig(project);
  const tasks = Object.fromEntries(
    Object.entries({ train: 2, validation: 1, test: 1 }).map(([split, count]) => [
      split,
      project.writeTasks(split, answerTasks(count, split)),
    ]),
  );
  const settings = {
    ...config,
    tasks,
    optimizer: { model: "mcp", editable: ["notes.md"] },
    probeBudget: 2,
    attribution: false,
  };
  const run = await pawl.run(settings, { id: "seat" });
  await untilStatus(project, "seat", {
    waitingFor: { reason: expect.stringContaining("pawl mcp") },
  });

  const first = await connect();
  expect(JSON.parse(await first.ask("runs"))).toMatchObject([{ id: "seat", takesProposals: true }]);
  expect(await first.ask("assignment")).toMatch(
    /candidate 1\..*\nFailing training tasks: train-10, train-11/,
  );
  const [listing, episode] = await Promise.all([
    first.ask("list_files"),
    first.ask("read_file", { path: "evidence/episodes/train-10.md" }),
  ]);
  expect(listing).not.toMatch(/validation|test-/);
  expect(episode).toContain("$ cat README");
  expect(await first.ask("write_file", { path: "AGENTS.md", content: "" })).toContain(
    "may not change",
  );
  await first.ask("write_file", { path: "notes.md", content: "Write 42." });
  await first.client.close();
  await pawl.down();

  const { client, ask } = await connect();
  expect(await ask("assignment")).toContain("candidate 1.");
  expect(await ask("verify", { tasks: ["validation-10"] })).toContain("Error: not training tasks");
  expect(await ask("verify", { tasks: ["train-10"] })).toContain("train-10: fixed");
  expect(await ask("result")).toContain("train-10: fixed");
  expect(await ask("verify", { tasks: ["train-10", "train-11"] })).toBe(
    "Error: only 1 units left.",
  );
  expect(await ask("propose", { summary: "Say what to write.", expectedFixes: ["train-10"] })).toBe(
    "Proposed.",
  );
  expect(await ask("assignment")).toContain("candidate 2.");
  expect(await ask("skip")).toBe("Candidate 2 has ended.");

  const { result, ledger } = await run.wait();
  expect(result).toMatchObject({
    diff: expect.stringContaining("+Write 42."),
    test: { difference: 1 },
  });
  expect(ledger.map(({ role }) => role)).toEqual(["executor"]);
  expect(await ask("read_file", { path: "notes.md" })).toMatch(
    /No such candidate is open.*"completed"/,
  );
  await client.close();
});
