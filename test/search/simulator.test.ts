import { describe, expect, test } from "vitest";
import { Clock } from "../../bench/search/clock.js";
import { CONTENDERS } from "../../bench/search/contenders.js";
import { range } from "../../bench/search/draws.js";
import { finalTest } from "../../bench/search/final-test.js";
import { measure } from "../../bench/search/measure.js";
import { Simulator } from "../../bench/search/simulator.js";
import { World } from "../../bench/search/world.js";
import { type Parameters, WORLDS } from "../../bench/search/worlds.js";

function worldWith(changes: Partial<Parameters> = {}): World {
  return new World({ ...(WORLDS.get("calibrated") as Parameters), ...changes }, 1);
}

test("the clock gives a free slot to whatever has waited longest", () => {
  const clock = new Clock(2);
  const ends: number[] = [];
  for (const length of [5, 1, 2, 3]) clock.inSlot(length, () => ends.push(clock.now));
  clock.run();
  expect(ends).toEqual([1, 3, 5, 6]);
});

describe("worlds", () => {
  test("a seed's second proposal is the same edit, whatever came between", () => {
    const [a, b] = [worldWith(), worldWith()];
    a.propose(a.initial);
    const parent = b.propose(b.initial).harness;
    new Simulator(b).sweep([parent], b.train);
    expect(a.propose(a.initial).edit).toEqual(b.propose(parent).edit);
  });

  test("a third of pairs of edits conflict, in either order", () => {
    const world = worldWith();
    const pairs = range(0, 300).map(() => {
      const [a, b] = [world.propose(world.initial), world.propose(world.initial)];
      const combined = world.combine(a.harness, [b.edit]);
      expect(world.combine(b.harness, [a.edit])).toBe(combined);
      return combined;
    });
    expect(pairs.filter((combined) => !combined).length / pairs.length).toBeCloseTo(1 / 3, 1);
  });

  test("an edit that touches its parent's lines applies with the parent's edit, and not without", () => {
    const world = worldWith({ conflict: 1 });
    const first = world.propose(world.initial);
    const second = world.propose(first.harness);
    expect(world.combine(world.initial, [first.edit, second.edit])).toBe(second.harness);
    expect(world.combine(world.initial, [second.edit])).toBeUndefined();
  });

  test("a second edit of the same idea adds nothing", () => {
    const world = worldWith({ overlap: 1 });
    const first = world.propose(world.initial).harness;
    expect(world.trueGain(first)).not.toBe(0);
    expect(world.trueGain(world.propose(first).harness)).toBe(world.trueGain(first));
  });
});

describe("counting", () => {
  test("a fork is free just when its hook does not act", () => {
    const world = worldWith({ hooks: 1, train: 1000 });
    const simulator = new Simulator(world);
    const { harness } = world.propose(world.initial);
    const forks = world.train.map((task) =>
      simulator.fork(harness, simulator.play(world.initial, task)),
    );
    const paid = forks.filter(({ carried }) => !carried).length;
    expect(simulator.episodes).toBe(forks.length + paid);
    expect(paid / forks.length).toBeCloseTo(world.parameters.hookActs, 1);
  });

  test("a test that stops early is charged for whole repeats", () => {
    const episodesWith = (stopsEarly: boolean): number => {
      const world = worldWith({ edit: 10 });
      const simulator = new Simulator(world);
      expect(finalTest(simulator, world.propose(world.initial).harness, stopsEarly)).toBe("better");
      return simulator.episodes;
    };
    expect([episodesWith(false), episodesWith(true)]).toEqual([6 * 108, 2 * 108]);
  });

  test("`paper` runs its full schedule, and `adaptive` keeps to its budget", async () => {
    const { parameters } = worldWith();
    const paper = await measure(parameters, CONTENDERS.paper.start(), 470, 20);
    expect(paper.proposals).toBe(18);
    expect(Math.abs(paper.episodes - 1420)).toBeLessThan(15);
    const adaptive = await measure(parameters, CONTENDERS.adaptive.start(), 470, 2);
    expect(adaptive.episodes).toBeLessThanOrEqual(470);
  });
});
