import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { CHECK_ANSWER } from "../../bench/cluster/answer-tasks.js";
import { Pawl } from "../../src/client/index.js";
import { packagePath } from "../../src/system/paths.js";
import { type ModelHandler, startModelServer } from "./model-server.js";

export const CLI = packagePath("dist/src/cli/launch.js");

/** A temporary folder with a Pawl home of its own, and whatever a test starts for it. */
export function createProject(kind = "bubblewrap") {
  const root = mkdtempSync(join(tmpdir(), "pawl-test-"));
  const home = join(root, "home");
  // Tests reach only an engine that was started for them.
  const engine = kind === "docker" ? process.env.DOCKER_HOST : `unix://${root}/no-engine.sock`;
  const image = process.env.PAWL_TEST_IMAGE;
  if (kind === "docker" && !(engine && image))
    throw new Error("Run this under scripts/docker-engine.sh.");
  const environment = { ...process.env, PAWL_HOME: home, DOCKER_HOST: engine };
  const pawl = new Pawl({ home, environment });
  const servers = [];

  const project = {
    root,
    home,
    pawl,
    environment,
    sandbox: kind === "docker" ? { kind, image } : { kind },

    /** Writes files under a folder of the project, and returns that folder. */
    write(folder, files) {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(root, folder, path)), { recursive: true });
        writeFileSync(join(root, folder, path), content);
      }
      return join(root, folder);
    },

    writeTasks(folder, tasks) {
      for (const [id, files] of Object.entries(tasks)) project.write(join(folder, id), files);
      return join(root, folder);
    },

    writeConfig(settings, name = "pawl.yaml") {
      project.write(".", { [name]: stringify({ sandbox: project.sandbox, ...settings }) });
      return join(root, name);
    },

    async model(handler: ModelHandler, options = {}) {
      const server = await startModelServer(handler, options);
      servers.push(server);
      return Object.assign(server, {
        settings: { model: "openai-compatible/scripted", baseUrl: server.baseUrl },
      });
    },

    cli(args, variables = {}) {
      const options = { cwd: root, env: { ...environment, ...variables }, maxBuffer: 2 ** 26 };
      return new Promise((resolve) => {
        execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) => {
          const json = args.includes("--json") ? JSON.parse(stdout) : undefined;
          resolve({ code: error?.code ?? 0, stdout, stderr, json });
        });
      });
    },

    async dispose() {
      const { PAWL_TEST_RECORD: folder } = process.env;
      if (folder) await (await import("../upgrade/histories.js")).recordHistories(home, folder);
      await pawl.down();
      await pawl.close();
      await Promise.all(servers.map((server) => server.close()));
      rmSync(root, { recursive: true, force: true });
    },
  };
  return project;
}

export { CHECK_ANSWER };

/** A Harbor task that passes when /app/answer holds 42. */
export function answerTask(instruction, overrides = {}) {
  return {
    "instruction.md": instruction,
    "task.toml": "",
    "environment/README": "Write the answer.\n",
    "tests/test.sh": CHECK_ANSWER,
    "solution/solve.sh": "echo 42 > /app/answer\n",
    ...overrides,
  };
}

export function answerTasks(count, prefix = "task") {
  const ids = Array.from({ length: count }, (_, index) => `${prefix}-${index + 10}`);
  return Object.fromEntries(ids.map((id) => [id, answerTask(`Solve ${id}.`)]));
}

export const bash = (command) => ({ name: "bash", args: { command } });
export const call = (name, args = {}) => ({ name, args });
export const SOLVE = bash("echo 42 > /app/answer");

export const turnOf = ({ messages }) => messages.filter(({ role }) => role === "assistant").length;
export const taskOf = ({ messages }) => messages.find(({ role }) => role === "user").content.trim();
export const outputsOf = ({ messages }) =>
  messages.filter(({ role }) => role === "tool").map(({ content }) => content);

/** Makes one call of the list on each turn, and then submits. */
export function follow(request, calls) {
  return { calls: [calls[turnOf(request)] ?? call("submit")] };
}
