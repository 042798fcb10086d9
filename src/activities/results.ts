import type { Comparison, Outcome } from "../domain/comparison.js";
import type { Arm } from "../domain/episode.js";
import { testArms } from "../domain/purpose.js";
import type { Conclusion, EvolutionResult, HarnessReport } from "../domain/run.js";
import type { Split } from "../domain/task.js";
import { HOOKS_FILE, sizeOf } from "../harness/layout.js";
import { compareOutcomes } from "../search/compare.js";
import type { Episode } from "../store/episodes.js";
import { summarizeEpisodes } from "../store/summaries.js";
import type { RunContext } from "./run-context.js";

export type Selection = Pick<EvolutionResult, "harness" | "selectedRound" | "stopReason"> & {
  /** The last round's harness, if it was tested too. */
  last?: string | undefined;
};

type Side = Arm & { episodes: Episode[] };

function outcomeOf({ grade }: Episode): Outcome {
  return grade?.outcome ?? "error";
}

function countHarnessErrors(episodes: readonly Episode[]): number {
  return episodes.filter(({ work }) => (work?.use.errors ?? 0) > 0).length;
}

async function readSide(run: RunContext, arm: Arm): Promise<Side> {
  return { ...arm, episodes: await run.store.episodes.list(run.id, arm.purpose) };
}

export async function readSweep(
  run: RunContext,
  arm: Arm,
): Promise<{ outcomes: Outcome[]; harnessErrors: number }> {
  const { episodes } = await readSide(run, arm);
  return { outcomes: episodes.map(outcomeOf), harnessErrors: countHarnessErrors(episodes) };
}

/** The difference that an edit made, by the validation sweeps before and after it. */
export async function measureEdit(
  run: RunContext,
  before: Arm,
  after: Arm,
): Promise<Pick<Comparison, "difference" | "interval">> {
  const { difference, interval } = compare(
    run,
    await readSide(run, before),
    await readSide(run, after),
    "validation",
  );
  return { difference, interval };
}

export async function measurementResult(
  run: RunContext,
  arms: readonly Arm[],
): Promise<Conclusion> {
  const sides = await Promise.all(arms.map((arm) => readSide(run, arm)));
  const reports = await Promise.all(sides.map((side) => reportOn(run, side)));
  const [first, second] = sides as [Side, Side?];
  if (second) return { state: "completed", compare: { ...compare(run, first, second), reports } };

  const outcomes = first.episodes.map(outcomeOf);
  const errors = outcomes.filter((outcome) => outcome === "error").length;
  const passes = outcomes.filter((outcome) => outcome === "pass").length;
  const score = passes / Math.max(1, outcomes.length - errors);
  const episodes = summarizeEpisodes(first.episodes, run.tasks);
  return { state: "completed", eval: { harness: first.harness, score, errors, episodes, reports } };
}

export async function evolutionResult(run: RunContext, selection: Selection): Promise<Conclusion> {
  const [initialHarness] = run.spec.harnesses;
  const { last } = selection;
  const arms = testArms(initialHarness, selection.harness, last);
  const sides = await Promise.all(arms.map((arm) => readSide(run, arm)));
  const sideOf = (hash: string): Side => sides.find(({ harness }) => harness === hash) as Side;
  const [baseline, candidate] = [sideOf(initialHarness), sideOf(selection.harness)];
  const hasOod = run.tasks.some(({ split }) => split === "ood");
  return {
    state: "completed",
    evolution: {
      ...selection,
      initialHarness,
      test: compare(run, baseline, candidate, "test"),
      ood: hasOod ? compare(run, baseline, candidate, "ood") : undefined,
      last:
        last === undefined
          ? undefined
          : { harness: last, test: compare(run, baseline, sideOf(last), "test") },
      earlierTestUses: await run.store.runs.otherTestUses(run.id),
      reports: await Promise.all(
        [...new Set([baseline, candidate])].map((side) => reportOn(run, side)),
      ),
    },
  };
}

function compare(run: RunContext, baseline: Side, candidate: Side, split?: Split): Comparison {
  const byTask = ({ episodes }: Side): Outcome[][] => {
    const outcomes = run.tasks.map((): Outcome[] => []);
    for (const episode of episodes) outcomes[episode.task]?.push(outcomeOf(episode));
    return outcomes;
  };
  const [before, after] = [byTask(baseline), byTask(candidate)];
  const pairs = run.tasks.flatMap(({ id, family, split: own }, task) =>
    own === split
      ? { task: id, family, baseline: before[task] ?? [], candidate: after[task] ?? [] }
      : [],
  );
  const comparison = compareOutcomes(pairs);
  if (baseline !== candidate) return comparison;
  const errors = comparison.errors / 2;
  const caveat = "the initial harness was selected, so it was tested alone";
  return { ...comparison, interval: [0, 0], errors, caveat };
}

async function reportOn(run: RunContext, { harness, episodes }: Side): Promise<HarnessReport> {
  const { skills, tools, hooks } = await run.harness(harness);
  const parts = [
    ...skills.map(({ name }) => `skills/${name}/SKILL.md`),
    ...tools.map(({ file }) => file),
    ...Object.keys(hooks).map((hook) => `${HOOKS_FILE}:${hook}`),
  ];
  const episodesUsing = (part: string): number =>
    episodes.filter(({ work }) => work?.use.counts[part]).length;
  const tokens = episodes.reduce((sum, episode) => sum + episode.tokens, 0);
  return {
    harness,
    characters: sizeOf(await run.store.content.getHarness(harness)),
    tokensPerEpisode: Math.round(tokens / Math.max(1, episodes.length)),
    use: Object.fromEntries(parts.map((part) => [part, episodesUsing(part)])),
    unused: parts.filter((part) => episodesUsing(part) === 0),
    checkedAfterLastEdit:
      episodes.filter(({ work }) => work?.checked).length / Math.max(1, episodes.length),
    episodes: episodes.length,
    episodesWithHarnessErrors: countHarnessErrors(episodes),
    firstError: await firstHarnessError(run, episodes),
  };
}

async function firstHarnessError(
  run: RunContext,
  episodes: readonly Episode[],
): Promise<HarnessReport["firstError"]> {
  const episode = episodes.find(({ work }) => work?.use.errors);
  const journal = episode ? await run.store.episodes.journal(episode) : [];
  const [message] = journal.flatMap(
    (entry) => (entry.kind === "return" && entry.failure?.message) || [],
  );
  return episode && message ? { episode: episode.id, message } : undefined;
}
