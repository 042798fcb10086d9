import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { AdaptiveSearch, minimumEpisodes } from "../../src/search/adaptive/search.js";

/** A number in [0, 1) that depends only on its arguments, so no result depends on when it is asked for. */
function draw(...keys) {
  let hash = 2166136261;
  for (const letter of `${keys.join()}....`) {
    hash = Math.imul(hash ^ letter.charCodeAt(0), 16777619);
    hash ^= hash >>> 15;
  }
  return (hash >>> 0) / 2 ** 32;
}

// A harness is named by its edits, as in "h 1.2 3.1": round 1's second candidate, round 3's first.
const editsOf = (harness) => harness.split(" ").slice(1);
const harnessOf = (edits) => ["h", ...[...new Set(edits)].sort()].join(" ");

const SETTINGS = {
  seed: 1,
  sizes: { train: 30, validation: 15 },
  initial: { harness: "h", characters: 1000 },
  rounds: 2,
  candidates: 3,
  episodes: 240,
  probeEpisodes: 4,
};

const WORLD = {
  passes: ({ id, harness, task }) =>
    draw("pass", id) <
    editsOf(harness).reduce(
      (chance, edit) => chance + 0.4 * (draw(edit) - 0.5),
      draw("task", task),
    ),
  errs: () => false,
  crashes: () => false,
  carries: () => false,
  tokens: () => 1000,
  conflicts: () => false,
  idea: (edit) => edit,
  growth: () => 100,
  studied: () => [0],
  forkable: () => false,
  probes: (most) => most / 2,
};

/** Drives a search as the workflow does, and keeps every job with its result. */
class Run {
  log = new Map();
  spent = 0;

  constructor(settings = {}, world = {}) {
    this.settings = { ...SETTINGS, ...settings };
    this.world = { ...WORLD, ...world };
    this.search = AdaptiveSearch.start(this.settings);
  }

  /** `turns` says which job settles next, and when to hold back `due` and rebuild from JSON. */
  finish(turns = [1]) {
    const running = [];
    for (let turn = 0; !this.search.done; turn++) {
      const choice = turns[turn % turns.length];
      if (choice % 7 === 0)
        this.search = new AdaptiveSearch(JSON.parse(JSON.stringify(this.search.state)));
      if (choice % 3 !== 0 || running.length === 0) running.push(...this.search.due());
      if (running.filter(({ kind }) => kind === "proposals").length > 1)
        throw new Error("Two rounds are open.");
      const [job] = running.splice(choice % running.length, 1);
      const result = this[job.kind](job);
      this.log.set(job.id, { ...job, result });
      this.search.settle(job.id, result);
    }
    expect([...running, ...this.search.due()]).toEqual([]);
    return this;
  }

  episode(job) {
    const { world } = this;
    const source = job.source === undefined ? undefined : this.log.get(job.source).result;
    const carried = source !== undefined && world.carries(job);
    const harnessFailed = world.crashes(job);
    const fresh = world.errs(job) ? "error" : world.passes(job) ? "pass" : "fail";
    if (!carried) this.spent++;
    return {
      outcome: carried ? source.outcome : fresh,
      tokens: world.tokens(job),
      harnessFailed,
      carried,
    };
  }

  proposals({ round, parent }) {
    const { world, settings } = this;
    if (this.evidence(round).length === 0) throw new Error("A round has no evidence.");
    const proposals = Array.from({ length: settings.candidates }, (_, index) => {
      const edit = world.idea(`${round}.${index + 1}`);
      const built = this.build([...editsOf(parent), edit]);
      return {
        number: index + 1,
        ...built,
        studied: world.studied(edit),
        forkable: world.forkable(edit),
      };
    });
    const episodes = Math.floor(world.probes(settings.candidates * settings.probeEpisodes, round));
    this.spent += episodes;
    return { proposals, episodes };
  }

  combine({ onto, edits }) {
    const all = [
      ...editsOf(onto),
      ...edits.map(({ round, number }) => this.world.idea(`${round}.${number}`)),
    ];
    return this.world.conflicts(all) ? null : this.build(all);
  }

  build(edits) {
    const harness = harnessOf(edits);
    return {
      harness,
      characters: editsOf(harness).reduce((sum, edit) => sum + this.world.growth(edit), 1000),
    };
  }

  jobs(kind) {
    return [...this.log.values()].filter((job) => job.kind === kind).sort((a, b) => a.id - b.id);
  }

  evidence(round) {
    return this.jobs("episode").filter(({ evidenceFor }) => evidenceFor === round);
  }

  get kept() {
    return editsOf(this.search.standings().incumbent);
  }
}

const holds = ({ harness }, edit) => editsOf(harness).includes(edit);
const noisy = (effects) => (job) =>
  draw("pass", job.id) <
  editsOf(job.harness).reduce((chance, edit) => chance + (effects[edit] ?? 0), 0.4);
const byTask = ({ task }) => task % 2 === 0;

const anyRun = fc
  .record({
    seed: fc.nat(),
    sizes: fc.record({
      train: fc.integer({ min: 2, max: 30 }),
      validation: fc.integer({ min: 1, max: 10 }),
    }),
    rounds: fc.nat(4),
    candidates: fc.integer({ min: 1, max: 3 }),
    probeEpisodes: fc.nat(6),
    spare: fc.nat(250),
    trouble: fc.constantFrom(0, 0.2, 0.6, 1),
  })
  .map(({ spare, trouble, ...settings }) => {
    const { seed } = settings;
    const world = {
      errs: ({ id }) => draw(seed, "error", id) < trouble / 4,
      crashes: ({ id }) => draw(seed, "crash", id) < trouble / 8,
      carries: ({ id }) => draw(seed, "carry", id) < 0.5,
      conflicts: (edits) => draw(seed, harnessOf(edits)) < trouble,
      idea: (edit) => (draw(seed, "repeat", edit) < trouble / 2 ? "1.1" : edit),
      studied: (edit) => [Math.floor(draw(seed, "study", edit) * settings.sizes.train)],
      forkable: (edit) => draw(seed, "hook", edit) < 0.5,
    };
    return { settings: { ...settings, episodes: minimumEpisodes(settings) + spare }, world };
  });
const check = (numRuns, ...property) => fc.assert(fc.property(...property), { seed: 1, numRuns });

describe("in any run", () => {
  it("the order of results, pauses and rebuilding from JSON change no job and no standing", () => {
    check(
      15,
      anyRun,
      fc.array(fc.nat(1000), { minLength: 9, maxLength: 30 }),
      ({ settings, world }, turns) => {
        const [plain, mixed] = [
          new Run(settings, world).finish(),
          new Run(settings, world).finish(turns),
        ];
        const record = (run) =>
          JSON.stringify([
            ["episode", "proposals", "combine"].map((kind) => run.jobs(kind)),
            run.search.standings(),
          ]);
        expect(record(mixed)).toBe(record(plain));
      },
    );
  });

  it("the budget holds, even below the minimum and whatever the probes spend", () => {
    check(40, anyRun, fc.nat(200), fc.nat(5), ({ settings, world }, episodes, costlyFrom) => {
      const probes = (most, round) => (round >= costlyFrom ? most : 0);
      expect(
        new Run({ ...settings, episodes }, { ...world, probes }).finish().spent,
      ).toBeLessThanOrEqual(episodes);
    });
  });

  it("every round runs on fresh training episodes of its parent, and the selected harness has run", () => {
    check(40, anyRun, ({ settings, world }) => {
      const run = new Run(settings, world).finish();
      expect(run.jobs("proposals")).toHaveLength(settings.rounds);
      for (const { round, parent } of run.jobs("proposals")) {
        const evidence = run.evidence(round);
        expect(new Set(evidence.map(({ task }) => task)).size).toBe(evidence.length);
        expect(
          evidence.filter(
            (job) => job.harness !== parent || job.task >= settings.sizes.train || "source" in job,
          ),
        ).toEqual([]);
      }
      const { incumbent, edits } = run.search.standings();
      expect(["h", ...run.jobs("episode").map(({ harness }) => harness)]).toContain(incumbent);
      expect(edits).toHaveLength(settings.rounds * settings.candidates);
      expect(edits.filter(({ fate }) => fate === "undecided")).toEqual([]);
    });
  });
});

describe("selection", () => {
  it("combines the edits that help, and stops racing one that harms", () => {
    const passes = noisy({ 1.1: 0.25, 1.2: -0.4, 1.3: 0.25 });
    const run = new Run({ rounds: 3, episodes: 600 }, { passes }).finish();
    expect(run.kept.filter((edit) => edit.startsWith("1."))).toEqual(["1.1", "1.3"]);
    const [good, bad] = run.search.standings().edits;
    expect(bad.fate).toBe("dropped");
    expect(bad.interval[1]).toBeLessThan(0);
    expect(bad.episodes * 3).toBeLessThan(good.episodes);
  });

  it("finds the best edit when nothing merges, and stops asking", () => {
    const run = new Run(
      { rounds: 1 },
      { passes: noisy({ 1.2: 0.4 }), conflicts: () => true },
    ).finish();
    expect(run.kept).toEqual(["1.2"]);
    expect(run.jobs("combine")).toHaveLength(3);
  });

  it("keeps the initial harness when every edit harms", () => {
    const passes = (job) => draw(job.id) < 0.8 - 0.3 * editsOf(job.harness).length;
    expect(new Run({}, { passes }).finish().kept).toEqual([]);
  });

  it("takes no studied task as evidence, in the edit or in its descendants", () => {
    const studied = [1, 3, 5, 7, 9, 11];
    const passes = (job) => byTask(job) || (holds(job, "1.1") && studied.includes(job.task));
    const world = { passes, studied: (edit) => (edit === "1.1" ? studied : []) };
    const run = new Run(
      { sizes: { train: 12, validation: 4 }, rounds: 3, candidates: 1 },
      world,
    ).finish();
    const held = run.jobs("episode").filter((job) => holds(job, "1.1"));
    const unstudied = held.filter(({ task }) => !studied.includes(task));
    expect(unstudied.length).toBeLessThan(held.length);
    expect(run.search.standings().edits[0].episodes).toBe(unstudied.length);
    expect(run.kept).not.toContain("1.1");
  });

  it("between equals keeps the incumbent, unless an edit is shorter or cheaper", () => {
    const kept = (world) => new Run({ rounds: 1 }, { passes: byTask, ...world }).finish().kept;
    expect(kept({})).toEqual([]);
    expect(kept({ growth: (edit) => (edit === "1.2" ? -100 : 100) })).toEqual(["1.2"]);
    expect(kept({ tokens: (job) => (holds(job, "1.3") ? 400 : 1000) })).toEqual(["1.3"]);
  });

  it("never keeps an edit whose code mostly fails, and does not blame its company", () => {
    const crashes = (job) => holds(job, "1.1") && job.id % 5 !== 0;
    const run = new Run({}, { passes: noisy({ 1.1: 0.3, 1.2: 0.3 }), crashes }).finish();
    expect(run.kept).not.toContain("1.1");
    expect(run.kept).toContain("1.2");
  });

  it("takes errors as no evidence", () => {
    const run = new Run({}, { errs: () => true }).finish();
    expect(run.kept).toEqual([]);
    expect(run.search.standings().edits.map(({ episodes }) => episodes)).toEqual([
      0, 0, 0, 0, 0, 0,
    ]);
  });

  it("races the same harness from two candidates as one", () => {
    const run = new Run({ rounds: 1 }, { idea: () => "1.1", passes: noisy({ 1.1: 0.4 }) }).finish();
    const [first, second] = run.search.standings().edits;
    expect(run.jobs("combine")).toEqual([]);
    expect(first.fate).toBe("kept");
    expect(second).toMatchObject({ number: 2, fate: "dropped", cause: "repeats" });
  });
});

describe("allocation", () => {
  const chanceOf = (task) => (task % 5 === 0 ? 0.5 : task % 5 === 1 ? 1 : 0);
  const passes = ({ id, task }) => draw(id) < chanceOf(task);

  it("favours tasks that go either way, and still visits every other one", () => {
    const races = new Run({ rounds: 6, episodes: 900 }, { passes })
      .finish()
      .jobs("episode")
      .filter((job) => !job.evidenceFor);
    const late = races.slice(races.length / 2);
    expect(late.filter(({ task }) => chanceOf(task) === 0.5).length).toBeGreaterThan(
      late.length / 2,
    );
    expect(late.filter(({ task }) => chanceOf(task) !== 0.5).length).toBeGreaterThan(
      late.length / 10,
    );
    expect(new Set(races.map(({ task }) => task)).size).toBe(45);
  });

  it("shows the optimizer mostly failures, some passes, and other tasks each round", () => {
    const run = new Run({ rounds: 4, episodes: 400 }, { passes }).finish();
    const shown = [2, 3, 4].flatMap((round) => run.evidence(round));
    const failures = shown.filter(({ result }) => result.outcome === "fail");
    expect(shown).toHaveLength(24);
    expect(failures.length).toBeGreaterThanOrEqual(15);
    expect(failures.length).toBeLessThan(22);
    expect(new Set(shown.map(({ task }) => task)).size).toBeGreaterThan(14);
  });

  it("forks from episodes that neither chose the parent nor informed the edit, whatever their outcome", () => {
    const world = {
      forkable: () => true,
      studied: () => [0, 1, 2, 3, 4],
      carries: ({ id }) => id % 3 > 0,
    };
    const run = new Run({ rounds: 4, episodes: 500 }, world).finish();
    const forks = run.jobs("episode").filter(({ source }) => source !== undefined);
    for (const fork of forks) {
      const source = run.log.get(fork.source);
      const round = run
        .jobs("proposals")
        .find(({ result }) => result.proposals.some(({ harness }) => harness === fork.harness));
      expect(source).toMatchObject({ harness: round.parent, task: fork.task });
      expect(source.evidenceFor ?? source.source).toBeUndefined();
      expect(fork.task).toBeGreaterThan(4);
    }
    expect(new Set(forks.map(({ source }) => run.log.get(source).result.outcome))).toEqual(
      new Set(["pass", "fail"]),
    );
    const firstForks = (passes) =>
      new Run({ rounds: 1 }, { ...world, passes })
        .finish()
        .jobs("episode")
        .flatMap(({ source }) => source ?? []);
    expect(firstForks(() => true)).toEqual(firstForks(() => false));
  });
});

describe("the schedule", () => {
  it("asks for nothing with no rounds", () => {
    const { search } = new Run({ rounds: 0 });
    expect([search.done, search.due(), search.standings()]).toEqual([
      true,
      [],
      { incumbent: "h", edits: [] },
    ]);
  });

  it("works with one candidate and three tasks", () => {
    const settings = { sizes: { train: 2, validation: 1 }, rounds: 1, candidates: 1, episodes: 24 };
    expect(new Run(settings, { passes: (job) => holds(job, "1.1") }).finish().kept).toEqual([
      "1.1",
    ]);
  });

  it("takes more rounds once it is done, and fewer in mid-run", () => {
    const longer = new Run().finish();
    longer.search.setRounds(3, 360);
    expect(
      longer
        .finish()
        .jobs("proposals")
        .map(({ round }) => round),
    ).toEqual([1, 2, 3]);
    expect(longer.spent).toBeLessThanOrEqual(360);
    const shorter = new Run({ rounds: 6, episodes: 600 });
    shorter.search.setRounds(2, 200);
    expect(shorter.finish().jobs("proposals")).toHaveLength(2);
    expect(shorter.spent).toBeLessThanOrEqual(200);
  });

  it("closes old edits in a long run, and keeps the good ones", () => {
    const run = new Run({ rounds: 12, episodes: 700 }, { passes: noisy({ 1.1: 0.4 }) }).finish();
    expect(run.kept).toContain("1.1");
    expect(run.search.standings().edits).toHaveLength(36);
  });

  it("refuses a result for a job that is not running", () => {
    expect(() => new Run().search.settle(0, null)).toThrow("Job 0 is not running.");
  });
});

it("doubts an unverified edit only where others were verified, and credits none for it", () => {
  const effectsWith = (verified) => {
    const initial = { harness: "initial", characters: 1 };
    const sizes = { train: 4, validation: 2 };
    const settings = {
      seed: 1,
      sizes,
      initial,
      rounds: 1,
      candidates: 3,
      episodes: 30,
      probeEpisodes: 0,
    };
    const search = AdaptiveSearch.start(settings);
    const proposals = verified.map((is, index) => ({
      number: index + 1,
      harness: `edit ${index}`,
      characters: 2,
      studied: [],
      forkable: false,
      verified: is,
    }));
    const episode = { outcome: "fail", tokens: 1, harnessFailed: false, carried: false };
    while (search.state.edits.length === 0) {
      for (const job of search.due())
        search.settle(job.id, job.kind === "episode" ? episode : { proposals, episodes: 0 });
    }
    return search.state.edits.map(({ effect }) => effect.mean);
  };
  const [plain] = effectsWith([false, false, false]);
  expect(effectsWith([true, true, true])).toEqual([plain, plain, plain]);
  expect(effectsWith([true, false, false])).toEqual([plain, plain, plain]);
  expect(effectsWith([true, true, false])).toEqual([plain, plain, expect.closeTo(plain - 0.4)]);
});
