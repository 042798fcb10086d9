import { InputError } from "../domain/errors.js";
import { type Random, seededRandom, shuffled } from "../search/random.js";
import { sortedById } from "./order.js";

const PARTS = ["train", "validation", "test"] as const;
type Part = (typeof PARTS)[number];

export type Shares = Record<Part, number>;
export const DEFAULT_SHARES: Shares = { train: 0.4, validation: 0.2, test: 0.4 };

/** How many partial plans the search may keep, summed over the families. */
const SEARCH_EFFORT = 50_000;

/** Where the latest family went, and the plan for those before it. */
type Plan = { sizes: Shares; distance: number; latest?: { part: Part; earlier: Plan } };

/** Keeps each family whole. The result depends on the seed, and not on the order of the tasks. */
export function splitTasks<T extends { id: string; family: string }>(
  tasks: readonly T[],
  seed: number,
  shares: Shares = DEFAULT_SHARES,
): Record<Part, T[]> {
  if (!PARTS.every((part) => Number.isFinite(shares[part]) && shares[part] > 0)) {
    throw new InputError("The shares of train, validation and test must each be above zero.");
  }
  const ordered = sortedById(tasks);
  const sizes = new Map<string, number>();
  for (const { family } of ordered) sizes.set(family, (sizes.get(family) ?? 0) + 1);
  if (sizes.size < PARTS.length) throw tooFewFamilies([...sizes.keys()]);

  const random = seededRandom(seed);
  const largestFirst = shuffled([...sizes], random).sort(([, a], [, b]) => b - a);
  const parts = assignParts(
    largestFirst.map(([, size]) => size),
    targetSizes(shares, tasks.length),
    random,
  );
  const partOf = new Map(largestFirst.map(([family], index) => [family, parts[index]]));
  const tasksIn = (part: Part): T[] => ordered.filter(({ family }) => partOf.get(family) === part);
  return { train: tasksIn("train"), validation: tasksIn("validation"), test: tasksIn("test") };
}

function targetSizes({ train, validation, test }: Shares, tasks: number): Shares {
  const unit = tasks / (train + validation + test);
  return { train: train * unit, validation: validation * unit, test: test * unit };
}

/** A beam search for the sizes nearest the targets. With few families, it tries every plan. */
function assignParts(familySizes: readonly number[], targets: Shares, random: Random): Part[] {
  const width = Math.ceil(SEARCH_EFFORT / familySizes.length);
  let plans: Plan[] = [{ sizes: { train: 0, validation: 0, test: 0 }, distance: 0 }];
  for (const [index, size] of familySizes.entries()) {
    const familiesLeft = familySizes.length - index - 1;
    const extended = new Map<string, Plan>();
    for (const part of shuffled(PARTS, random)) {
      for (const earlier of plans) {
        const sizes = { ...earlier.sizes, [part]: earlier.sizes[part] + size };
        if (PARTS.filter((other) => sizes[other] === 0).length > familiesLeft) continue;
        const plan = { sizes, distance: distance(sizes, targets), latest: { part, earlier } };
        extended.set(`${sizes.train} ${sizes.test}`, plan);
      }
    }
    plans = [...extended.values()].sort((a, b) => a.distance - b.distance).slice(0, width);
  }
  const parts: Part[] = [];
  for (let step = plans[0]?.latest; step; step = step.earlier.latest) parts.push(step.part);
  return parts.reverse();
}

function distance(sizes: Shares, targets: Shares): number {
  return PARTS.reduce((sum, part) => sum + (sizes[part] - targets[part]) ** 2, 0);
}

function tooFewFamilies(families: readonly string[]): InputError {
  const found =
    families.length === 0 ? "there are none" : `there is only ${families.join(" and ")}`;
  return new InputError(
    `Splitting into train, validation and test needs at least three families of tasks, and ${found}. ` +
      "Add tasks, give unrelated tasks their own `family`, or name the splits yourself: " +
      "`tasks: { train: …, validation: …, test: … }`.",
  );
}
