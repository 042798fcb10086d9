/** What `adaptive` sets out to do. A target is judged only if its rows were measured. */
import { BUDGETS, type PolicyName } from "./contenders.js";
import type { Row } from "./measure.js";

const STANDARD_ERRORS_ALLOWED = 2;
const SHARE_OF_GAIN_WHEN_NOISY = 0.85;
const FALSE_VERDICTS_ALLOWED = 0.05;
const SHARE_OF_TIME = 1 / 3;

export type Target = { target: string; value: number; bound: number; met: boolean };

/** Gives `judge`'s targets for a row, or none if there is no such row. */
type WithRow = (
  wanted: { world: string; policy: PolicyName; budget?: number },
  judge: (row: Row) => Target[],
) => Target[];

export function judgeTargets(rows: readonly Row[]): Target[] {
  const withRow: WithRow = ({ world, policy, budget }, judge) =>
    rows
      .filter((row) => row.world === world && row.policy === policy)
      .filter((row) => budget === undefined || row.budget === budget)
      .flatMap(judge);
  const otherWorlds = [...new Set(rows.map(({ world }) => world))].filter(
    (world) => world !== "calibrated",
  );
  return [
    ...inCalibratedWorld(withRow),
    ...otherWorlds.flatMap((world) => inOtherWorld(world, withRow)),
    ...(["adaptive", "first-edit"] as const).flatMap((policy) =>
      withRow({ world: "inert", policy }, ({ better }) => [
        atMost(`inert: \`better\` verdicts of ${policy}`, better, FALSE_VERDICTS_ALLOWED),
      ]),
    ),
  ];
}

function inCalibratedWorld(withRow: WithRow): Target[] {
  const world = "calibrated";
  const { third, half, whole } = BUDGETS;
  const gainOver = (own: Row, policy: PolicyName, budget: number, times: number): Target[] =>
    withRow({ world, policy, budget }, ({ gain }) => [
      atLeast(`gain at ${own.budget} over ${policy}'s at ${budget}`, own.gain / gain, times),
    ]);
  const gepas = ["gepa", "gepa-default"] as const;
  return [
    ...withRow({ world, policy: "adaptive", budget: third }, (own) => [
      ...withRow({ world, policy: "paper" }, (paper) => [
        atLeast(`gain at ${third} over paper's`, own.gain / paper.gain, 1),
        atMost("search time over paper's", own.searchTime / paper.searchTime, SHARE_OF_TIME),
        atMost("time with the test over paper's", own.totalTime / paper.totalTime, SHARE_OF_TIME),
      ]),
      ...gepas.flatMap((policy) => gainOver(own, policy, third, 2)),
      ...(["ax", "ax-lean"] as const).flatMap((policy) => gainOver(own, policy, third, 1)),
    ]),
    ...withRow({ world, policy: "adaptive", budget: half }, (own) =>
      gepas.flatMap((policy) => gainOver(own, policy, whole, 1)),
    ),
  ];
}

function inOtherWorld(world: string, withRow: WithRow): Target[] {
  const share = world === "noisy" ? SHARE_OF_GAIN_WHEN_NOISY : 1;
  const slack = (a: number, b: number): number => STANDARD_ERRORS_ALLOWED * Math.hypot(a, b);
  return withRow({ world, policy: "adaptive" }, (own) =>
    withRow({ world, policy: "paper" }, (paper) => [
      atLeast(
        `${world}: gain, against paper's`,
        own.gain,
        share * paper.gain - slack(own.gainError, share * paper.gainError),
      ),
      atMost(
        `${world}: harmed runs, against paper's`,
        own.harmed,
        paper.harmed + slack(own.harmedError, paper.harmedError),
      ),
    ]),
  );
}

function atLeast(name: string, value: number, bound: number): Target {
  return { target: `${name}: at least`, value, bound, met: value >= bound };
}

function atMost(name: string, value: number, bound: number): Target {
  return { target: `${name}: at most`, value, bound, met: value <= bound };
}
