import type { Label } from "../../src/domain/grader.js";
import { seededRandom, shuffled } from "../../src/search/random.js";
import { loadTasks } from "../../src/tasks/load.js";
import type { Labeller, Solution } from "./items.js";
import { readProblems } from "./problems.js";

/** The proposer's detectors were written with these first rows in view, so none of them is locked. */
const OPEN_ROWS = 180;
const LOCKED_OF_EACH_LABEL = 110;
const OPEN_MUTANTS = 50;
const ANCHORS_OF_EACH_LABEL = 5;
const MODEL_ANCHORS_OF_EACH_LABEL = 3;
const UNLABELLED = 40;

export type Sets = {
  locked: Solution[];
  seeds: { anchors: Solution[]; outputs: Pick<Solution, "task" | "output">[] }[];
};

/** One locked set, half of it wrong in either group; and for each seed, anchors and other outputs. */
export async function drawSets(
  data: string,
  samples: ReadonlyMap<string, string>,
  labeller: Labeller,
  seeds: number,
): Promise<Sets> {
  const open = new Set((await readProblems(data)).slice(0, OPEN_ROWS).map((row) => row.task_id));
  const { tasks } = await loadTasks(data);
  const openTasks = tasks.filter(({ id }) => open.has(id));
  const lockedTasks = shuffled(
    tasks.filter(({ id }) => !open.has(id)),
    seededRandom(0),
  );

  const written = balanced(await labeller.ofModel(lockedTasks, samples), LOCKED_OF_EACH_LABEL / 2);
  const pairs = LOCKED_OF_EACH_LABEL - written.length / 2;
  // From the other end, so that the two groups share few tasks.
  const locked = [...written, ...(await labeller.ofMutants(lockedTasks.toReversed(), pairs))];

  const ofModel = await labeller.ofModel(openTasks, samples);
  const ofMutants = await labeller.ofMutants(openTasks, OPEN_MUTANTS);
  return {
    locked,
    seeds: Array.from({ length: seeds }, (_, index) => {
      const random = seededRandom(index + 1);
      const first = balanced(shuffled(ofModel, random), MODEL_ANCHORS_OF_EACH_LABEL);
      const rest = ANCHORS_OF_EACH_LABEL - first.length / 2;
      const anchors = [...first, ...balanced(shuffled(ofMutants, random), rest)];
      const others = [...ofModel, ...ofMutants].filter((item) => !anchors.includes(item));
      const outputs = shuffled(others, random).slice(0, UNLABELLED);
      return { anchors, outputs: outputs.map(({ task, output }) => ({ task, output })) };
    }),
  };
}

/** The first few of each label, and as many of one as of the other. */
function balanced(solutions: readonly Solution[], most: number): Solution[] {
  const of = (wanted: Label): Solution[] => solutions.filter(({ label }) => label === wanted);
  const count = Math.min(most, of("pass").length, of("fail").length);
  return [...of("pass").slice(0, count), ...of("fail").slice(0, count)];
}
