import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { KEY_VARIABLE, runBothWays, STALE } from "../../bench/setups/both-ways.js";
import { runDirectly } from "../../bench/setups/direct.js";
import { installPrograms } from "../../bench/setups/programs.js";
import { link, skill } from "../harness/reading.js";
import { answerTasks, call, createProject, follow } from "../support/project.js";
import { createRepository } from "../support/repository.js";
import { write } from "../support/self-updating.js";
import { KEY, startProviderServer } from "./provider-server.js";

const project = createProject();
const { pawl, environment } = project;
environment[KEY_VARIABLE] = KEY;
beforeAll(async () => {
  environment.PATH = [await installPrograms(), environment.PATH].join(delimiter);
}, 600_000);
afterAll(() => project.dispose());

const hooks = (event, command) =>
  JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } });
const SERVER = `import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}, "instructions": "MARK_server"},
        "tools/list": {"tools": [{"name": "look", "inputSchema": {"type": "object"}}]},
    }.get(asked["method"], {})
    if "id" in asked: print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": result}), flush=True)
`;
const skillsIn = (folder) => ({
  [`${folder}/go/SKILL.md`]: skill(
    "name: go\ndescription: MARK_skill",
    "MARK_body $" + "{CLAUDE_SKILL_DIR}",
  ),
  [`${folder}/go/scripts/go.sh`]: "#!/bin/sh\necho MARK_script\n",
  [`${folder}/go/logo.png`]: Buffer.from([0x89, 0x50, 0, 0xff]),
  [`${folder}/odd/SKILL.md`]: skill(
    `name: other\ndescription: Use when: ${"x".repeat(1100)}\nargument-hint: [a] [b]`,
  ),
  [`${folder}/bare/SKILL.md`]: "# MARK_bare\n",
  [`${folder}/manual/SKILL.md`]: skill(
    "name: manual\ndescription: MARK_manual\ndisable-model-invocation: true",
  ),
  [`${folder}/web/SKILL.md`]: skill("name: web\ndescription: MARK_pathskill\npaths: web/**"),
  [`${folder}/shared/notes.md`]: "For every skill.\n",
});

/** Every kind of file that either program loads. */
const EVERYTHING = {
  "CLAUDE.md":
    "MARK_root\r\n@AGENTS.md\r\n@docs/one.md `@docs/quoted.md`\r\n\r\n<!-- MARK_comment -->\r\n",
  "AGENTS.md": "MARK_agents\n",
  "AGENTS.override.md": `MARK_override, see docs/page.md\n${"A rule.\n".repeat(4096)}MARK_cut\n`,
  "CLAUDE.local.md": "MARK_local\n",
  "docs/one.md": "MARK_one @two.md, see docs/page.md\n",
  "docs/two.md": "MARK_two\n",
  "docs/quoted.md": "MARK_quoted\n",
  "docs/page.md": "MARK_page\n",
  "sub/CLAUDE.md": "MARK_nested\n",
  "sub/AGENTS.md": "MARK_nestedagents\n",
  "sub/code.txt": "code\n",
  "web/code.txt": "code\n",
  "scripts/server.py": SERVER,
  "scripts/start.sh": "#!/bin/sh\necho MARK_hook\n",
  ".mcp.json": '{ "mcpServers": { "s": { "command": "python3", "args": ["scripts/server.py"] } } }',
  ".claude/CLAUDE.md": "MARK_dot\n",
  ...Object.fromEntries(
    ["b", "a", "deep/d", "c"].map((name) => [`.claude/rules/${name}.md`, `MARK_rule ${name}\n`]),
  ),
  ".claude/rules/web.md": skill("paths: web/**", "MARK_pathrule"),
  ".claude/commands/ship.md": skill("description: MARK_command"),
  ".claude/agents/critic.md": skill("name: critic\ndescription: MARK_subagent"),
  ".claude/settings.json": hooks("SessionStart", '"$CLAUDE_PROJECT_DIR"/scripts/start.sh'),
  ".codex/hooks.json": hooks("SessionStart", "scripts/start.sh"),
  ".codex/config.toml":
    '[mcp_servers.s]\ncommand = "python3"\nargs = ["scripts/server.py"]\nrequired = true\n',
  ".codex/agents/critic.toml":
    'name = "critic"\ndescription = "MARK_subagent"\ndeveloper_instructions = "Object."\n',
  ...skillsIn(".agents/skills"),
};

const marksIn = (text) => [...new Set(text.match(/(?<=MARK_)\w+/g))];

describe("a repository with every kind of file", () => {
  const repository = link(project.write("everything", EVERYTHING), {
    ".claude/skills": "../.agents/skills",
  });
  for (const script of ["scripts/start.sh", ".agents/skills/go/scripts/go.sh"])
    chmodSync(join(repository, script), 0o755);

  it.each([
    {
      agent: "claude-code",
      calls: [
        call("Read", { file_path: "/app/sub/code.txt" }),
        call("Read", { file_path: "/app/web/code.txt" }),
        call("Skill", { skill: "go" }),
        call("Bash", {
          command:
            ".claude/skills/go/scripts/go.sh; cat docs/page.md; od -c .claude/skills/go/logo.png",
        }),
      ],
      atStart: "root agents one two dot rule local hook subagent server bare skill command",
      later: "nested pathrule pathskill body script page",
    },
    {
      agent: "codex",
      calls: [call("exec_command", { cmd: ".agents/skills/go/scripts/go.sh; cat docs/page.md" })],
      atStart: "subagent server override hook",
      later: "script page",
    },
  ])(
    "gives $agent's model the same requests directly and under Pawl",
    async ({ agent, calls, atStart, later }) => {
      const scratch = project.write(agent, { ".keep": "" });
      const { direct, underPawl, episode } = await runBothWays({
        pawl,
        environment,
        scratch,
        agent,
        repository,
        calls,
      });
      // Codex gives each command's output a random name and its time.
      const steady = (request) => request.replace(/(Chunk ID|Wall time): .*/g, "");
      expect(underPawl.map(steady)).toEqual(direct.map(steady));
      expect(underPawl).toHaveLength(calls.length + 1);
      expect(marksIn(underPawl[0]).join(" ")).toBe(atStart);
      expect(marksIn(underPawl.at(-1)).join(" ")).toBe(`${atStart} ${later}`);
      expect(underPawl.at(-1)).not.toContain(STALE);
      expect(episode.work.changedFiles).toEqual([]);

      const { rules } = await pawl.preview(undefined, { harnesses: [repository], agent });
      expect(atStart).toContain(marksIn(rules.map(({ text }) => text).join("\n")).join(" "));
    },
  );
});

it("refuses to pay for an edit to CLAUDE.md when the agent is Codex", async () => {
  const { folder, commit } = createRepository(project, "both");
  commit("before", { "AGENTS.md": "Work.\n", "CLAUDE.md": "Work.\n" });
  commit("after", { "CLAUDE.md": "Write 42.\n" });
  const config = {
    tasks: "none",
    harness: folder,
    layout: "claude-code",
    executor: { agent: "codex", model: "openai/m" },
  };
  await expect(pawl.compare(config, "before", "after")).rejects.toThrow(
    /get the same.*CLAUDE\.md cannot reach the agent: it is for Claude Code/s,
  );
});

const GUARD = "#!/bin/sh\nif grep -q 'rm answer'; then echo 'Keep the answer.' >&2; exit 2; fi\n";

it.each([
  {
    agent: "claude-code",
    model: "anthropic/scripted",
    shell: (command) => call("Bash", { command }),
    // The project's own gateway and its ban on bypassPermissions must not stop a run.
    own: {
      env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:1" },
      permissions: { disableBypassPermissionsMode: "disable" },
    },
    rules: "docs/style.md",
    settings: ".claude/settings.json",
  },
  {
    agent: "codex",
    model: "openai/gpt-6.1-sol",
    shell: (cmd) => call("exec_command", { cmd }),
    rules: "AGENTS.md",
    settings: ".codex/hooks.json",
  },
])(
  "evolves a rule and a native hook for $agent, which obeys it when run directly",
  async ({ agent, model, shell, own, rules, settings }) => {
    const repository = createRepository(project, `evolved-${agent}`);
    repository.commit("start", {
      "CLAUDE.md": "@docs/style.md\n",
      [rules]: "Write well.\n",
      [settings]: JSON.stringify(own ?? {}),
      // It turns off a server that only its author's own settings define.
      ".codex/config.toml": "[mcp_servers.theirs]\nenabled = false\n",
    });
    const server = await startProviderServer(({ text, outputs }) =>
      text.includes("Write 42")
        ? [shell("echo 42 > answer"), shell("rm answer")][outputs.length]
        : undefined,
    );
    const guard = settings.replace(/\w+\.json/, "hooks/guard.sh");
    const optimizer = await project.model((request) =>
      follow(request, [
        write(rules, "Write 42.\n"),
        write(guard, GUARD),
        write(settings, JSON.stringify({ ...own, ...JSON.parse(hooks("PreToolUse", guard)) })),
        call("propose", { summary: "Write the answer, and keep it." }),
      ]),
    );
    const run = await pawl.run({
      tasks: project.writeTasks("four", answerTasks(4)),
      harness: repository.folder,
      executor: { agent, model, ...server.settings },
      optimizer: optimizer.settings,
      sandbox: project.sandbox,
      ...{
        protocol: "paper",
        selfEvolution: false,
        verification: "none",
        attribution: false,
        qa: false,
      },
      ...{ rounds: 1, candidates: 1, testRepeats: 1, concurrency: 2 },
    });
    const { result } = await run.wait();
    expect(result.test).toMatchObject({ baseline: 0, candidate: 1, errors: 0 });
    const passed = (await pawl.episodes(run.id)).episodes.find(({ outcome }) => outcome === "pass");
    expect(await pawl.replay(passed.id, { repeats: 1 })).toMatchObject({ reproduced: true });

    await pawl.export(run.id, repository.folder);
    const exported = JSON.parse(repository.read(settings));
    repository.write({
      [settings]: JSON.stringify({ hooks: exported.hooks }),
      ".codex/config.toml": "",
    });
    await runDirectly({
      agent,
      repository: repository.folder,
      prompt: "Go.",
      server: server.settings,
      environment,
    });
    server.close();
    expect(repository.read("answer")).toBe("42\n");
    expect(server.requests.at(-1).text).toContain("Keep the answer");
  },
);
