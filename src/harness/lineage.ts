import type { Edit } from "../domain/edit.js";
import type { HarnessFiles } from "../domain/harness.js";
import { holdsChange } from "./merge.js";

/** Which harnesses hold which edits. Each answer takes a merge, so they are remembered. */
export class Lineage {
  private readonly known = new Map<string, boolean>();

  constructor(private readonly files: (hash: string) => Promise<HarnessFiles>) {}

  async held<Held extends Edit>(harness: string, edits: readonly Held[]): Promise<Held[]> {
    const held: Held[] = [];
    for (const edit of edits) {
      const key = [harness, edit.before, edit.after].map((hash) => hash.slice(0, 12)).join("");
      const holds = this.known.get(key) ?? (await this.holds(harness, edit));
      this.known.set(key, holds);
      if (holds) held.push(edit);
    }
    return held;
  }

  private async holds(harness: string, edit: Edit): Promise<boolean> {
    const [before, after] = [await this.files(edit.before), await this.files(edit.after)];
    return holdsChange(await this.files(harness), { before, after });
  }
}
