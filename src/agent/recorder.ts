import type { EntryOf } from "../domain/journal.js";
import type { Command } from "../domain/trace.js";
import { type CheckpointOptions, Checkpoints, type Pieces } from "../sandbox/checkpoints.js";
import { Jobs } from "../sandbox/jobs.js";
import { type Restoring, restoreState } from "../sandbox/restore.js";
import type { Sandbox } from "../sandbox/sandbox.js";

/** Beside a command or a reply that takes this long, a walk of Docker's image costs little. */
const SLOW_MS = 250;

export type Recording = Pick<Recorder, keyof Recorder>;

/**
 * Notes in each command's entry the state that it left, and brings a fresh sandbox to that state.
 * A checkpoint is taken while the model is being asked, and is complete before its entry is stored.
 */
export class Recorder {
  private readonly jobs: Jobs;
  private checkpoints: Checkpoints | undefined;
  private taking: Promise<void> = Promise.resolve();
  /** The last command's entry, while it is not stored. */
  private latest: EntryOf<"command"> | undefined;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly pieces: Pieces,
    private readonly options: CheckpointOptions & Pick<Restoring, "isLenient"> = {},
  ) {
    this.jobs = new Jobs(sandbox);
  }

  /** Only the first call does anything. */
  async begin(recorded: readonly Command[]): Promise<void> {
    if (this.checkpoints) return;
    const { sandbox, jobs } = this;
    this.checkpoints = await Checkpoints.begin(sandbox, this.pieces, this.options);
    await restoreState({ ...this.options, sandbox, jobs, checkpoints: this.checkpoints }, recorded);
  }

  /** Runs `command` once the last checkpoint is taken, and begins the next. */
  async record(command: () => Promise<EntryOf<"command">>): Promise<EntryOf<"command">> {
    await this.taking;
    const entry = await command();
    this.latest = entry;
    this.taking = this.take(entry, entry.durationMs < SLOW_MS);
    return entry;
  }

  /** Uses the wait for a slow reply to look at what a quick checkpoint passed over. */
  async during<T>(call: Promise<T>): Promise<T> {
    const timer = setTimeout(() => this.lookAgain(), SLOW_MS);
    try {
      return await call;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Also takes in what background processes have done since the command. */
  lookAgain(): void {
    const { latest } = this;
    if (!latest) return;
    this.taking = this.taking
      .then(async () => {
        if (!latest.unsearched && !latest.background) return;
        const background = latest.background && (await this.jobs.update(latest.background));
        const checkpoint = await this.checkpoints?.take();
        Object.assign(latest, { checkpoint, background, unsearched: undefined });
      })
      .catch(() => {});
  }

  /** The entries are about to be stored, and do not change after this. */
  async seal(): Promise<void> {
    this.latest = undefined;
    await this.taking;
  }

  /** A failure must not lose the reply that is on its way. The command is then one to run again. */
  private async take(entry: EntryOf<"command">, isQuick: boolean): Promise<void> {
    try {
      entry.background = await this.jobs.note(entry.command);
      // Running earlier commands again would use up the ids that a job's processes must get.
      const quick = isQuick && !entry.background?.started;
      entry.checkpoint = await this.checkpoints?.take({ quick });
      if (quick && this.checkpoints?.hasElsewhere) entry.unsearched = true;
    } catch {
      entry.checkpoint = undefined;
    }
  }
}
