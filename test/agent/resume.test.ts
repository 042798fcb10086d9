import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { playEpisode } from "../../src/agent/episode.js";
import { Recorder } from "../../src/agent/recorder.js";
import { gradeActions } from "../../src/diagnosis/replayer.js";
import { textFile } from "../../src/domain/files.js";
import { NO_USAGE } from "../../src/domain/messages.js";
import { commandsOf, stepsOf } from "../../src/domain/trace.js";
import { planOf } from "../../src/grading/rubric.js";
import { TaskBench } from "../../src/grading/task-bench.js";
import { loadHarness } from "../../src/harness/load.js";
import { AnalysisShell } from "../../src/optimizer/shell.js";
import { openStore } from "../../src/store/store.js";
import { admit } from "../../src/tasks/admission.js";
import { piecesInMemory } from "../sandbox/checkpoints.js";
import { openIn, outputOf } from "../sandbox/suite.js";
import { forgetful, STEPS } from "../support/forgetful.js";
import { CHECK_ANSWER, SOLVE, turnOf } from "../support/project.js";
import { makeTask, testProvider } from "../support/sandboxes.js";

const provider = await testProvider("bubblewrap");
const store = openStore(provider.home);
afterAll(() => store.close().then(provider.dispose));
const progress = { round: 0, rounds: 0, phase: "evaluating", best: "h" };
await store.runs.create({ id: "run", spec: { config: { budget: {} } }, tasks: [], progress });

const task = makeTask({
  files: {
    tests: [textFile("test.sh", CHECK_ANSWER)],
    solution: [textFile("solve.sh", SOLVE.args.command)],
  },
});
/** Every command that a sandbox has been given. */
const ran = [];
const watched = {
  async open(...args) {
    const sandbox = await provider.open(...args);
    const run = sandbox.run.bind(sandbox);
    return Object.assign(sandbox, { run: (...call) => ran.push(call[0]) && run(...call) });
  },
};
const benchUntil = (signal?) =>
  new TaskBench(task, {
    provider: watched,
    settings: provider.settings,
    allowedVariables: {},
    signal,
  });
const { rubric } = await admit(benchUntil(), true);
const plan = await planOf(rubric, store.content);
const plain = await loadHarness({ "AGENTS.md": "Work." });

class Interrupted extends Error {}
let episodes = 0;

/** `mishaps[turn]` befalls the episode once, at that turn's call: a pause before it is sent, or a kill after. */
async function play(script, { mishaps = [], harness = plain, source = undefined } = {}) {
  const repeat = episodes++;
  const key = { run: "run", role: "executor", purpose: "eval", harness: "h", task: 0, repeat };
  const due = [...mishaps];
  let sent = 0;
  for (;;) {
    const claim = await store.episodes.claim({ ...key, id: `episode-${repeat}` });
    const life = new AbortController();
    const model = async (request) => {
      const mishap = due[turnOf(request)];
      due[turnOf(request)] = undefined;
      if (mishap !== "pause") sent += 1;
      if (mishap === "kill") {
        // Nothing more is stored, and the sandbox is gone.
        await store.episodes.claim(claim.episode);
        life.abort();
      }
      if (mishap) throw new Interrupted();
      const toolCalls = script(request).calls.map((made) => ({ id: "call", ...made }));
      const reply = { content: "", toolCalls, truncated: false };
      return { reply, usage: NO_USAGE, usd: 0, durationMs: 1 };
    };
    const limits = { maxTurns: 20, timeoutSeconds: 600, commandTimeoutSeconds: 30 };
    const bench = benchUntil(life.signal);
    try {
      const setup = { store, claim, bench, plan, harness, source, model, seedKey: "seed", limits };
      await claim.finish(await playEpisode(setup));
      const { episode } = claim;
      return {
        episode,
        sent,
        outcome: episode.grade.outcome,
        journal: await store.episodes.journal(episode),
      };
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
    }
  }
}

it("a pause or a kill at any step changes no outcome, and repeats only the call in flight", async () => {
  const kind = fc.constantFrom(...Object.keys(STEPS));
  const kinds = fc.array(kind, { minLength: 2, maxLength: 5 });
  const mishap = fc.constantFrom(undefined, "pause", "kill");
  const mishaps = fc.array(mishap, { minLength: 7, maxLength: 7 });
  const examples = [[Object.keys(STEPS), [...Array(7), "pause", "kill"]]];
  await fc.assert(
    fc.asyncProperty(kinds, mishaps, async (steps, all) => {
      const turns = steps.length + 2;
      const kills = all.slice(0, turns).filter((one) => one === "kill").length;
      const { outcome, sent, journal } = await play(forgetful(steps), { mishaps: all });
      expect([outcome, sent], JSON.stringify(commandsOf(journal))).toEqual(["pass", turns + kills]);
    }),
    { seed: 15, numRuns: process.env.PAWL_TEST_LONG ? 150 : 6, examples, endOnFailure: true },
  );
}, 900_000);

it("a fork restores what it shares, and runs it again only once the checkpoints are gone", async () => {
  const script = forgetful(["folder", "commit", "flaky", "shell"]);
  const source = { ...(await play(script)), harness: plain };
  const hook =
    'export const afterTool = ({ args }, output) => args.command?.includes("export") ? output + "!" : undefined;';
  const harness = await loadHarness({ "AGENTS.md": "Work.", "hooks.js": hook });
  const [first] = commandsOf(source.journal);

  ran.length = 0;
  expect(await play(script, { source, harness, mishaps: [...Array(5), "kill"] })).toMatchObject({
    outcome: "pass",
    sent: 3,
  });
  expect(ran).not.toContain(first.command);

  await store.episodes.checkpointsOf(source.episode.id).drop();
  expect(await play(script, { source, harness })).toMatchObject({ outcome: "pass", sent: 5 });
});

it("a replay restores the steps before the first that differs, or else runs them", async () => {
  const { episode, journal } = await play(forgetful(["folder", "shell"]));
  const slow = journal.map((entry) => ({ ...entry, durationMs: 1000 }));
  const pieces = store.episodes.checkpointsOf(episode.id);
  const actions = stepsOf(journal);
  actions[2].commands = [{ command: `true; ${actions[2].label}`, timeoutSeconds: 30 }];
  const outcomeFrom = async (record) =>
    (await gradeActions({ bench: benchUntil(), rubric }, actions, record)).grade.outcome;
  expect(await outcomeFrom({ journal: slow, pieces })).toBe("pass");
  expect(await outcomeFrom({ journal: slow, pieces: piecesInMemory() })).toBe("fail");
});

async function runIn(shell, recorder, command) {
  const entry = await recorder.record(async () => ({
    kind: "command",
    command,
    timeoutSeconds: 30,
    durationMs: 1,
    ...(await shell.run(command, 30)),
  }));
  await recorder.seal();
  return entry;
}

/** Records the commands under a limit of 1 MiB, and restores them in another sandbox. */
async function resumed(commands, alter = (entry) => entry) {
  const pieces = piecesInMemory();
  const [first, second] = [await openIn(provider), await openIn(provider)];
  const recorder = new Recorder(first, pieces, { limit: 2 ** 20 });
  await recorder.begin([]);
  const entries = [];
  for (const command of commands) entries.push(await runIn(first, recorder, command));
  await new Recorder(second, pieces).begin(entries.map(alter));
  return { first, second, outputs: entries.map(({ output }) => output.trim()) };
}

it("makes a file that is too large again, and keeps the rest as it was", async () => {
  const { first, second } = await resumed([
    "echo $RANDOM >seed",
    "d=$(mktemp -d); yes $(cat seed) | head -c 2000000 >$d/big; mktemp -p . >note; : >$RANDOM.$RANDOM",
    "echo $RANDOM >seed",
  ]);
  const show = "find /app /tmp -printf '%p %T@\\n' | sort; cat seed note; md5sum $d/big";
  expect(await outputOf(second, show)).toBe(await outputOf(first, show));
});

it.each([
  [
    "a large file",
    ["head -c 2000000 /dev/urandom >big", "md5sum big"],
    /command 2 .* printed something else/,
  ],
  [
    "a port",
    [
      `python3 -Suc 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1]); s.accept()' >p &
      until [ -s p ]; do sleep 0.02; done; cat p`,
    ],
    /server on port \d+ did not come back/,
  ],
])("gives up when %s that the model was told of cannot be had", async (_, commands, reason) => {
  await expect(resumed(commands)).rejects.toThrow(reason);
});

it("runs a journal that has no checkpoints again, and checks what it printed", async () => {
  const bare = (entry) => ({ ...entry, checkpoint: undefined });
  const { second } = await resumed(["cd /tmp; echo 1 >a; date +%s.%N", "echo 2 >>a"], bare);
  expect(await outputOf(second, "cat a")).toBe("1\n2\n");
  await expect(resumed(["mktemp -d"], bare)).rejects.toThrow("printed something else");
});

it("the optimizer's shell keeps its own files from one probe to the next, beside the newest copies", async () => {
  const [pieces, journal, files] = [piecesInMemory(), { entries: [] }, new Map([["draft", "1"]])];
  const sit = async (...commands) => {
    const open = (uploads) => openIn(provider, {}, { uploads });
    const shell = new AnalysisShell(open, async () => files, journal, pieces);
    for (const command of commands) {
      journal.entries.push(await runIn(shell, shell, command));
      files.set("draft", String(journal.entries.length + 1));
    }
    await shell.close();
    return journal.entries.at(-1).output;
  };
  const name = await sit("mktemp -p . >name", "cat name");
  expect(await sit("ls $(cat name); cat draft")).toBe(`${name}3`);
});
