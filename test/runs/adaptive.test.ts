import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, it } from "vitest";
import { evolvingConfig, latch, repeatedCalls, untilStatus } from "../support/evolving.js";
import { answerTasks, call, createProject, follow, SOLVE, taskOf } from "../support/project.js";
import { isSelfUpdate, roundOf, write } from "../support/self-updating.js";

const project = createProject();
const { pawl } = project;
afterAll(() => project.dispose());

const RULES = ["Solve the even ones.", "Solve the odd ones.", "Give up."];

/** Each of two rules solves half the tasks, and a third spoils both. */
const executor = (request) => {
  const prompt = request.messages[0].content;
  const rule = RULES[Number(/\d+/.exec(taskOf(request))) % 2];
  const solves = prompt.includes(rule) && !prompt.includes("Give up.");
  return { calls: solves ? [SOLVE, call("submit")] : [call("submit")] };
};

/** Round 1 has one rule for each candidate. Later rounds only add words. */
const optimizer = (request) => {
  if (isSelfUpdate(request)) return follow(request, []);
  const number = Number(/candidate (\d+)/.exec(taskOf(request))[1]);
  const [, read] = /training tasks: (task-\d+)/.exec(taskOf(request));
  const edit =
    roundOf(request) === 1
      ? write("notes.md", `${RULES[number - 1]}\n`)
      : write(
          `skills/idle-${number}/SKILL.md`,
          `---\ndescription: Round ${roundOf(request)}.\n---\nNothing.`,
        );
  return follow(request, [
    call("read_file", { path: `evidence/episodes/${read}.md` }),
    edit,
    call("propose", { summary: "An edit." }),
  ]);
};

async function configure(handlers = {}) {
  const made = await evolvingConfig(project, { executor, optimizer, ...handlers });
  const { protocol: _, selfEvolution: __, testRepeats: ___, ...rest } = made.config;
  const config = {
    ...rest,
    tasks: project.writeTasks("more-tasks", answerTasks(30)),
    attribution: false,
    verification: "none",
    rounds: 2,
    candidates: 3,
    searchEpisodes: 70,
  };
  return { ...made, config };
}

let status;
let episodes;
beforeAll(async () => {
  status = await (await pawl.run((await configure()).config)).wait();
  ({ episodes } = await pawl.episodes(status.id));
});

it("is the default, and combines the edits that helped separately, without the one that did harm", async () => {
  expect(status.result.diff.match(/^\+(Solve|Give).*/gm).sort()).toEqual([
    "+Solve the even ones.",
    "+Solve the odd ones.",
  ]);
  expect(status.history[1].candidates.map(({ race }) => race.fate)).toEqual([
    "kept",
    "kept",
    "dropped",
  ]);
  expect(status.versions).toHaveLength(2);
  expect((await pawl.audit(status.id)).edits[0]).toMatch(
    /^Round 1, candidate 1 \(kept\) added notes\.md: \+/,
  );
});

it("keeps to its episodes, gives each round fresh evidence, and notes what each author studied", () => {
  const searching = episodes.filter(({ purpose }) => !purpose.startsWith("test/"));
  expect(searching.length).toBeLessThanOrEqual(70);
  expect(new Set(searching.map(({ purpose }) => purpose))).toEqual(
    new Set(["train/1", "train/2", "race"]),
  );
  expect(status.history[1].candidates.map(({ proposal }) => proposal.studied.length)).toEqual([
    1, 1, 1,
  ]);
});

it("tests on fresh episodes, stops once the verdict is safe, and says what the gain cost", () => {
  expect(status.result).toMatchObject({
    test: { verdict: "better", difference: 1, tasks: 12 },
    testRepeats: 1,
    baselinePassAtK: { k: 1, score: 0 },
  });
  expect(episodes.filter(({ purpose }) => purpose.startsWith("test/"))).toHaveLength(24);
  const { baseline, candidate } = status.result.tokensPerTask;
  expect(candidate).toBeGreaterThan(baseline);
});

it("gives the same result when failures finish first, slots differ, and the worker is killed", async () => {
  const [reached, killed] = [latch(), latch()];
  let calls = 0;
  const uneven = async (request) => {
    if (++calls === 45) {
      reached.open();
      await killed.opened;
    }
    const reply = executor(request);
    await sleep(reply.calls.length > 1 ? request.seed % 400 : 0);
    return reply;
  };
  const made = await configure({ executor: uneven });
  const run = await pawl.run({ ...made.config, concurrency: 7 });
  await reached.opened;
  process.kill((await pawl.up()).pids.worker, "SIGKILL");
  killed.open();
  const shaken = await run.wait();
  expect(shaken.history).toEqual(status.history);
  expect({ ...shaken.result, earlierTestUses: 0 }).toEqual(status.result);
  expect(shaken.spent.episodes).toBe(status.spent.episodes);
  expect(repeatedCalls(made.executor)).toBeLessThanOrEqual(7);
});

it("plans within a budget, takes another round, and can be finished in mid-race", async () => {
  const held = latch();
  const slow = async (request) => {
    if (!isSelfUpdate(request) && roundOf(request) === 2) await held.opened;
    return optimizer(request);
  };
  const { searchEpisodes: _, ...config } = (await configure({ optimizer: slow })).config;
  const run = await pawl.run({ ...config, rounds: 1, budget: { episodes: 60 } });
  await pawl.resume(run.id, { rounds: 3, budget: { episodes: 500 } });
  const { estimatedEpisodes } = await untilStatus(project, run.id, {
    round: 2,
    phase: "proposing",
  });
  await pawl.resume(run.id, { finish: true });
  held.open();
  const { result, history } = await run.wait();
  expect(estimatedEpisodes).toBeLessThanOrEqual(60);
  expect(result.stopReason).toBe("the user ended the search after 1 of 3 rounds");
  expect(history).toHaveLength(2);
});
