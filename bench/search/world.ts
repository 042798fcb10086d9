import { type Key, named, normal, range, subkey, uniform } from "./draws.js";
import { drawEdit, type Edit, type Idea } from "./edits.js";
import type { Parameters } from "./worlds.js";

/** True scores come from at least this many held-out tasks, of which the test split is a part. */
const HELD_OUT_TASKS = 300;
const SITUATIONS_PER_TRUE_SCORE = 32;
const INITIAL_CHARACTERS = 2000;

/** The initial harness with some edits applied. Their order makes no difference. */
export type Harness = {
  id: string;
  edits: readonly Edit[];
  characters: number;
  /** For each task, in an episode in which no hook acts. */
  logits: Float64Array;
  hooks: readonly Idea[];
};

/** One seed's tasks and edits, and the truth about them, which no policy may read. */
export class World {
  readonly key: Key;
  readonly train: number[];
  readonly validation: number[];
  readonly test: number[];
  readonly initial: Harness;
  private readonly heldOut: number[];
  private readonly logits: Float64Array;
  private readonly edits: Edit[] = [];
  private readonly writtenOn = new Map<Edit, Harness>();
  private readonly harnesses = new Map<string, Harness>();

  constructor(
    readonly parameters: Parameters,
    readonly seed: number,
  ) {
    const { mu, sigma, train, validation, test } = parameters;
    this.key = subkey(0, seed);
    this.train = range(0, train);
    this.validation = range(train, validation);
    this.test = range(train + validation, test);
    this.heldOut = range(train + validation, Math.max(test, HELD_OUT_TASKS));
    const difficulty = named(this.key, "difficulty");
    this.logits = new Float64Array(train + validation + this.heldOut.length).map(
      (_, task) => mu + sigma * normal(subkey(difficulty, task)),
    );
    this.initial = this.harnessWith([]);
  }

  get proposals(): number {
    return this.edits.length;
  }

  harness(id: string): Harness {
    const harness = this.harnesses.get(id);
    if (!harness) throw new Error(`No harness "${id}" was proposed or combined.`);
    return harness;
  }

  propose(parent: Harness): { edit: Edit; harness: Harness } {
    const edit = drawEdit(this.key, this.parameters, this.logits, this.edits);
    this.edits.push(edit);
    this.writtenOn.set(edit, parent);
    return { edit, harness: this.harnessWith([...parent.edits, edit]) };
  }

  /** Undefined if one of the edits does not apply. */
  combine(onto: Harness, edits: readonly Edit[]): Harness | undefined {
    const applied = new Set(onto.edits);
    for (const edit of edits) {
      if (!applied.has(edit) && !this.applies(edit, applied)) return undefined;
      applied.add(edit);
    }
    return this.harnessWith([...applied]);
  }

  /** For a peer, which keeps conflicting edits apart in its own way. */
  withProposals(numbers: readonly number[]): Harness {
    return this.harnessWith(this.edits.filter(({ number }) => numbers.includes(number)));
  }

  /** `situation` stands for the course of an episode, which decides the hooks that act in it. */
  chanceOfPass({ logits, hooks }: Harness, task: number, situation: Key): number {
    let logit = logits[task] as number;
    for (const hook of hooks) if (this.acts(hook, situation)) logit += hook.shifts[task] as number;
    return 1 / (1 + Math.exp(-logit));
  }

  /** Whether two harnesses do just the same in a situation. */
  behaveAlike(a: Harness, b: Harness, situation: Key): boolean {
    return differing(a.edits, b.edits).every(({ idea }) => !this.acts(idea, situation));
  }

  /** In points, on tasks that the search never sees. */
  trueGain(harness: Harness): number {
    return 100 * (this.trueScore(harness) - this.trueScore(this.initial));
  }

  private trueScore(harness: Harness): number {
    const situations = harness.hooks.length > 0 ? SITUATIONS_PER_TRUE_SCORE : 1;
    const key = named(this.key, "truth");
    let total = 0;
    for (const task of this.heldOut) {
      for (let index = 0; index < situations; index++) {
        total += this.chanceOfPass(harness, task, subkey(subkey(key, task), index));
      }
    }
    return total / situations / this.heldOut.length;
  }

  private acts({ isHook, key }: Idea, situation: Key): boolean {
    return !isHook || uniform(subkey(situation, key)) < this.parameters.hookActs;
  }

  /** As with a patch, the lines that an edit touches must be as its author found them. */
  private applies(edit: Edit, applied: ReadonlySet<Edit>): boolean {
    const found = this.writtenOn.get(edit)?.edits ?? [];
    return !differing(found, [...applied]).some((other) => this.touchSameLines(edit, other));
  }

  private touchSameLines({ number: a }: Edit, { number: b }: Edit): boolean {
    const pair = subkey(subkey(named(this.key, "lines"), Math.min(a, b)), Math.max(a, b));
    return uniform(pair) < this.parameters.conflict;
  }

  private harnessWith(unordered: readonly Edit[]): Harness {
    const edits = unordered.toSorted((a, b) => a.number - b.number);
    const id = ["initial", ...edits.map(({ number }) => number)].join("+");
    const harness = this.harnesses.get(id) ?? this.build(id, edits);
    this.harnesses.set(id, harness);
    return harness;
  }

  private build(id: string, edits: readonly Edit[]): Harness {
    const ideas = [...new Set(edits.map(({ idea }) => idea))];
    const logits = this.logits.slice();
    const shift = (task: number, by: number): void => {
      logits[task] = (logits[task] as number) + by;
    };
    for (const { shifts } of ideas.filter(({ isHook }) => !isHook)) {
      for (let task = 0; task < shifts.length; task++) shift(task, shifts[task] as number);
    }
    for (const task of edits.flatMap(({ studied }) => studied))
      shift(task, this.parameters.overfit);
    const characters = edits.reduce((sum, edit) => sum + edit.characters, INITIAL_CHARACTERS);
    return { id, edits, characters, logits, hooks: ideas.filter(({ isHook }) => isHook) };
  }
}

function differing(a: readonly Edit[], b: readonly Edit[]): Edit[] {
  return [...a.filter((edit) => !b.includes(edit)), ...b.filter((edit) => !a.includes(edit))];
}
