/** Plays single episodes of a real program, with a real store and sandbox, and breaks them off. */

import { realpathSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { installPrograms } from "../../bench/setups/programs.js";
import { PausedError } from "../../src/activities/gate.js";
import { playOutside } from "../../src/activities/outside-episode.js";
import { DivergedError } from "../../src/agent/journal.js";
import { inLayout } from "../../src/domain/harness.js";
import { modelSettingsSchema } from "../../src/domain/model-settings.js";
import { adapterFor } from "../../src/executors/index.js";
import { planOf } from "../../src/grading/rubric.js";
import { TaskBench } from "../../src/grading/task-bench.js";
import { openStore } from "../../src/store/store.js";
import { admit } from "../../src/tasks/admission.js";
import { loadTasks } from "../../src/tasks/load.js";
import { answerTask, call, createProject } from "../support/project.js";
import { testProvider } from "../support/sandboxes.js";
import { KEY, startProviderServer } from "./provider-server.js";

const script = (input) => call("exec", `text(await tools.exec_command(${JSON.stringify(input)}))`);

const hook = (command) => [{ hooks: [{ type: "command", command }] }];
const hooks = {
  SessionStart: hook("echo started | tee -a /app/log"),
  UserPromptSubmit: hook("echo prompted | tee -a /app/log"),
};

export const PROGRAMS = {
  "claude-code": {
    model: "anthropic/claude-sonnet-5-5",
    harness: {
      "sub/CLAUDE.md": "A rule for this folder.\n",
      ".claude/settings.json": JSON.stringify({ hooks }),
    },
    shell: (command) => call("Bash", { command }),
    job: (command) => [
      call("ToolSearch", { query: "select:TaskStop" }),
      call("Bash", { command, run_in_background: true }),
    ],
    // It does not exit while a job runs.
    stopJobs: ({ text }) =>
      [...text.matchAll(/with ID: (\w+)/g)].map(([, task_id]) => call("TaskStop", { task_id })),
    spawn: (prompt) => call("Agent", { description: "Help", prompt }),
  },
  codex: {
    model: "openai/gpt-6.1-sol",
    harness: { ".codex/hooks.json": JSON.stringify({ hooks }) },
    shell: (cmd) => script({ cmd }),
    job: (cmd) => script({ cmd, yield_time_ms: 250 }),
    spawn: (message) => ({
      ...call("spawn_agent", { task_name: "helper", message }),
      namespace: "collaboration",
    }),
  },
};

/**
 * Where an episode is broken off, by the number of a call: at the gate before it, once the server has
 * answered it, once the answer is stored, and once its step has run but is not stored.
 */
export const BREAKS = ["pause", "kill in the call", "kill after the call", "kill in the step"];

/** How many answers with calls the conversation holds. */
export const turnOf = ({ text }) => new Set(text.match(/(?<="(toolu|call)_)\d+/g)).size;

/** The conversation without the marks for the cache, which move with its end. */
export function conversationOf({ body }) {
  const plain = JSON.stringify(body.messages ?? body.input, (key, value) => {
    if (key === "cache_control") return undefined;
    return key === "content" && typeof value === "string" ? [{ type: "text", text: value }] : value;
  });
  return JSON.parse(plain);
}

export function useEpisodes() {
  const project = createProject();
  const store = openStore(project.home);
  const agents = {};
  let setting;
  let played = 0;
  afterAll(() => store.close().then(project.dispose));
  beforeAll(async () => {
    const bin = await installPrograms();
    for (const name of Object.keys(PROGRAMS)) {
      const { program } = adapterFor({ name });
      agents[name] = { name, path: await program.mountFor(realpathSync(join(bin, program.name))) };
    }
    const provider = await testProvider("bubblewrap", { home: project.home });
    const files = answerTask("Do it.", { "environment/sub/page": "A page.\n" });
    const [task] = (await loadTasks(project.write("task", files))).tasks;
    const options = { provider, settings: provider.settings, allowedVariables: {} };
    const { rubric } = await admit(new TaskBench(task, options), true);
    setting = {
      task,
      options,
      plan: await planOf(rubric, store.content),
    };
    const progress = { round: 0, rounds: 0, phase: "evaluating", best: "h" };
    await store.runs.create({ id: "run", spec: { config: { budget: {} } }, tasks: [], progress });
  }, 600_000);

  /** `breaks` has a kind for a call's number. A call that is made again keeps its number. */
  return async function play(name, model, breaks = {}, limits = {}) {
    const server = await startProviderServer(model);
    const executor = modelSettingsSchema.parse({ model: PROGRAMS[name].model, ...server.settings });
    const run = {
      spec: { config: { executor } },
      modelEnvironment: { SCRIPTED_KEY: KEY },
      files: async () => inLayout(name, PROGRAMS[name].harness),
    };
    const key = { run: "run", role: "executor", purpose: "eval", harness: "h", repeat: 0 };
    const identity = { ...key, id: `episode-${++played}`, task: played };
    const due = { ...breaks };
    const restarts = [];
    let stored = 0;

    const attempt = async (claim) => {
      const worker = new AbortController();
      const isDue = (kind, number) => due[number] === kind && delete due[number];
      const killAt = (kind, number) => {
        if (isDue(kind, number)) worker.abort(new PausedError());
        worker.signal.throwIfAborted();
      };
      const append = claim.append.bind(claim);
      claim.append = async (sequence, entries, charge, ...rest) => {
        killAt(charge ? "kill in the call" : "kill in the step", stored + (charge ? 1 : 0));
        await append(sequence, entries, charge, ...rest);
        if (charge) killAt("kill after the call", ++stored);
      };
      const saveWork = claim.saveWork.bind(claim);
      claim.saveWork = (work) => {
        killAt("kill before grading", "end");
        return saveWork(work);
      };
      const gate = {
        async pay(_role, _settings, send) {
          if (isDue("pause", stored + 1)) throw new PausedError();
          return { ...(await send(worker.signal)), durationMs: limits.callMs ?? 0 };
        },
      };
      return playOutside(run, gate, agents[name], {
        store,
        claim,
        plan: setting.plan,
        bench: new TaskBench(setting.task, { ...setting.options, signal: worker.signal }),
        seedKey: "seed",
        limits: { maxTurns: 60, timeoutSeconds: 600, commandTimeoutSeconds: 60, ...limits },
      });
    };

    try {
      for (;;) {
        const claim = await store.episodes.claim(identity);
        const grade = await attempt(claim).catch(async (error) => {
          if (error instanceof PausedError) return;
          if (!(error instanceof DivergedError) || restarts.push(error.message) > 2) throw error;
          await (await store.episodes.claim(identity)).restart(error.message);
        });
        if (!grade) continue;
        const journal = await store.episodes.journal(claim.episode);
        const { work } = claim.episode;
        return { grade, work, journal, restarts, requests: server.requests, unused: due };
      }
    } finally {
      server.close();
    }
  };
}
