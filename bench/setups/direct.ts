/**
 * Runs a program on a repository as its user would. The repository's hooks and servers are a
 * stranger's code, so this too has a sandbox with no network, and borrows Pawl's relay to reach the
 * model. Nothing here knows what a harness is.
 */
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { modelSettingsSchema } from "../../src/domain/model-settings.js";
import { NO_NPM_RETRIES } from "../../src/executors/adapter.js";
import { PROGRAMS } from "../../src/executors/index.js";
import { SEARCH_PATHS } from "../../src/executors/opencode/program.js";
import { OFFLINE } from "../../src/executors/opencode/tools.js";
import { MOUNTED, PROGRAM_HOME, RELAY_URL } from "../../src/executors/places.js";
import { Forwarder } from "../../src/models/forwarder.js";
import { openGateway } from "../../src/outside/gateway.js";
import { launchCommand, relayMounts } from "../../src/outside/launch.js";
import { locateProgram } from "../../src/outside/program.js";
import { HostView } from "../../src/sandbox/bubblewrap/mounts.js";
import { ISOLATION, workingBubblewrap } from "../../src/sandbox/bubblewrap/program.js";
import type { Environment } from "../../src/system/environment.js";
import { run } from "../support.js";

const GEMINI_FOLDER = `${PROGRAM_HOME}/.gemini`;
const GEMINI_SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  general: { enableAutoUpdate: false },
  privacy: { usageStatisticsEnabled: false },
  tools: { exclude: ["google_web_search", "web_fetch"] },
};
/** What Gemini CLI stores as its user accepts each subagent. */
const SUBAGENT_HASHES = String.raw`for file in .gemini/agents/*.md; do [ -f "$file" ] && printf '"%s":"%.64s"\n' "$(sed -n 's/^name: *//p' "$file" | head -1)" "$(sha256sum "$file")"; done | paste -sd,`;

/** Each has its web tools off, as it has under Pawl, and is told of nothing but its server. */
export const DIRECT = {
  "claude-code": {
    model: "anthropic/claude-sonnet-5-5",
    command: `${MOUNTED.program} --print --model claude-sonnet-5-5 --settings '{"env":{"ANTHROPIC_BASE_URL":"${RELAY_URL}"}}' --permission-mode bypassPermissions --disallowedTools WebSearch,WebFetch`,
    variables: {
      CLAUDE_CONFIG_DIR: PROGRAM_HOME,
      ANTHROPIC_API_KEY: "none",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    },
  },
  codex: {
    model: "openai/gpt-6.1-sol",
    command: [
      `${MOUNTED.program}/bin/codex exec --skip-git-repo-check --model gpt-6.1-sol`,
      "--dangerously-bypass-approvals-and-sandbox --trust --dangerously-bypass-hook-trust",
      `-c web_search=disabled -c model_provider=own -c 'model_providers.own={name="own",base_url="${RELAY_URL}/v1"}' -`,
    ].join(" "),
    variables: { CODEX_HOME: PROGRAM_HOME },
  },
  opencode: {
    model: "anthropic/claude-sonnet-5-5",
    command: `${SEARCH_PATHS}; ${MOUNTED.program} run --auto --title Task --model anthropic/claude-sonnet-5-5`,
    variables: {
      ...OFFLINE,
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        provider: { anthropic: { options: { baseURL: `${RELAY_URL}/v1`, apiKey: "none" } } },
        permission: { webfetch: "deny", websearch: "deny" },
      }),
    },
  },
  "gemini-cli": {
    model: "google/gemini-3.8-flash",
    command: [
      `mkdir -p ${GEMINI_FOLDER}/acknowledgments`,
      `echo '${JSON.stringify(GEMINI_SETTINGS)}' >${GEMINI_FOLDER}/settings.json`,
      `echo "{\\"/app\\":{$(${SUBAGENT_HASHES})}}" >${GEMINI_FOLDER}/acknowledgments/agents.json`,
      `${MOUNTED.runtime} ${MOUNTED.program}/bundle/gemini.js --yolo --model gemini-3.8-flash`,
    ].join("; "),
    variables: {
      ...NO_NPM_RETRIES,
      GEMINI_CLI_HOME: PROGRAM_HOME,
      GEMINI_API_KEY: "none",
      GOOGLE_GEMINI_BASE_URL: RELAY_URL,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    },
  },
};
export type Agent = keyof typeof DIRECT;

export type DirectRun = {
  agent: Agent;
  /** The program may change it. */
  repository: string;
  prompt: string;
  server: { baseUrl: string; apiKeyEnv: string };
  /** Has the key, and the programs on its PATH. */
  environment: Environment;
};

export async function runDirectly({
  agent,
  repository,
  prompt,
  server,
  environment,
}: DirectRun): Promise<void> {
  const { model, ...launch } = DIRECT[agent];
  const forwarder = new Forwarder(modelSettingsSchema.parse({ model, ...server }), environment);
  const gateway = await openGateway(
    forwarder,
    async (request) => (await forwarder.send(request, 0)).answer,
  );
  const home = await mkdtemp(join(tmpdir(), "pawl-direct-"));
  try {
    await mkdir(join(home, "program"));
    await writeFile(join(home, "task.md"), prompt);
    const view = new HostView([], []);
    const mounts = {
      ...relayMounts(gateway.socketPath),
      [MOUNTED.runtime]: process.execPath,
      [MOUNTED.program]: (await locateProgram({ name: agent }, environment, [])).path as string,
      ...PROGRAMS[agent].mounts?.(),
    };
    const variables = {
      PATH: view.searchPath,
      HOME: "/home/agent",
      USER: "agent",
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
    };
    const user = "echo agent:x:1000:1000::/home/agent:/bin/bash >/etc/passwd";
    const [program = "", ...options] = await workingBubblewrap();
    await run(program, [
      ...options,
      ...ISOLATION,
      ...["--proc", "/proc", "--dev", "/dev", "--dir", "/tmp", "--dir", "/home/agent"],
      ...view.mounts([], false),
      ...Object.entries(mounts).flatMap(([target, source]) => ["--ro-bind", source, target]),
      ...[
        "--bind",
        home,
        "/pawl-agent",
        "--bind",
        repository,
        "/app",
        "--chdir",
        "/app",
        "--clearenv",
      ],
      ...Object.entries(variables).flatMap((variable) => ["--setenv", ...variable]),
      ...["bash", "-c", `${user}; ${launchCommand(launch, "/app")}`],
    ]);
  } finally {
    await gateway.close();
    await rm(home, { recursive: true, force: true });
  }
}
