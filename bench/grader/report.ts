import { percent, table } from "../../src/cli/format.js";
import { type GraderStatus, type JudgedItem, points } from "../../src/client/index.js";
import { measure } from "../../src/search/grader/agreement.js";
import { rounded } from "../support.js";

const PROPOSER =
  "simulated: a fixed list of model-written detectors, in examples/graders, with two vacuous ones first";

export type Arm = { grader: GraderStatus; verdicts: JudgedItem[] };
export type Arms = { start: Arm; evolved: Arm[]; unguarded: Arm[] };

/** A body with no `return`: the model wrote a comment or `pass`, and left it at that. */
function isStub({ output }: JudgedItem): boolean {
  return !/^\s+.*\breturn\b\s*\S/m.test(output.replace(/'''[\s\S]*?'''|#.*/g, ""));
}

/** Over all seeds together. A task's items under every seed form one cluster. */
function figuresOf(arms: readonly Arm[], start: Arm, keep = (_: JudgedItem): boolean => true) {
  const verdicts = arms.flatMap((arm) => arm.verdicts.filter(keep));
  const before = arms.flatMap(() => start.verdicts.filter(keep));
  const { agreement, interval, passRate, gain, items, wrong, missed, falseAlarms } = measure(
    verdicts,
    before,
  );
  const three = (value: number): number => rounded(value, 3);
  const mean = (count: number): number => rounded(count / arms.length);
  return {
    agreement: three(agreement),
    interval: interval.map(three),
    passRate: three(passRate),
    gain: three(gain?.difference ?? 0),
    gainInterval: (gain?.interval ?? []).map(three),
    items: mean(items),
    wrong: mean(wrong),
    missed: mean(missed),
    falseAlarms: mean(falseAlarms),
  };
}

export function summarize({ start, evolved, unguarded }: Arms) {
  const whole = (arms: Arm[]) => ({
    ...figuresOf(arms, start),
    mutants: figuresOf(arms, start, ({ group }) => group === "mutants"),
    model: figuresOf(arms, start, ({ group }) => group === "model"),
    modelWithoutStubs: figuresOf(arms, start, (item) => item.group === "model" && !isStub(item)),
    seeds: arms.map((arm) => ({
      expression: arm.grader.expression,
      collapsed: arm.grader.report?.collapsed,
      ...figuresOf([arm], start),
    })),
  });
  return {
    proposer: PROPOSER,
    start: whole([start]),
    evolved: whole(evolved),
    unguarded: whole(unguarded),
  };
}

export function renderFigures({ proposer, ...arms }: ReturnType<typeof summarize>): string {
  const rows = Object.entries(arms).flatMap(([arm, all]) => {
    const { mutants, model, modelWithoutStubs, seeds } = all;
    const parts = [
      [arm, all],
      ["  mutants", mutants],
      ["  model", model],
      ["  model, without stubs", modelWithoutStubs],
      ...seeds.map((seed) => [`  ${seed.expression}`, seed] as const),
    ] as const;
    return parts.map(([name, { items, agreement, interval, gain, gainInterval, passRate }]) => [
      name,
      String(items),
      `${percent(agreement)} (${interval.map(percent).join(" to ")})`,
      `${points(gain)} (${gainInterval.map(points).join(" to ")})`,
      percent(passRate),
    ]);
  });
  return `${table([["", "ITEMS", "AGREEMENT", "GAIN", "PASS RATE"], ...rows])}\n\nThe proposer was ${proposer}.`;
}
