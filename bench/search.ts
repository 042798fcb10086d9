/** Compares search policies in simulated worlds: the true gain that each buys with its episodes. */
import { CONTENDERS, type Entry, type PolicyName } from "./search/contenders.js";
import { measure, type Row } from "./search/measure.js";
import { readOptions } from "./search/options.js";
import { printJson, printTables } from "./search/report.js";
import { judgeTargets } from "./search/targets.js";
import type { Parameters } from "./search/worlds.js";

const options = readOptions();

function policiesIn(world: string): PolicyName[] {
  const all = Object.entries(CONTENDERS) as [PolicyName, Entry][];
  return (
    options.policies ??
    all.filter(([, { onlyIn = world }]) => onlyIn === world).map(([policy]) => policy)
  );
}

function budgetsOf(policy: PolicyName, world: string, spentByPaper: number): number[] {
  if (options.budget) return [options.budget];
  return world === "calibrated" ? CONTENDERS[policy].budgets : [Math.floor(spentByPaper / 2)];
}

async function measureWorld(world: string, parameters: Parameters): Promise<Row[]> {
  // It always runs its full schedule, which sets the others' budget.
  const paper = await measure(parameters, CONTENDERS.paper.start(), Infinity, options.seeds);
  const rows: Row[] = [];
  for (const policy of policiesIn(world)) {
    if (policy === "paper") {
      rows.push({ world, policy, budget: Math.round(paper.episodes), ...paper });
      continue;
    }
    const entry: Entry = CONTENDERS[policy];
    const contender = await entry.start();
    for (const budget of budgetsOf(policy, world, paper.episodes)) {
      const measured = await measure(parameters, contender, budget, options.seeds);
      rows.push({ world, policy, budget, ...measured });
    }
    contender.close?.();
  }
  return rows;
}

const results: Row[] = [];
for (const [world, parameters] of options.worlds) {
  if (process.stderr.isTTY) console.error(`Simulating ${world}…`);
  results.push(...(await measureWorld(world, parameters)));
}
const print = options.json ? printJson : printTables;
print({ simulated: true, seeds: options.seeds, results, targets: judgeTargets(results) });
