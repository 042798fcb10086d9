/** Compares search policies in simulated worlds: the true gain that each buys with its episodes. */
import { measure, type Row } from "./search/measure.js";
import { readOptions } from "./search/options.js";
import { paperPolicy } from "./search/policies/paper.js";
import { rounded } from "./support.js";

const { json, seeds, budget, policies = ["paper", "adaptive"], worlds } = readOptions();
const results: Row[] = [];
for (const [world, parameters] of worlds) {
  const paper = await measure(parameters, paperPolicy, Infinity, seeds);
  if (policies.includes("paper")) {
    results.push({ world, policy: "paper", budget: Math.round(paper.episodes), ...paper });
  }
  if (!policies.includes("adaptive")) continue;
  const { adaptivePolicy } = await import("./search/policies/adaptive.js");
  const usual = world === "calibrated" ? [470, 720] : [Math.floor(paper.episodes / 2)];
  for (const episodes of budget ? [budget] : usual) {
    const measured = await measure(parameters, adaptivePolicy, episodes, seeds);
    results.push({ world, policy: "adaptive", budget: episodes, ...measured });
  }
}
const text = JSON.stringify({ simulated: true, seeds, results }, (_, value) =>
  typeof value === "number" ? rounded(value, 3) : value,
);
if (json) console.log(text);
else console.table(JSON.parse(text).results);
