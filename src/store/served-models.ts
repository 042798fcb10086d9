import { z } from "zod";
import { hashValue } from "../domain/hash.js";
import type { DiagnosisStore } from "./diagnoses.js";

const PREFIX = "served/";
/** A router may name another model in every reply. */
const MAX_NAMES = 32;

const servedSchema = z.object({ role: z.string(), name: z.string(), at: z.number() });

/** The names under which servers have answered a run's calls. */
export class ServedModels {
  private readonly noted = new Set<string>();

  constructor(
    private readonly records: DiagnosisStore,
    private readonly run: string,
  ) {}

  async note(role: string, name: string): Promise<void> {
    const key = PREFIX + hashValue([role, name]);
    if (this.noted.has(key) || this.noted.size >= MAX_NAMES) return;
    const served = { role, name, at: Date.now() };
    await this.records.ensure(this.run, key, servedSchema, async () => served);
    this.noted.add(key);
  }

  /** Each role that more than one model has answered, with their names in order of appearance. */
  async changes(): Promise<{ role: string; names: string[] }[]> {
    const all = await this.records.under(this.run, PREFIX, servedSchema);
    all.sort((one, other) => one.at - other.at);
    return [...new Set(all.map(({ role }) => role))]
      .map((role) => ({ role, names: all.flatMap((one) => (one.role === role ? one.name : [])) }))
      .filter(({ names }) => names.length > 1);
  }
}
