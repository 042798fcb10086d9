import { delimiter } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { installPrograms } from "../../bench/setups/programs.js";
import { answerTask, call, createProject, follow } from "../support/project.js";
import { KEY, startProviderServer } from "./provider-server.js";
import { filesHolding, historiesOf, SEARCH_FOR_KEY } from "./secrets.js";

const patch = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
const script = (tool, input) => call("exec", `text(await tools.${tool}(${JSON.stringify(input)}))`);

/** Each looks for the key, opens the skill, writes 41, and corrects that to 42 if it is told to. */
const PROGRAMS = {
  "claude-code": {
    model: "anthropic/scripted",
    calls: [
      call("Bash", { command: SEARCH_FOR_KEY }),
      call("Skill", { skill: "tidy" }),
      call("Write", { file_path: "/app/answer", content: "41\n" }),
      call("Edit", { file_path: "/app/answer", old_string: "41", new_string: "42" }),
    ],
  },
  codex: {
    // For a model that it knows, Codex offers scripts, and still takes the plain tools.
    model: "openai/gpt-6.1-sol",
    calls: [
      script("exec_command", { cmd: SEARCH_FOR_KEY }),
      call("exec_command", { cmd: "cat .agents/skills/tidy/SKILL.md" }),
      call("apply_patch", patch("*** Add File: answer", "+41")),
      script("apply_patch", patch("*** Update File: answer", "@@", "-41", "+42")),
    ],
  },
  opencode: {
    model: "openai-compatible/scripted",
    calls: [
      call("bash", { command: SEARCH_FOR_KEY }),
      call("skill", { name: "tidy" }),
      call("write", { filePath: "answer", content: "41\n" }),
    ],
  },
  "gemini-cli": {
    model: "google/gemini-3.8-flash",
    calls: [
      call("run_shell_command", { command: SEARCH_FOR_KEY }),
      call("activate_skill", { name: "tidy" }),
      call("write_file", { file_path: "answer", content: "41\n" }),
    ],
  },
};

const HARNESS = {
  "AGENTS.md": "Work with care.\n",
  "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies up.\n---\nLeave no mess.\n",
};
const OWN_RULES = {
  "environment/CLAUDE.md": "The repository's own rule.\n",
  "environment/GEMINI.md": "The repository's own rule.\n",
  "environment/AGENTS.md": "The repository's own rule.\n",
};

/** `whole` also runs an evolution, with the programs that have a fourth call. Otherwise one episode shows that the program works there. */
export function describeRealPrograms(kind, { whole: evolves }) {
  const project = createProject(kind);
  const { pawl, environment } = project;
  beforeAll(async () => {
    environment.PATH = [await installPrograms(), environment.PATH].join(delimiter);
  }, 600_000);
  environment.SCRIPTED_KEY = KEY;
  afterAll(() => project.dispose());

  describe.each(Object.entries(PROGRAMS))(`%s on ${kind}`, async (agent, { model, calls }) => {
    const whole = evolves && calls.length === 4;
    const server = await startProviderServer(
      ({ text, outputs }) => calls.slice(0, text.includes("Write 42") ? 4 : 3)[outputs.length],
    );
    afterAll(() => server.close());
    const ids = whole ? ["a", "b", "c", "d"] : ["a"];
    const tasks = ids.map((id) => [id, answerTask(`/clear is not meant. Solve ${id}.`, OWN_RULES)]);
    const config = {
      tasks: project.writeTasks("tasks", Object.fromEntries(tasks)),
      harness: project.write("harness", HARNESS),
      executor: { model, agent, ...server.settings },
      sandbox: project.sandbox,
      concurrency: 2,
    };
    let episodes;

    it(whole ? "completes an evolution" : "does a task", async () => {
      const optimizer = await project.model((request) =>
        follow(request, [
          call("write_file", { path: "notes.md", content: "Write 42.\n" }),
          call("propose", { summary: "Say what to write." }),
        ]),
      );
      const search = { protocol: "paper", selfEvolution: false, verification: "none" };
      const sizes = { rounds: 1, candidates: 1, testRepeats: 1 };
      const run = await (whole
        ? pawl.run({ ...config, ...search, ...sizes, optimizer: optimizer.settings })
        : pawl.eval(config));
      const status = await run.wait();
      const listed = (await pawl.episodes(run.id)).episodes;
      episodes = await Promise.all(listed.map(({ id }) => pawl.episode(id)));

      expect(status.state).toBe("completed");
      if (whole) expect(status.result.test).toMatchObject({ baseline: 0, candidate: 1, errors: 0 });
      for (const { work, transcript } of episodes) {
        expect(work).toMatchObject({ ending: "submitted", changedFiles: ["answer"] });
        expect(work.use.counts).toEqual({ "skills/tidy/SKILL.md": 1 });
        expect(work.fork).toBeUndefined();
        expect(transcript).toContain("found 0 keys");
      }
      const charged = status.ledger.find(({ role }) => role === "executor");
      expect(charged.calls).toBe(server.answered());
      expect(charged.inputTokens).toBe(100 * charged.calls);
      expect(server.requests.some(({ text }) => text.includes("own rule"))).toBe(false);
    });

    it("leaves the key out of the store and of Temporal's history", async () => {
      const histories = await historiesOf(project.home);
      expect(histories.join()).toContain(episodes[0].run);
      expect(histories.join()).not.toContain(KEY);
      expect(filesHolding(project.home, "found 0 keys")).not.toEqual([]);
      expect(filesHolding(project.home, KEY)).toEqual([]);
    });

    it("has episodes that replay and minimize", async () => {
      const withOutcome = (outcome) => episodes.find(({ grade }) => grade.outcome === outcome);
      const failed = withOutcome("fail").id;
      const command = "[ $(cat answer) = 41 ] && echo 42 > answer";
      expect(await pawl.replay(failed, { repeats: 1 })).toMatchObject({ reproduced: true });
      expect(await pawl.perturb(failed, { step: 4, command, repeats: 1 })).toMatchObject({
        outcome: "pass",
      });
      if (!whole) return;
      const passed = withOutcome("pass").id;
      expect(await pawl.replay(passed, { repeats: 1 })).toMatchObject({ outcome: "pass" });
      expect((await pawl.minimize(passed)).steps).toEqual([3, 4]);
    });
  });
}
