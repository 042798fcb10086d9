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

/**
 * Offers the next detectors of a fixed list that the request does not name already. It never looks
 * at the examples, so which of them are kept is Pawl's doing alone.
 */
export function simulatedProposer({ vacuous }: { vacuous: boolean }): SimulatedModel {
  const first = vacuous ? detectorsSchema.parse(parse(readExample("vacuous.yaml"))) : {};
  return ({ opening }) => {
    const file = /^Write a detector for a grader of (\S+),/.exec(opening)?.[1] ?? "";
    const family = FAMILIES[file as keyof typeof FAMILIES];
    const known = opening.slice(opening.lastIndexOf("## Detectors so far"));
    const offers = Object.entries({ ...first, ...(family && readCatalogue(family)) })
      .filter(([name]) => !known.includes(`\n- ${name}: `))
      .slice(0, OFFERS);
    return say(`\`\`\`yaml\n${stringify(Object.fromEntries(offers), { lineWidth: 0 })}\`\`\``);
  };
}
