import { PLANNER_PROMPT, Planner } from "../build/planner.js";
import { type Checks, checksSchema, stageTask } from "../build/stage.js";
import { Workplace } from "../build/workplace.js";
import {
  buildKeys,
  buildSpecSchema,
  iterationSchema,
  type Stage,
  stageSchema,
} from "../domain/build.js";
import { type EpisodeKey, EVERY_PATH } from "../domain/episode.js";
import { purposes } from "../domain/purpose.js";
import { qaOf } from "../domain/qa.js";
import { manifestOf, NO_CHANGES } from "../grading/changes.js";
import { TaskBench } from "../grading/task-bench.js";
import { converse } from "./conversation.js";
import { PausedError } from "./gate.js";
import type { Problem, RunContext } from "./run-context.js";

const LISTED_FILES = 100;
const SUBJECT_CHARACTERS = 72;

function workplaceOf({ id, spec, store }: RunContext): Promise<Workplace> {
  return Workplace.open(id, buildSpecSchema.parse(spec.build), store.content);
}

async function stageOf({ id, store }: RunContext, iteration: number): Promise<Stage> {
  return stageSchema.parse(await store.diagnoses.find(id, buildKeys.stage(iteration), stageSchema));
}

/** Has the planner make the iteration's stage, and names the executor's episode on it. */
export async function planIteration(
  run: RunContext,
  iteration: number,
  parent: string,
  signal: AbortSignal,
): Promise<EpisodeKey | "paused"> {
  const plan = (): Promise<Stage> => makeStage(run, iteration, parent, signal);
  try {
    await run.store.diagnoses.ensure(run.id, buildKeys.stage(iteration), stageSchema, plan);
  } catch (error) {
    if (error instanceof PausedError) return "paused";
    throw error;
  }
  const harness = run.spec.harnesses[0];
  return { purpose: purposes.iteration(iteration), harness, task: iteration, repeat: 0 };
}

async function makeStage(
  run: RunContext,
  iteration: number,
  parent: string,
  signal: AbortSignal,
): Promise<Stage> {
  const { findings, diagnoses, content } = run.store;
  const qa = qaOf(run.id);
  const workplace = await workplaceOf(run);
  const standings = await findings.standings(qa);
  const planner = new Planner({
    iteration,
    standings,
    specification: workplace.specification,
    latestBundle: findings.bundle.bind(findings, qa),
    previous: await diagnoses.find(run.id, buildKeys.iteration(iteration - 1), iterationSchema),
  });
  const bench = new TaskBench(await workplace.checkout(parent), await run.benchOptions(signal));
  await bench.inWorkspace({ gradedInPlace: false }, ({ sandbox }) => {
    const role = planner.role.bind(planner);
    const purpose = purposes.plan(iteration);
    return converse(
      run,
      "planner",
      { purpose, systemPrompt: PLANNER_PROMPT, sandbox, role },
      signal,
    );
  });

  const checks: Checks = [];
  for (const entry of standings) {
    const failed = entry.latest.verdict === "contradicts";
    const output = failed ? (await findings.bundle(qa, entry)).records[0]?.observation : undefined;
    checks.push({ ...entry, output });
  }
  const stored = await content.putJson(checksSchema.parse(checks));
  return { iteration, parent, plan: planner.plan, checks: stored, at: Date.now() };
}

/** The executor's task, made from the stage. Unlike a benchmark's, it may change its own tests. */
export async function stageProblem(run: RunContext, iteration: number): Promise<Problem> {
  const { content } = run.store;
  const workplace = await workplaceOf(run);
  const stage = await stageOf(run, iteration);
  const { task, uploads } = stageTask(
    await workplace.checkout(stage.parent),
    stage,
    await content.getJson(stage.checks, checksSchema),
    workplace.specification,
  );
  const manifest = await content.putJson(manifestOf(task.files.environment));
  return {
    task,
    uploads,
    plan: { mode: "fresh", expectedTests: [], editable: [EVERY_PATH], manifest },
  };
}

/** Commits what the executor left, be it nothing. Gives the commit. */
export async function commitIteration(run: RunContext, key: EpisodeKey): Promise<string> {
  const { content, diagnoses } = run.store;
  const { iteration, parent, plan, at } = await stageOf(run, key.task);
  const made = await diagnoses.ensure(
    run.id,
    buildKeys.iteration(iteration),
    iterationSchema,
    async () => {
      const { id = "", work, grade } = (await run.executorEpisode(key)) ?? {};
      const stored = work?.changes;
      const changes = stored
        ? { ...stored, written: await content.getTree(stored.written) }
        : NO_CHANGES;
      const goals = plan.priorities.map(({ goal }) => goal.replace(/\s+/g, " "));
      const subject = `Iteration ${iteration}: ${goals[0]}`.slice(0, SUBJECT_CHARACTERS);
      const message = `${subject}\n\n${goals.map((goal) => `- ${goal}\n`).join("")}`;
      const { repository } = await workplaceOf(run);
      const { commit, changedFiles } = await repository.commit({ parent, message, at, changes });
      return {
        iteration,
        commit,
        plan,
        episode: id,
        outcome: grade?.outcome ?? "error",
        changedFiles: changedFiles.slice(0, LISTED_FILES),
        branchProblem: await repository.moveBranch(
          buildSpecSchema.parse(run.spec.build).branch,
          commit,
        ),
      };
    },
  );
  return made.commit;
}
