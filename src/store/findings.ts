import {
  type Anchor,
  type Bundle,
  bundleSchema,
  type Finding,
  isGap,
  type LedgerEntry,
  ledgerEntrySchema,
} from "../domain/finding.js";
import { hashBytes } from "../domain/hash.js";
import type { Database, Tables } from "./schema.js";

const LATEST_BUNDLES = 5;
const PAGE = 2000;

export const EMPTY_LEDGER: Anchor = { entries: 0, hash: "" };

/** `problems` say where the ledger is not as QA wrote it. Entries named there are left out. */
export type Ledger = { findings: Finding[]; anchor: Anchor; problems: string[] };

/** Reads QA's ledgers. Only `QaView` can write one. */
export class FindingStore {
  constructor(private readonly db: Database) {}

  /** How each finding stands, in the order in which they were made. The chain is not verified. */
  async standings(qa: string): Promise<LedgerEntry[]> {
    const ends = this.db
      .selectFrom("findings")
      .select(({ fn }) => [fn.min("sequence").as("first"), fn.max("sequence").as("last")])
      .where("run", "=", qa)
      .groupBy("finding");
    const rows = await this.db
      .selectFrom(ends.as("ends"))
      .innerJoin("findings", (join) => join.on("run", "=", qa).onRef("sequence", "=", "ends.last"))
      .select("entry")
      .orderBy("ends.first")
      .execute();
    return rows.map(({ entry }) => ledgerEntrySchema.parse(JSON.parse(entry)));
  }

  async bundle(qa: string, { id, latest }: LedgerEntry): Promise<Bundle> {
    const { bundle } = await this.db
      .selectFrom("findings")
      .select("bundle")
      .where((row) => row.and({ run: qa, finding: id, key: latest.key }))
      .executeTakeFirstOrThrow();
    return bundleSchema.parse(JSON.parse(bundle));
  }

  /** Reads the whole ledger, and checks each hash in it, and that it still reaches `expected`. */
  async verify(qa: string, expected: Anchor = EMPTY_LEDGER): Promise<Ledger> {
    const findings = new Map<string, Finding>();
    const problems: string[] = [];
    let anchor = EMPTY_LEDGER;
    let reached = expected.entries === 0;
    for await (const row of this.rows(qa)) {
      const problem = problemWith(row, anchor);
      anchor = { entries: row.sequence, hash: row.hash };
      reached ||= row.sequence === expected.entries && row.hash === expected.hash;
      if (problem) problems.push(`Entry ${row.sequence} (${row.finding}): ${problem}.`);
      else findings.set(row.finding, extend(findings.get(row.finding), row));
    }
    if (!reached) {
      problems.push(`Entry ${expected.entries} is missing, or is not the one that QA wrote.`);
    }
    return { findings: [...findings.values()], anchor, problems };
  }

  private async *rows(qa: string): AsyncGenerator<Tables["findings"]> {
    for (let after: number | undefined = 0; after !== undefined; ) {
      const page: Tables["findings"][] = await this.db
        .selectFrom("findings")
        .selectAll()
        .where("run", "=", qa)
        .where("sequence", ">", after)
        .orderBy("sequence")
        .limit(PAGE)
        .execute();
      yield* page;
      after = page.at(-1)?.sequence;
    }
  }
}

function problemWith(row: Tables["findings"], before: Anchor): string | undefined {
  if (hashBytes(row.entry) !== row.hash) return "it was edited";
  const { id, latest, bundle, previous } = ledgerEntrySchema.parse(JSON.parse(row.entry));
  if (id !== row.finding || latest.key !== row.key) return "it was edited";
  if (hashBytes(row.bundle) !== bundle) return "its bundle was edited";
  return previous === before.hash ? undefined : "the entry before it was replaced or removed";
}

export function extend(known: Finding | undefined, row: Tables["findings"]): Finding {
  const entry = ledgerEntrySchema.parse(JSON.parse(row.entry));
  const { latest, at, bundle: hash, previous: _, ...claim } = entry;
  const { subject } = latest;
  const history = known?.history ?? [];
  if (known?.status !== claim.status)
    history.push({ status: claim.status, at, subject, evidence: hash });
  const evidence = [
    ...(known?.evidence ?? []),
    { ...bundleSchema.parse(JSON.parse(row.bundle)), hash, at },
  ];
  const outdated = evidence.at(-LATEST_BUNDLES - 1);
  const isKept = history.some((change) => change.evidence === outdated?.hash);
  return {
    ...claim,
    subject,
    gap: isGap(entry),
    observations: (known?.observations ?? 0) + 1,
    evidence: isKept ? evidence : evidence.filter((bundle) => bundle !== outdated),
    history,
  };
}
