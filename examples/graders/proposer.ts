import { readFileSync } from "node:fs";
import { parse, stringify } from "yaml";
import { type Detectors, detectorsSchema } from "../../src/domain/grader.js";
import { packagePath } from "../../src/system/paths.js";
import { say } from "../demo/chat.js";
import type { SimulatedModel } from "../demo/completion.js";

const OFFERS = 3;
const FAMILIES = { "solution.py": "code", "query.sql": "sql", "report.md": "reports" } as const;
export type Family = (typeof FAMILIES)[keyof typeof FAMILIES];

export function readExample(...path: string[]): string {
  return readFileSync(packagePath("examples", "graders", ...path), "utf8");
}

export function readCatalogue(family: Family): Detectors {
  const detectors = detectorsSchema.parse(parse(readExample(family, "detectors.yaml")));
  if (family !== "code") return detectors;
  const tools = readExample("code", "solution_tools.py");
  for (const detector of Object.values(detectors)) detector.script = `${tools}\n${detector.script}`;
  return detectors;
}

export function readVacuous(): Detectors {
  return detectorsSchema.parse(parse(readExample("vacuous.yaml")));
}

/**
 * Offers the next detectors of fixed lists that the request does not name already. It never looks
 * at the examples, so which of them are kept is Pawl's doing alone.
 */
export function simulatedProposer(...lists: ((family: Family) => Detectors)[]): SimulatedModel {
  return ({ opening }) => {
    const file = /^Write a detector for a grader of (\S+),/.exec(opening)?.[1] ?? "";
    const family = FAMILIES[file as keyof typeof FAMILIES];
    const known = opening.slice(opening.lastIndexOf("## Detectors so far"));
    const offers = lists
      .flatMap((list) => (family ? Object.entries(list(family)) : []))
      .filter(([name]) => !known.includes(`\n- ${name}: `))
      .slice(0, OFFERS);
    return say(`\`\`\`yaml\n${stringify(Object.fromEntries(offers), { lineWidth: 0 })}\`\`\``);
  };
}
