import { afterAll, expect, it } from "vitest";
import { latch, repeatedCalls } from "../support/evolving.js";
import {
  answerTasks,
  bash,
  call,
  createProject,
  outputsOf,
  SOLVE,
  turnOf,
} from "../support/project.js";

const project = createProject();
const { pawl } = project;
afterAll(() => project.dispose());

const TURNS = 20;
const SKILL = (body) => `---\ndescription: How to finish.\n---\n${body}\n`;
const hooks = (source) => ({ "hooks.js": source });

/** It works for 17 turns, opens its skill, solves the task only if told to, and submits. */
const executor = (request) => {
  if (request.tools.length === 0) return { content: "an aside" };
  const turn = turnOf(request) + 1;
  if (turn < TURNS - 2)
    return {
      calls: [bash(`echo ${turn} >> log; echo step ${turn}; cat /dev/shm/flag 2>/dev/null; true`)],
    };
  if (turn === TURNS - 2) return { calls: [call("skill", { name: "finish" })] };
  const told = outputsOf(request).join().includes("Write 42");
  return { calls: [turn === TURNS - 1 ? (told ? SOLVE : bash("true")) : call("submit")] };
};

let comparisons = 0;
async function compare(before, after, { handler = executor, fork } = {}) {
  const model = await project.model(handler);
  const folder = (side, files) =>
    project.write(`${side}-${comparisons}`, {
      "AGENTS.md": "Work.",
      "skills/finish/SKILL.md": SKILL("Be done."),
      ...files,
    });
  comparisons += 1;
  const config = {
    tasks: project.writeTasks("tasks", answerTasks(1)),
    executor: model.settings,
    sandbox: project.sandbox,
  };
  const run = await pawl.compare(config, folder("a", before), folder("b", after), {
    repeats: 1,
    fork,
  });
  const { result, spent } = await run.wait();
  return {
    result,
    model,
    id: run.id,
    paid: model.requests.length - TURNS,
    episodes: spent.episodes,
  };
}

const LATE_HOOK = hooks(
  'export const afterTool = ({ name }, output) => (name === "skill" ? output + " Write 42." : undefined);',
);

it("a hook that first acts in the last tenth costs a tenth, and its episode is whole", async () => {
  const { result, paid, episodes, id } = await compare({}, LATE_HOOK);
  expect([paid, episodes, result.baseline, result.candidate]).toEqual([TURNS / 10, 2, 0, 1]);
  expect(result.forks).toEqual({ episodes: 1, carried: 0, sharedCalls: TURNS - paid });
  expect(result.tokensPerTask.candidate).toBeGreaterThan(result.tokensPerTask.baseline);

  const [source, fork] = (await pawl.episodes(id)).episodes;
  expect(fork.source).toBe(source.id);
  expect(await pawl.replay(fork.id, { repeats: 1 })).toMatchObject({ outcome: "pass" });
  expect((await compare({}, LATE_HOOK, { fork: false })).paid).toBe(TURNS);
});

it.each([
  ["a hook that never acts", {}, hooks("export const beforeTool = () => undefined;"), 0, 0],
  [
    "a hook that only looks",
    {},
    hooks('export async function turnEnd(ctx) { await ctx.bash("ls"); }'),
    0,
    0,
  ],
  [
    "a removed hook that only looked",
    hooks('export async function turnEnd(ctx) { await ctx.bash("ls"); }'),
    {},
    0,
    0,
  ],
  ["a removed hook that acted", LATE_HOOK, {}, 2, 0],
  ["a skill's new body", {}, { "skills/finish/SKILL.md": SKILL("Write 42.") }, 2, 1],
  [
    "a hook that asks the model and changes nothing",
    {},
    hooks('export async function systemPrompt(_, ctx) { await ctx.model("Ready?"); }'),
    1,
    0,
  ],
  [
    "a hook whose command changes the files, after the last request",
    {},
    hooks(
      'export async function beforeTool({ name }, ctx) { if (name === "submit") await ctx.bash("echo 42 > answer"); }',
    ),
    0,
    1,
  ],
  [
    "a hook whose command has an effect where the sandbox does not look",
    {},
    hooks(
      'export async function afterTool(_, output, ctx) { if (output.includes("step 15")) await ctx.bash("echo Write 42 > /dev/shm/flag"); }',
    ),
    4,
    1,
  ],
  ["a changed prompt", {}, { "AGENTS.md": "Work hard." }, TURNS, 0],
])("%s", async (_name, before, after, calls, score) => {
  const { result, paid, episodes } = await compare(before, after);
  expect([paid, result.candidate]).toEqual([calls, score]);
  expect(episodes).toBe(calls === 0 && result.difference === 0 ? 1 : 2);
});

it("a fork that is killed goes on sharing, and pays for nothing twice but the call in flight", async () => {
  const asking = hooks(`${LATE_HOOK["hooks.js"]}
    export async function systemPrompt(_, ctx) { await ctx.model("First?"); await ctx.model("Second?"); }`);
  const [reached, killed] = [latch(), latch()];
  const handler = async (request) => {
    if (request.messages[0].content === "Second?") {
      reached.open();
      await killed.opened;
    }
    return executor(request);
  };
  const compared = compare({}, asking, { handler });
  await reached.opened;
  process.kill((await pawl.up()).pids.worker, "SIGKILL");
  killed.open();
  const { result, paid, model } = await compared;
  expect([paid, repeatedCalls(model), result.candidate]).toEqual([5, 1, 1]);
});
