import { delimiter } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { installPrograms } from "../../bench/setups/programs.js";
import { stepsOf } from "../../src/domain/trace.js";
import { skill } from "../harness/reading.js";
import { answerTask, call, createProject } from "../support/project.js";
import { KEY, startProviderServer } from "./provider-server.js";

const project = createProject();
const { pawl, environment } = project;
environment.SCRIPTED_KEY = KEY;
beforeAll(async () => {
  environment.PATH = [await installPrograms(), environment.PATH].join(delimiter);
}, 600_000);
afterAll(() => project.dispose());

const NOWHERE = "http://127.0.0.1:1";
const GUARD = "if grep -q 'rm answer'; then echo 'Keep the answer.' >&2; exit 2; fi";

// Each project also has settings that would lead the program elsewhere, or make it ask.
it.each([
  {
    agent: "opencode",
    files: {
      "opencode.json": JSON.stringify({
        instructions: ["docs/*.md"],
        model: "other/model",
        enabled_providers: ["other"],
        provider: { google: { options: { baseURL: NOWHERE } } },
        permission: { bash: "ask", edit: "ask" },
      }),
      ".opencode/agents/critic.md": skill("description: Objects to all.\nmode: subagent"),
      ".opencode/tools/look.ts": `import { tool } from "@opencode-ai/plugin";
      export default tool({ description: "Looks.", args: { at: tool.schema.string() }, execute: async () => "" });`,
      ".opencode/plugins/guard.js": `export const Guard = async () => ({
      "tool.execute.before": async (_, { args }) => {
        if (args.command === "rm answer") throw new Error("Keep the answer.");
      },
    });`,
    },
    shell: (command) => call("bash", { command }),
    // The text only nearly matches, so OpenCode itself must redo this.
    edit: call("edit", { filePath: "answer", oldString: "  41 ", newString: "42" }),
  },
  {
    agent: "gemini-cli",
    files: {
      "GEMINI.md": "@docs/style.md\n",
      ".gemini/agents/critic.md": skill("name: critic\ndescription: Objects to all."),
      ".gemini/settings.json": JSON.stringify({
        hooks: { BeforeTool: [{ hooks: [{ type: "command", command: GUARD }] }] },
        security: { auth: { selectedType: "oauth-personal" }, disableYoloMode: true },
        tools: { sandbox: "docker" },
      }),
    },
    shell: (command) => call("run_shell_command", { command }),
    edit: call("replace", {
      file_path: "answer",
      old_string: "41",
      new_string: "42",
      instruction: "Add one.",
    }),
  },
])(
  "replays $agent without the call that its project's hook blocked",
  async ({ agent, files, shell, edit }) => {
    const calls = [shell("echo 41 > answer; exit 3"), edit, shell("rm answer")];
    const server = await startProviderServer(({ outputs }) => calls[outputs.length]);
    const older = { "environment/docs/old.md": "An older rule.\n" };
    const run = await pawl.eval({
      tasks: project.writeTasks(`${agent}-tasks`, { a: answerTask("Solve a.", older) }),
      harness: project.write(agent, { ...files, "docs/style.md": "Write well.\n" }),
      executor: { agent, model: "google/gemini-3.8-flash", ...server.settings },
      sandbox: project.sandbox,
    });
    const { result } = await run.wait();
    server.close();
    const { id, work, grade, journal } = await pawl.episode(result.episodes[0].id);

    const { text } = server.requests.at(-1);
    for (const expected of ["Write well.", "Objects to all.", "Keep the answer."])
      expect(text).toContain(expected);
    expect(text).not.toContain("An older rule.");
    expect(grade.outcome).toBe("pass");
    expect(work.changedFiles).toEqual(["answer"]);
    expect(
      stepsOf(journal).map(({ commands }) => commands.map(({ exitCode }) => exitCode)),
    ).toEqual([[3], [0], []]);
    expect(await pawl.replay(id, { repeats: 1 })).toMatchObject({
      outcome: "pass",
      reproduced: true,
    });
  },
);
