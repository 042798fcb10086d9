import { surveyEpisodes } from "../../src/diagnosis/survey.js";
import { diagnosisKeys, surveySchema } from "../../src/domain/diagnosis.js";
import { conductSchema } from "../../src/domain/optimizer-version.js";
import { purposes } from "../../src/domain/purpose.js";
import type { Candidate, Conclusion } from "../../src/domain/run.js";
import { compareOutcomes } from "../../src/search/compare.js";
import { summarizeValidation } from "../../src/search/paper.js";
import { summarizeEpisodes } from "../../src/store/summaries.js";
import { TrainingView } from "../../src/store/training-view.js";
import { times } from "../diagnosis/draws.js";
import { inventJournal } from "./journals.js";
import type { RunWriter } from "./run-writer.js";

const CANDIDATES = [1, 2, 3];

export type Shape = { train: number; validation: number; test: number; rounds: number };

function harnessOf({ store }: RunWriter, rules: number, last = ""): Promise<string> {
  const kept = times(rules, (rule) => `- Rule ${rule + 1}: read the failing test first.\n`);
  return store.content.putHarness({ "AGENTS.md": `Fix the bug.\n${kept.join("")}${last}` });
}

async function outcomesOf({ store, run }: RunWriter, purpose: string, task?: number) {
  return (await store.episodes.list(run, purpose, task)).map(
    ({ grade }) => grade?.outcome ?? "error",
  );
}

async function inventCandidate(
  writer: RunWriter,
  [round, number]: [number, number],
  train: readonly number[],
): Promise<Candidate> {
  const { store, run, random } = writer;
  const harness = await harnessOf(writer, round, number === 1 ? "" : `- Idea ${number}.\n`);
  const conversation = { purpose: purposes.candidate(round, number), harness, task: -1, repeat: 0 };
  await writer.episode(conversation, inventJournal(30, random));
  await writer.sweep(
    { purpose: purposes.probe(round, number, 1), harness },
    train.slice(0, 6),
    0.5,
  );
  await writer.sweep(
    { purpose: purposes.screening(round, number), harness },
    train.slice(0, 12),
    0.5,
  );
  await store.diagnoses.ensure(
    run,
    diagnosisKeys.conduct(round, number),
    conductSchema,
    async () => ({
      version: round - 1,
      result: "proposed" as const,
      tools: { verify: { calls: 1, errors: 0 } },
      probes: 1,
      probeUnits: 6,
    }),
  );
  const edit = { description: "changed AGENTS.md", fingerprint: harness };
  const claims = { expectedFixes: train.slice(0, 4), risks: [], verifiedFixes: [], studied: [] };
  const summary = `Tell the agent to read the failing test first, in way ${round}.${number}.`;
  return {
    number,
    proposal: { harness, summary, edit, ...claims, baseRound: round - 1 },
    screening: { fixed: 4 - number, broken: 0, errors: 0 },
  };
}

/** A run of the `paper` protocol. It is left open, and its conclusion returned. */
export async function inventEvolution(writer: RunWriter, shape: Shape): Promise<Conclusion> {
  const { store, run } = writer;
  const train = await writer.addTasks(shape.train, "train");
  const validating = await writer.addTasks(shape.validation, "validation");
  const test = await writer.addTasks(shape.test, "test");
  const initial = await harnessOf(writer, 0);
  await writer.create(
    { kind: "evolution", harnesses: [initial], optimizerHarness: initial },
    shape.rounds,
  );
  const view = new TrainingView(store, run, writer.tasks);
  const skillAt = (round: number): number => 0.4 + (0.2 * round) / shape.rounds;

  let harness = initial;
  for (let round = 0; round <= shape.rounds; round++) {
    const candidates: Candidate[] = [];
    if (round > 0) {
      await writer.sweep({ purpose: purposes.train(round), harness }, train, skillAt(round - 1));
      await store.diagnoses.ensure(run, diagnosisKeys.survey(round), surveySchema, async () =>
        surveyEpisodes(await view.episodes(purposes.train(round))),
      );
      for (const number of CANDIDATES)
        candidates.push(await inventCandidate(writer, [round, number], train));
      harness = await harnessOf(writer, round);
      await store.versions.add(run, {
        version: round,
        parent: round - 1,
        harness,
        state: "adopted",
        sentBack: [],
      });
    }
    const purpose = purposes.validation(round);
    await writer.sweep({ purpose, harness }, validating, skillAt(round));
    const before = round > 0 ? await outcomesOf(writer, purposes.validation(round - 1)) : undefined;
    const counts = { flips: 0, harnessErrors: 0 };
    await store.runs.putRound(run, {
      round,
      harness,
      candidates,
      validation: summarizeValidation(before, await outcomesOf(writer, purpose), counts),
      ...(round > 0 && {
        winner: 1,
        edit: { description: "changed AGENTS.md", difference: 0.01, interval: [-0.04, 0.06] },
      }),
    });
  }

  const [baseline, candidate] = [purposes.test("baseline"), purposes.test("candidate")];
  for (const repeat of [0, 1]) {
    await writer.sweep({ purpose: baseline, harness: initial }, test, skillAt(0), repeat);
    await writer.sweep({ purpose: candidate, harness }, test, skillAt(shape.rounds), repeat);
  }
  const pairs = await Promise.all(
    test.map(async (task) => ({
      task: writer.tasks[task]?.id ?? "",
      family: String(task),
      baseline: await outcomesOf(writer, baseline, task),
      candidate: await outcomesOf(writer, candidate, task),
    })),
  );
  return {
    state: "completed",
    evolution: {
      ...{ harness, initialHarness: initial, selectedRound: shape.rounds, stopReason: "invented" },
      ...{ testRepeats: 2, earlierTestUses: 0, reports: [], breakdown: {} },
      test: compareOutcomes(pairs),
      tokensPerTask: { baseline: 184_000, candidate: 184_000 },
      baselinePassAtK: { k: 2, score: 0.5 },
    },
  };
}

/** A QA that has weighed each of the run's episodes, for a claim that its task was fixed. */
export async function inventFindings(writer: RunWriter): Promise<void> {
  const ledger = await writer.addQa();
  for (const { id, task, harness, outcome } of await writer.store.outlines.episodes(writer.run)) {
    if (!outcome) continue;
    const name = writer.tasks[task]?.id;
    await ledger.record(
      { id: `fix-1.1-${task}`, kind: "fix", claim: `Candidate 1 of round 1 fixes ${name}`, task },
      {
        key: id,
        subject: { kind: "harness", hash: harness },
        verdict: outcome === "pass" ? "supports" : "contradicts",
        summary: `an episode's outcome was ${outcome}`,
        records: [{ type: "episode", episode: id, task: name, observation: outcome }],
      },
    );
  }
}

/** Its result names every episode, which makes it the heaviest kind of status. */
export async function inventEval(writer: RunWriter, size: number, repeats: number): Promise<void> {
  const { store, run } = writer;
  const tasks = await writer.addTasks(size);
  const harness = await harnessOf(writer, 0);
  await writer.create({ kind: "eval", harnesses: [harness] });
  for (let repeat = 0; repeat < repeats; repeat++)
    await writer.sweep({ purpose: purposes.eval, harness }, tasks, 0.5, repeat);
  const episodes = summarizeEpisodes(await store.episodes.list(run), writer.tasks);
  const score = episodes.filter(({ outcome }) => outcome === "pass").length / episodes.length;
  await store.runs.conclude(run, {
    state: "completed",
    eval: { harness, score, errors: 0, episodes, reports: [] },
  });
}
