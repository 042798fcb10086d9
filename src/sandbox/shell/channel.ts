import { randomBytes } from "node:crypto";
import type { Readable, Writable } from "node:stream";
import { afterAwake } from "../../system/awake-clock.js";

export type Verb =
  | "start"
  | "run"
  | "check"
  | "reset"
  | "survey"
  | "upload"
  | "download"
  | "inventory"
  | "pick"
  | "unlock";

export type Reply = { kind: string; words: string[] };
export type Sink = (data: Buffer) => void;

/** The supervisor ended, or did not answer in time. */
export class ChannelLostError extends Error {
  override readonly name = "ChannelLostError";
}

const ANSWER_TIMEOUT_MS = 120_000;
const UNREAD_LIMIT = 4 * 1024 * 1024;
const NOTHING = Buffer.alloc(0);

/** Requests to the supervisor, and its replies: raw data, broken by `NUL token words NUL`. */
export class Channel {
  readonly token = randomBytes(16).toString("hex");
  private readonly marker = Buffer.from(`\0${this.token}`);
  private unread: Buffer = NOTHING;
  private lost: ChannelLostError | undefined;
  private wake: (() => void) | undefined;

  constructor(
    private readonly input: Writable,
    private readonly output: Readable,
  ) {
    output.on("data", (chunk: Buffer) => {
      this.unread = this.unread.length === 0 ? chunk : Buffer.concat([this.unread, chunk]);
      // Nothing is due between requests, so a flood then is held back instead of stored.
      if (this.unread.length > UNREAD_LIMIT) output.pause();
      this.wake?.();
    });
    const ended = (): void => this.abandon("its first process ended");
    output.on("close", ended).on("error", ended);
    // A failed write means that the output is about to close.
    input.on("error", () => {});
  }

  write(data: string | Buffer): void {
    if (!this.lost) this.input.write(data);
  }

  send(verb: Verb, argument = ""): void {
    this.write(`\n${this.token} ${verb} ${Buffer.byteLength(argument)}\n${argument}`);
  }

  /** Waits for a reply of one of these kinds, passing over others. Data before it goes to `sink`. */
  async receive(kinds: readonly string[], sink?: Sink, graceMs = 0): Promise<Reply> {
    const silent = (): void => this.abandon("it stopped answering");
    const cancelDeadline = afterAwake(graceMs + ANSWER_TIMEOUT_MS, silent);
    try {
      for (;;) {
        const reply = this.nextReply(sink);
        if (reply && kinds.includes(reply.kind)) return reply;
        if (reply) continue;
        if (this.lost) throw this.lost;
        await new Promise<void>((resolve) => {
          this.wake = resolve;
          this.output.resume();
        });
      }
    } finally {
      cancelDeadline();
    }
  }

  abandon(reason: string): void {
    this.lost ??= new ChannelLostError(reason);
    this.wake?.();
  }

  private nextReply(sink: Sink | undefined): Reply | undefined {
    const start = this.unread.indexOf(this.marker);
    // The last bytes may be the beginning of a marker.
    const dataEnd = start >= 0 ? start : Math.max(0, this.unread.length - this.marker.length + 1);
    if (dataEnd > 0) sink?.(this.unread.subarray(0, dataEnd));
    this.unread = this.unread.subarray(dataEnd);
    const end = start >= 0 ? this.unread.indexOf(0, this.marker.length) : -1;
    if (end < 0) return undefined;
    const [kind = "", ...words] = this.unread.toString("utf8", this.marker.length, end).split(" ");
    this.unread = this.unread.subarray(end + 1);
    return { kind, words };
  }
}
