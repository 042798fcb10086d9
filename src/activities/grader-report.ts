/** Measures a run's grader once its selection is over. Only this file reads the locked set. */
import { z } from "zod";
import { cutMiddle } from "../agent/tool.js";
import {
  type Grader,
  type GraderReport,
  type Item,
  type JudgedItem,
  judgedItemSchema,
  type LabelledItem,
} from "../domain/grader.js";
import { seedFrom } from "../domain/hash.js";
import { isFinalTest } from "../domain/purpose.js";
import type { Conclusion } from "../domain/run.js";
import { distinct, outputsOf } from "../graders/outputs.js";
import { tryWrongSolutions } from "../graders/test-check.js";
import { rubricOf } from "../grading/rubric.js";
import { TaskBench } from "../grading/task-bench.js";
import { agreementOf, findCollapse, isMistake, measure } from "../search/grader/agreement.js";
import { seededRandom, shuffled } from "../search/random.js";
import { unlessCollapsed } from "../search/verdicts.js";
import type { Episode } from "../store/episodes.js";
import { type Gate, throughGate } from "./gate.js";
import {
  forEachItem,
  givenOutputs,
  graderSettings,
  labelledIn,
  panelFor,
  recordsOf,
} from "./panel.js";
import type { RunContext } from "./run-context.js";

const LISTED_MISTAKES = 10;
const KEPT_CHARACTERS = 2000;
/** Like the final test, it may spend what the search had to leave. */
const PURPOSE = "test/grader";
const AUDIT = {
  failure: "The output breaks its task or the contract.",
  question: "Does the output fail to do the task, or break the contract in any way?",
};

export function measureGrader(run: RunContext, signal: AbortSignal): Promise<unknown> {
  return throughGate(run, { id: PURPOSE, purpose: PURPOSE }, signal, async (gate) => {
    if (await recordsOf(run).report()) return;
    await (run.spec.testCheck ? measureTests : measureDetectors)(run, gate, signal);
  });
}

/** Takes back every `better` in a conclusion, however deep it lies, if the grader has collapsed. */
export async function heldToGrader(run: RunContext, conclusion: Conclusion): Promise<Conclusion> {
  const collapsed = (await recordsOf(run).report())?.collapsed;
  if (!collapsed) return conclusion;
  return JSON.parse(JSON.stringify(conclusion), (_, value) =>
    value?.verdict === "better" ? unlessCollapsed(value, collapsed) : value,
  );
}

async function measureDetectors(run: RunContext, gate: Gate, signal: AbortSignal): Promise<void> {
  const locked = await labelledIn(run, run.spec.grader?.locked);
  const items = locked.length > 0 ? locked : await labelledIn(run, run.spec.grader?.anchors);
  if (items.length === 0) return;

  const panel = panelFor(run, gate, signal);
  const judgeAll = (grader: Grader): Promise<JudgedItem[]> =>
    forEachItem(run, items, async (item) => kept(item, await panel.verdict(grader, item)));
  const records = recordsOf(run);
  const { grader, version } = await records.inUse();
  const first = (await records.versions())[0]?.grader;
  const judged = await judgeAll(grader);
  const start = first && version > 0 ? await judgeAll(first) : undefined;

  const episodes = (await run.store.episodes.list(run.id)).filter(
    ({ role }) => role === "executor",
  );
  const report: GraderReport = {
    ...summarize(judged, start),
    reference: locked.length > 0 ? "locked" : "anchors",
    audit: await audit(run, gate, signal, grader, { episodes, items }),
    firing: firingIn(episodes),
  };
  await records.addReport(report, judged);
}

async function measureTests(run: RunContext, gate: Gate, signal: AbortSignal): Promise<void> {
  const { store, spec } = run;
  const labelled = await labelledIn(run, spec.testCheck?.labelled);
  const tried = await forEachItem(run, run.tasks, ({ id, hash, grading }) =>
    store.diagnoses.ensure(run.id, `test-check/${hash}`, z.array(judgedItemSchema), async () => {
      await gate.pass();
      const bench = new TaskBench(
        await store.content.getTask(hash),
        await run.benchOptions(signal),
      );
      const judged = await tryWrongSolutions(bench, await rubricOf(grading, store.content), {
        mutants: spec.testCheck?.mutants ?? 0,
        labelled: labelled.filter(({ task }) => task === id),
        random: seededRandom(seedFrom(spec.config.seed, hash)),
      });
      return judged.map((item) => kept(item, item.verdict));
    }),
  );
  const judged = tried.flat();
  const report = { ...summarize(judged), reference: "wrong solutions" as const, firing: [] };
  await recordsOf(run).addReport(report, judged);
}

function kept(item: Omit<LabelledItem, "hash">, verdict: JudgedItem["verdict"]): JudgedItem {
  const { task, family, label, reason, group } = item;
  const output = cutMiddle(item.output, KEPT_CHARACTERS);
  return { task, family, label, reason, group, output, verdict };
}

function summarize(
  judged: readonly JudgedItem[],
  start?: readonly JudgedItem[],
): Omit<GraderReport, "reference" | "firing"> {
  const names = [...new Set(judged.flatMap(({ group }) => group ?? []))].sort();
  const groups = names.map((group) => {
    const isIn = (item: JudgedItem): boolean => item.group === group;
    return { group, ...measure(judged.filter(isIn), start?.filter(isIn)) };
  });
  const measured = measure(judged, start);
  const mistakes = judged.filter(isMistake).slice(0, LISTED_MISTAKES);
  return { ...measured, groups, mistakes, collapsed: findCollapse(measured) };
}

/** The judge sees the task, the contract and the output, and neither a label nor the grader's verdict. */
async function audit(
  run: RunContext,
  gate: Gate,
  signal: AbortSignal,
  grader: Grader,
  { episodes, items }: { episodes: readonly Episode[]; items: readonly Item[] },
): Promise<GraderReport["audit"]> {
  const { store, spec, tasks } = run;
  const { judge } = graderSettings(run);
  if (!judge) return undefined;
  const scored = episodes.filter(
    ({ purpose }) => spec.kind !== "evolution" || isFinalTest(purpose),
  );
  const sources = [await outputsOf(store, tasks, scored, grader.output), await givenOutputs(run)];
  const outputs = distinct<Item>(sources.find(({ length }) => length > 0) ?? items);
  const sample = shuffled(outputs, seededRandom(spec.config.seed)).slice(0, judge.sample);

  const [ours, theirs] = [panelFor(run, gate, signal), panelFor(run, gate, signal, "judge")];
  const heard = await forEachItem(run, sample, async (item) => {
    const { answer, why } = await theirs.read(grader, AUDIT, item);
    if (answer === "abstain") return [];
    const label = answer === "clean" ? "pass" : "fail";
    const said = { ...item, label, reason: why || undefined, group: undefined } as const;
    return [kept(said, await ours.verdict(grader, item))];
  });
  const judged = heard.flat();
  return {
    ...agreementOf(judged),
    model: judge.model,
    unanswered: sample.length - judged.length,
    mistakes: judged.filter(isMistake).slice(0, LISTED_MISTAKES),
  };
}

function firingIn(episodes: readonly Episode[]): GraderReport["firing"] {
  const arms = [...new Set(episodes.map(({ purpose }) => purpose))]
    .filter((purpose) => /^(validation|test|eval|compare)\b/.test(purpose))
    .sort((a, b) => Number(isFinalTest(a)) - Number(isFinalTest(b)) || roundIn(a) - roundIn(b));
  return arms.map((purpose) => {
    const arm = episodes.filter((episode) => episode.purpose === purpose);
    const fired = arm.flatMap(({ grade }) => grade?.grader?.fired ?? []);
    const shareOf = (name: string): number =>
      fired.filter(({ detector }) => detector === name).length / arm.length;
    const shares = Object.fromEntries(fired.map(({ detector }) => [detector, shareOf(detector)]));
    return { purpose, shares };
  });
}

function roundIn(purpose: string): number {
  return Number(purpose.split("/")[1]) || 0;
}
