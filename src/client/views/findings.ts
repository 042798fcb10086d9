import { InputError } from "../../domain/errors.js";
import type { Finding } from "../../domain/finding.js";
import type { Store } from "../../store/store.js";
import { type FindingInBrief, inBrief, requireQa } from "../findings.js";

/** `subject` is the run that QA checks, which for a watch is its own. */
export type FindingList = { subject: string; findings: FindingInBrief[] };

export async function listFindings(store: Store, run: string): Promise<FindingList> {
  const qa = await requireQa(store, run);
  return {
    subject: (await store.runs.spec(qa)).qa?.subject ?? qa,
    findings: (await store.findings.standings(qa)).map(inBrief),
  };
}

export async function readFinding(store: Store, run: string, id: string): Promise<Finding> {
  const finding = await store.outlines.finding(await requireQa(store, run), id);
  if (finding) return finding;
  throw new InputError(`There is no finding "${id}". \`pawl findings ${run}\` lists them.`);
}
