import type { EntryOf } from "../domain/journal.js";
import { changedAnything } from "../domain/trace.js";

/** One thing that an episode did to the world. `request` is a hash of all that the model was sent. */
export type Exchange =
  { entry: EntryOf<"model">; request: string } | { entry: EntryOf<"command">; request?: undefined };

/** A recorded episode, which answers another harness for as long as that one asks the same. */
export class Tape {
  /** A command was added or left out. It had no effect that the sandbox watches for. */
  commandsDiffer = false;
  private position = 0;
  private ended = false;

  constructor(private readonly exchanges: readonly Exchange[]) {}

  /** Whether a harness that stops here has run exactly the recorded commands. */
  get ranEveryCommand(): boolean {
    const rest = this.exchanges.slice(this.position);
    return !this.ended && !this.commandsDiffer && rest.every(({ entry }) => entry.kind === "model");
  }

  replyTo(request: string): EntryOf<"model"> | undefined {
    return this.seek((exchange) => exchange.request === request) as EntryOf<"model"> | undefined;
  }

  resultOf(command: string): EntryOf<"command"> | undefined {
    const found = this.seek(({ entry }) => entry.kind === "command" && entry.command === command);
    if (!found) this.commandsDiffer = true;
    return found as EntryOf<"command"> | undefined;
  }

  /** The first difference. Nothing recorded after it is used. */
  end(): void {
    this.ended = true;
  }

  /** Passes over what a hook that is now gone asked, as long as that changed nothing. */
  private seek(matches: (exchange: Exchange) => boolean): Exchange["entry"] | undefined {
    let skippedCommand = false;
    for (let at = this.position; !this.ended && at < this.exchanges.length; at++) {
      const exchange = this.exchanges[at] as Exchange;
      const { entry } = exchange;
      if (matches(exchange)) {
        this.position = at + 1;
        this.commandsDiffer ||= skippedCommand;
        return entry;
      }
      if (entry.kind === "command" ? changedAnything(entry) : entry.prompt === undefined) break;
      skippedCommand ||= entry.kind === "command";
    }
    return undefined;
  }
}
