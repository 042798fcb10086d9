import { type Grade, type GradingPlan, ungraded, type Work } from "../domain/episode.js";
import type { FileTree } from "../domain/files.js";
import { tokensSpentIn } from "../domain/journal.js";
import { checkedAfterLastEdit, stepsOf } from "../domain/trace.js";
import { changesToCarry } from "../grading/carry.js";
import type { Changes } from "../grading/changes.js";
import { gradeChanges, gradeInPlace } from "../grading/grade.js";
import { type Rubric, rubricOf } from "../grading/rubric.js";
import type { TaskBench } from "../grading/task-bench.js";
import type { Harness } from "../harness/load.js";
import type { Session } from "../outside/session.js";
import { type Sandbox, TooLargeError } from "../sandbox/sandbox.js";
import type { Claim, Episode } from "../store/episodes.js";
import type { Store } from "../store/store.js";
import { Effects, type EffectsOptions, type PaidModel } from "./effects.js";
import { executorRole } from "./executor.js";
import { ForkEffects, OffTheTape, offTheTape, RecordingEffects } from "./fork.js";
import { Journal, type JournalWriter } from "./journal.js";
import { runAgent } from "./loop.js";
import { Recorder } from "./recorder.js";
import type { Exchange } from "./tape.js";
import { announceSkills, equipmentOf, serverTools, withTaskSkills } from "./task-equipment.js";

const LISTED_FILES = 20;
const NOWHERE: JournalWriter = { append: async () => {} };

export type EpisodeSetup = {
  store: Store;
  claim: Claim;
  bench: TaskBench;
  plan: GradingPlan;
  harness: Harness;
  /** Files outside the working directory, besides the harness's. */
  uploads?: Record<string, FileTree> | undefined;
  /** A graded episode of the same task to fork from, and its harness. */
  source?: { episode: Episode; harness: Harness } | undefined;
  /** Does the work in place of Pawl's own loop. */
  outside?: Session;
  model: PaidModel;
  seedKey: string;
  limits: {
    maxTurns: number;
    timeoutSeconds: number;
    commandTimeoutSeconds: number;
    maxTokens?: number;
  };
};

/** Takes an executor's episode from wherever its record ends to a grade. */
export async function playEpisode(setup: EpisodeSetup): Promise<Grade> {
  const grade = await playToGrade(setup);
  const fork = setup.claim.episode.work?.fork;
  const carried = fork?.paidCalls === 0 && grade.outcome === setup.source?.episode.grade?.outcome;
  return { ...grade, carried: carried || undefined };
}

async function playToGrade(setup: EpisodeSetup): Promise<Grade> {
  const { store, claim, bench, plan } = setup;
  const rubric = await rubricOf(plan, store.content);
  if (!claim.episode.work?.changes) {
    const source = await recordSource(setup);
    const graded =
      (source && (await carryOver(setup, source))) ?? (await doTheWork(setup, rubric, source));
    if (graded) return graded;
  }
  const { written = "", deleted = [], ...rest } = claim.episode.work?.changes ?? {};
  return gradeChanges(bench, rubric, {
    ...rest,
    written: await store.content.getTree(written),
    deleted,
  });
}

async function recordSource(setup: EpisodeSetup): Promise<Exchange[] | undefined> {
  const { store, source } = setup;
  if (!source) return undefined;
  const journal = new Journal(await store.episodes.journal(source.episode), NOWHERE);
  const effects = new RecordingEffects({ ...optionsFor(setup, journal), model: offTheTape });
  await act({ ...setup, harness: source.harness }, effects);
  return effects.exchanges;
}

/** The source's grade, if the harness changes nothing in it. That takes no model and no sandbox. */
async function carryOver(setup: EpisodeSetup, source: Exchange[]): Promise<Grade | undefined> {
  const { store, claim } = setup;
  const { work: before, grade } = setup.source?.episode ?? {};
  if (before?.problem || (await store.episodes.journal(claim.episode)).length > 0) return undefined;
  const journal = new Journal([], NOWHERE);
  const effects = new ForkEffects({ ...optionsFor(setup, journal), model: offTheTape }, source);
  const work = await act(setup, effects).catch((error: unknown) => {
    if (!(error instanceof OffTheTape)) throw error;
  });
  if (!work || work.problem || !effects.tape.ranEveryCommand) return undefined;
  await copyCheckpoints(setup);
  await claim.append(0, journal.entries);
  await claim.saveWork({
    ...work,
    changes: before?.changes,
    changedFiles: before?.changedFiles ?? [],
  });
  return grade;
}

/** Stores the agent's changes. Returns a grade only if the episode needs no fresh sandbox for it. */
async function doTheWork(
  setup: EpisodeSetup,
  rubric: Rubric,
  source: Exchange[] | undefined,
): Promise<Grade | undefined> {
  const { store, claim, bench, harness, outside } = setup;
  const gradedInPlace = rubric.mode === "in-place";
  const furnishings = outside?.furnishings ?? harness.furnishings();
  const uploads = { ...setup.uploads, ...furnishings.uploads };

  return bench.inWorkspace(
    { gradedInPlace, ...furnishings, uploads, watch: "commands" },
    async ({ sandbox, changesFrom, verifyInPlace }) => {
      const read = (room = rubric.room): Promise<Changes> => changesFrom(rubric.manifest, room);
      const work = await (outside?.work(sandbox, read) ?? actIn(sandbox, setup, source));
      if (work.ending === "harness-failed" || gradedInPlace) {
        await claim.saveWork(work);
        if (work.problem) return ungraded("fail", work.problem);
        return gradeInPlace(bench, rubric, { verifyInPlace });
      }
      try {
        const { written, deleted, ...rest } = await changesToCarry(bench, rubric, read);
        const changes = { ...rest, written: await store.content.putTree(written), deleted };
        const files = written.filter(({ kind }) => kind !== "directory").map(({ path }) => path);
        const changedFiles = [...files, ...deleted].slice(0, LISTED_FILES);
        await claim.saveWork({ ...work, changes, changedFiles });
        return undefined;
      } catch (error) {
        if (!(error instanceof TooLargeError)) throw error;
        await claim.saveWork(work);
        return ungraded("fail", `the agent's files are too large to grade: ${error.message}`);
      }
    },
  );
}

async function actIn(sandbox: Sandbox, setup: EpisodeSetup, source?: Exchange[]): Promise<Work> {
  const { store, claim, limits } = setup;
  const journal = new Journal(await store.episodes.journal(claim.episode), claim);
  const recorder = new Recorder(sandbox, claim.checkpoints);
  const shell = { sandbox, recorder, commandTimeoutSeconds: limits.commandTimeoutSeconds };
  const options = { ...optionsFor(setup, journal), shell };
  // A fork that has been resumed or restarted has a state of its own.
  const skipsCommands = journal.entries.length === 0 && (await copyCheckpoints(setup));
  const effects = source ? new ForkEffects(options, source, skipsCommands) : new Effects(options);
  const work = await act(setup, effects);
  await effects.restore();
  return work;
}

async function copyCheckpoints({ claim, source }: EpisodeSetup): Promise<boolean> {
  return source !== undefined && claim.checkpoints.copyFrom(source.episode.id);
}

function optionsFor(
  { model, seedKey, limits, bench }: EpisodeSetup,
  journal: Journal,
): EffectsOptions {
  const timeoutSeconds = Math.min(
    limits.timeoutSeconds,
    bench.task.agent.timeoutSeconds ?? Infinity,
  );
  return { journal, model, seedKey, timeoutSeconds, maxTokens: limits.maxTokens };
}

async function act(
  { store, plan, bench, harness, limits, source }: EpisodeSetup,
  effects: Effects,
): Promise<Work> {
  const { tools, skills } = await equipmentOf(plan, store.content);
  const instruction = announceSkills(bench.task.instruction, skills);
  const role = executorRole(instruction, limits.maxTurns, effects, serverTools(tools, effects));
  const result = await runAgent(role, withTaskSkills(harness, skills), effects);
  const { entries } = effects.journal;
  const calls = entries.filter((entry) => entry.kind === "model");
  const shared = calls.filter((call) => call.shared);
  const fork = source && {
    source: source.episode.id,
    paidCalls: calls.length - shared.length,
    sharedCalls: shared.length,
    sharedTokens: tokensSpentIn(shared),
  };
  return { ...result, fork, checked: checkedAfterLastEdit(stepsOf(entries)), changedFiles: [] };
}
