import { type Grade, type GradingPlan, ungraded, type Work } from "../domain/episode.js";
import { checkedAfterLastEdit, stepsOf } from "../domain/trace.js";
import { gradeChanges, type Rubric, rubricOf, settle } from "../grading/grade.js";
import type { TaskBench } from "../grading/task-bench.js";
import { skillUploads } from "../harness/layout.js";
import type { Harness } from "../harness/load.js";
import { type Sandbox, TooLargeError } from "../sandbox/sandbox.js";
import type { Claim } from "../store/episodes.js";
import type { Store } from "../store/store.js";
import { Effects, type PaidModel, rebuildSandbox } from "./effects.js";
import { executorRole } from "./executor.js";
import { Journal } from "./journal.js";
import { runAgent } from "./loop.js";

const LISTED_FILES = 20;

export type EpisodeSetup = {
  store: Store;
  claim: Claim;
  bench: TaskBench;
  plan: GradingPlan;
  harness: Harness;
  model: PaidModel;
  seedKey: string;
  limits: { maxTurns: number; timeoutSeconds: number; commandTimeoutSeconds: number };
};

/** Takes an executor's episode from wherever its record ends to a grade. */
export async function playEpisode(setup: EpisodeSetup): Promise<Grade> {
  const { store, claim, bench, plan } = setup;
  const rubric = await rubricOf(plan, store.content);
  if (!claim.episode.work?.changes) {
    const graded = await doTheWork(setup, rubric);
    if (graded) return graded;
  }
  const { written = "", deleted = [] } = claim.episode.work?.changes ?? {};
  return gradeChanges(bench, rubric, { written: await store.content.getTree(written), deleted });
}

/** Stores the agent's changes. Returns a grade only if the episode needs no fresh sandbox for it. */
async function doTheWork(setup: EpisodeSetup, rubric: Rubric): Promise<Grade | undefined> {
  const { store, claim, bench, harness } = setup;
  const gradedInPlace = rubric.mode === "in-place";
  const uploads = skillUploads(harness);

  return bench.inWorkspace(
    { gradedInPlace, uploads, watch: "commands" },
    async ({ sandbox, changesFrom, verifyInPlace }) => {
      const work = await act(setup, sandbox);
      if (work.ending === "harness-failed" || gradedInPlace) {
        await claim.saveWork(work);
        if (work.problem) return ungraded("fail", work.problem);
        return settle(bench, rubric, () => verifyInPlace(rubric.expectedTests));
      }
      try {
        const { written, deleted } = await changesFrom(rubric.manifest);
        const changes = { written: await store.content.putTree(written), deleted };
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

async function act(setup: EpisodeSetup, sandbox: Sandbox): Promise<Work> {
  const { store, claim, bench, harness, model, seedKey, limits } = setup;
  const journal = new Journal(await store.episodes.journal(claim.episode), claim);
  await rebuildSandbox(journal, sandbox);
  const effects = new Effects({
    journal,
    model,
    seedKey,
    shell: { sandbox, commandTimeoutSeconds: limits.commandTimeoutSeconds },
    timeoutSeconds: Math.min(limits.timeoutSeconds, bench.task.agent.timeoutSeconds ?? Infinity),
  });
  const role = executorRole(bench.task.instruction, limits.maxTurns, effects);
  const result = await runAgent(role, harness, effects);
  return { ...result, checked: checkedAfterLastEdit(stepsOf(journal.entries)), changedFiles: [] };
}
