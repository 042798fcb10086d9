/** The steps of one round of a grader's evolution. None of them reads the locked set or a task score. */
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import {
  type Detector,
  type Detectors,
  detectorsInUse,
  type Grader,
  type GraderRound,
  type Item,
  type LabelledItem,
  type Offer,
  offerSchema,
} from "../domain/grader.js";
import { distinct, outputsOf } from "../graders/outputs.js";
import type { Panel } from "../graders/panel.js";
import { commissionPrompt, type Example, parseOffers } from "../graders/proposer.js";
import { ModelError } from "../models/model.js";
import {
  type Cluster,
  clusterMistakes,
  clustersAsked,
  objectionToDetector,
} from "../search/grader/clusters.js";
import { type Anchor, retire, selectExpression } from "../search/grader/selection.js";
import { seededRandom, shuffled } from "../search/random.js";
import { type Gate, throughGate } from "./gate.js";
import {
  ask,
  forEachItem,
  givenOutputs,
  graderSettings,
  labelledIn,
  panelFor,
  recordsOf,
} from "./panel.js";
import type { RunContext } from "./run-context.js";

const UNLABELLED_SAMPLE = 40;
const offersSchema = z.array(offerSchema);

type Standing = { grader: Grader; pool: GraderRound["pool"]; earlier: Offer[] };
type Desk = Standing & {
  gate: Gate;
  panel: Panel;
  anchors: (LabelledItem & Anchor)[];
  clusters: Cluster[];
};

/** Says for how many clusters of mistakes a detector is to be written. */
export function findMistakes(
  run: RunContext,
  round: number,
  signal: AbortSignal,
): Promise<number | "paused"> {
  return atDesk(run, round, signal, async ({ clusters }) => clustersAsked(clusters));
}

/** Has the model write detectors for one cluster, and tests them on the anchors. */
export function writeDetectors(
  run: RunContext,
  round: number,
  index: number,
  signal: AbortSignal,
): Promise<unknown> {
  const purpose = `${offersKey(round)}${index}`;
  return atDesk(run, round, signal, async (desk) => {
    await run.store.diagnoses.ensure(run.id, purpose, offersSchema, async () => {
      const prompt = await promptFor(run, desk, desk.clusters[index]);
      const offered = await ask(run, desk.gate, "grader", purpose, prompt).then(
        (reply) => parseOffers(reply ?? "The request does not fit the model's context."),
        (error: unknown): Offer[] => {
          if (!(error instanceof ModelError)) throw error;
          return [{ name: "(no reply)", refused: error.message }];
        },
      );
      const tested: Offer[] = [];
      for (const offer of offered) tested.push(await test(run, desk, offer, tested));
      return tested;
    });
  });
}

/** Selects the round's expression, retires idle detectors, and says how many anchors it gets wrong. */
export function selectGrader(
  run: RunContext,
  round: number,
  signal: AbortSignal,
): Promise<number | "paused"> {
  return atDesk(run, round, signal, async ({ grader, pool, anchors, panel }) => {
    const unlabelled = await forEachItem(run, await unlabelledOutputs(run, grader), (item) =>
      panel.readings(grader, grader.detectors, item),
    );
    const evidence = { anchors, unlabelled };
    const selected = selectExpression(grader, Object.keys(pool), evidence, graderSettings(run));
    const offers = await offersOf(run, round);
    await recordsOf(run).addRound({
      round,
      offers,
      ...selected,
      ...retire(pool, selected.failsWhen),
    });
    return selected.mistakes;
  });
}

/** Makes the latest selection the grader in use, unless it is that already. */
export async function adoptGrader(run: RunContext, afterRound?: number): Promise<void> {
  const records = recordsOf(run);
  const { version, grader: before } = await records.inUse();
  const { grader } = await standingBefore(run, Infinity);
  if (isDeepStrictEqual(grader.failsWhen, before.failsWhen)) return;
  const adopted = { ...grader, detectors: detectorsInUse(grader) };
  await records.addVersion({ version: version + 1, grader: adopted, afterRound });
}

function offersKey(round: number): string {
  return `detectors/${round}/`;
}

async function offersOf(run: RunContext, round: number): Promise<Offer[]> {
  return (await run.store.diagnoses.under(run.id, offersKey(round), offersSchema)).flat();
}

/** The grader as the last round left it, holding the whole pool and this round's new detectors. */
async function standingBefore(run: RunContext, round: number): Promise<Standing> {
  const records = recordsOf(run);
  const start = (await records.versions())[0]?.grader as Grader;
  const rounds = (await records.rounds()).filter((record) => record.round < round);
  const last = rounds.at(-1);
  const fresh = await offersOf(run, round);
  const fixed = detectorsInUse({ ...start, failsWhen: undefined });
  const given = Object.entries(detectorsInUse({ ...start, always: [] }));
  const spare = Object.entries(start.detectors).filter(([name]) => !Object.hasOwn(fixed, name));
  const entering = [
    ...(last ? [] : [...given, ...spare]),
    ...fresh.flatMap(({ name, detector, refused }) =>
      detector && !refused ? [[name, detector] as const] : [],
    ),
  ];
  const pool: GraderRound["pool"] = {
    ...last?.pool,
    ...Object.fromEntries(entering.map(([name, detector]) => [name, { detector, idle: 0 }])),
  };
  const pooled = Object.entries(pool).map(([name, { detector }]) => [name, detector]);
  const detectors: Detectors = { ...fixed, ...Object.fromEntries(pooled) };
  const original = Object.entries(start.detectors).map(([name, detector]) => ({ name, detector }));
  return {
    pool,
    grader: { ...start, detectors, failsWhen: (last ?? start).failsWhen },
    earlier: [...original, ...rounds.flatMap(({ offers }) => offers), ...fresh],
  };
}

function atDesk<T>(
  run: RunContext,
  round: number,
  signal: AbortSignal,
  work: (desk: Desk) => Promise<T>,
): Promise<T | "paused"> {
  const purpose = `grader/${round}`;
  return throughGate(run, { id: purpose, purpose }, signal, async (gate) => {
    await gate.pass();
    const panel = panelFor(run, gate, signal);
    const standing = await standingBefore(run, round);
    const { grader } = standing;
    const labelled = await labelledIn(run, run.spec.grader?.anchors);
    const anchors = await forEachItem(run, labelled, async (item) => ({
      ...item,
      readings: await panel.readings(grader, grader.detectors, item),
    }));
    const clusters = clusterMistakes(grader, anchors, round);
    return work({ ...standing, gate, panel, anchors, clusters });
  });
}

async function promptFor(run: RunContext, desk: Desk, cluster?: Cluster): Promise<string> {
  const { grader, anchors, earlier } = desk;
  const { targets = [], spared = [], blamed = [] } = cluster ?? {};
  const examples = (chosen: readonly LabelledItem[]): Promise<Example[]> =>
    Promise.all(
      chosen.map(async ({ hash, output, reason }) => {
        const { instruction } = await run.store.content.getTask(hash);
        return { instruction, output, reason };
      }),
    );
  const isGood = ({ label }: LabelledItem, index: number): boolean =>
    spared.length > 0 ? spared.includes(index) : label === "pass";
  const wrong = await examples(anchors.filter((_, index) => targets.includes(index)));
  const good = await examples(anchors.filter(isGood));
  return commissionPrompt({ grader, wrong, good, blamed, earlier });
}

async function test(run: RunContext, desk: Desk, offer: Offer, beside: Offer[]): Promise<Offer> {
  const { detector } = offer;
  if (!detector) return offer;
  const { grader, anchors, clusters, panel } = desk;
  const known = [...desk.earlier, ...beside];
  let name = offer.name;
  for (let copy = 2; known.some((other) => other.name === name); copy++) {
    name = `${offer.name.slice(0, 55)}-${copy}`;
  }
  const sourceOf = ({ code, script, question }: Detector): unknown => code ?? script ?? question;
  const twin = Object.entries(grader.detectors).find(
    ([, other]) => sourceOf(other) === sourceOf(detector),
  );
  if (twin) return { name, refused: `it is the same as ${twin[0]}` };
  if (!graderSettings(run).guards.detectors) return { name, detector };

  const readings = await forEachItem(run, anchors, (item) => panel.read(grader, detector, item));
  const answers = readings.map(({ answer }) => answer);
  const objection = objectionToDetector(answers, anchors, clusters);
  const silence = answers.every((answer) => answer === "abstain") && readings[0]?.why;
  const refused = objection && (silence ? `it always abstains (${silence})` : objection);
  return { name, detector, refused };
}

/** A sample of the user's, and of what the latest harness wrote for training tasks. */
async function unlabelledOutputs(run: RunContext, { output }: Grader): Promise<Item[]> {
  const { store, spec, tasks } = run;
  const given = await givenOutputs(run);
  const { round } = (await store.runs.state(run.id)).progress;
  const recent = (await store.episodes.list(run.id)).filter(
    ({ purpose, task }) => tasks[task]?.split === "train" && purpose.split("/")[1] === `${round}`,
  );
  const all = distinct([...given, ...(await outputsOf(store, tasks, recent, output))]);
  return shuffled(all, seededRandom(spec.config.seed)).slice(0, UNLABELLED_SAMPLE);
}
