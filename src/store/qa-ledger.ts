import {
  type Anchor,
  type Bundle,
  bundleSchema,
  type Claim,
  type LedgerEntry,
  ledgerEntrySchema,
} from "../domain/finding.js";
import { hashBytes } from "../domain/hash.js";
import { UNPROVEN, weigh } from "../search/doubt.js";
import { EMPTY_LEDGER, FindingStore } from "./findings.js";
import type { Database } from "./schema.js";

/** One QA's ledger. It can only grow, and only by evidence: nothing here sets a status. */
export class QaLedger {
  readonly #db: Database;
  readonly #qa: string;

  constructor(db: Database, qa: string) {
    this.#db = db;
    this.#qa = qa;
  }

  standings(): Promise<LedgerEntry[]> {
    return new FindingStore(this.#db).standings(this.#qa);
  }

  latestBundle(entry: LedgerEntry): Promise<Bundle> {
    return new FindingStore(this.#db).bundle(this.#qa, entry);
  }

  /** The keys of the bundles that a finding has. */
  async keysOf(finding: string): Promise<Set<string>> {
    const rows = await this.#db
      .selectFrom("findings")
      .select("key")
      .where((row) => row.and({ run: this.#qa, finding }))
      .execute();
    return new Set(rows.map(({ key }) => key));
  }

  /** Adds a bundle, unless the finding has it. Gives the finding as it then stands. */
  record(claim: Claim, evidence: Bundle): Promise<LedgerEntry> {
    const [run, finding, key] = [this.#qa, claim.id, evidence.key];
    return this.#db.transaction().execute(async (db) => {
      const own = db
        .selectFrom("findings")
        .select("entry")
        .where((row) => row.and({ run, finding }));
      const last = await own.orderBy("sequence", "desc").limit(1).executeTakeFirst();
      const before = last && ledgerEntrySchema.parse(JSON.parse(last.entry));
      if (before && (await own.where("key", "=", key).executeTakeFirst())) return before;

      const end = await endOf(db, run);
      const bundle = JSON.stringify(bundleSchema.parse(evidence));
      const next = ledgerEntrySchema.parse({
        ...claim,
        ...weigh(before ?? UNPROVEN, evidence),
        latest: evidence,
        at: Date.now(),
        bundle: hashBytes(bundle),
        previous: end.hash,
      } satisfies LedgerEntry);
      const entry = JSON.stringify(next);
      const [sequence, hash] = [end.entries + 1, hashBytes(entry)];
      await db
        .insertInto("findings")
        .values({ run, sequence, finding, key, entry, bundle, hash })
        .execute();
      return next;
    });
  }

  /** The ledger's end, if it still leads there from `known`. If not, `known` stays, as proof. */
  async advance(known: Anchor = EMPTY_LEDGER): Promise<Anchor> {
    const row = await this.#db
      .selectFrom("findings")
      .select("hash")
      .where((entry) => entry.and({ run: this.#qa, sequence: known.entries }))
      .executeTakeFirst();
    return (row?.hash ?? "") === known.hash ? endOf(this.#db, this.#qa) : known;
  }
}

async function endOf(db: Database, run: string): Promise<Anchor> {
  const last = await db
    .selectFrom("findings")
    .select(["sequence as entries", "hash"])
    .where("run", "=", run)
    .orderBy("sequence", "desc")
    .limit(1)
    .executeTakeFirst();
  return last ? { entries: last.entries, hash: last.hash } : EMPTY_LEDGER;
}
