import type { Entry, EntryOf } from "../domain/journal.js";
import type { Charge } from "../store/ledger.js";

/** The episode cannot go on from its journal, and must start a new generation. */
export class DivergedError extends Error {
  override readonly name = "DivergedError";
}

export interface JournalWriter {
  append(firstSequence: number, entries: readonly Entry[], charge?: Charge): Promise<void>;
}

/**
 * An agent always runs from its first turn. While recorded entries remain, each step takes its
 * result from them; after that it does the work and adds an entry. So resuming is not a code path
 * of its own.
 */
export class Journal {
  private readonly all: Entry[];
  private position: number;
  private stored: number;

  constructor(
    recorded: readonly Entry[],
    private readonly writer: JournalWriter,
  ) {
    this.all = [...recorded];
    this.stored = recorded.length;
    this.position = recorded[0]?.kind === "restart" ? 1 : 0;
  }

  get entries(): readonly Entry[] {
    return this.all;
  }

  /** The next recorded entry, or nothing once the agent is past them all. */
  replay<Kind extends Entry["kind"]>(
    kind: Kind,
    matches: (entry: EntryOf<Kind>) => boolean = () => true,
  ): EntryOf<Kind> | undefined {
    const entry = this.all[this.position];
    if (entry === undefined) return undefined;
    if (entry.kind !== kind || !matches(entry as EntryOf<Kind>)) {
      throw new DivergedError(`journal entry ${this.position} is not the ${kind} that was due`);
    }
    this.position += 1;
    return entry as EntryOf<Kind>;
  }

  /** Whether the code that has just begun is recorded up to its return. */
  hasReturn(): boolean {
    return this.all.findLastIndex((entry) => entry.kind === "return") >= this.position;
  }

  peek(): Entry | undefined {
    return this.all[this.position];
  }

  /** Entries that cost nothing wait in memory, and are stored with the next one that does. */
  add<Added extends Entry>(entry: Added): Added {
    this.all.push(entry);
    this.position = this.all.length;
    return entry;
  }

  async store(charge?: Charge): Promise<void> {
    if (this.stored === this.all.length) return;
    const first = this.stored;
    const entries = this.all.slice(first);
    await this.writer.append(first, entries, charge);
    this.stored = first + entries.length;
  }
}
