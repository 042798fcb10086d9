import type { Listener } from "../sandbox.js";

export const MAX_OUTPUT_BYTES = 1024 * 1024;

/** Leaves room for the notices that are added to the output. */
const HALF = MAX_OUTPUT_BYTES / 2 - 256;

/** Keeps the beginning and the end of a stream of any length. */
export class BoundedOutput {
  private readonly head: Buffer[] = [];
  private tail: Buffer[] = [];
  private tailBytes = 0;
  private totalBytes = 0;

  constructor(private readonly listen?: Listener) {}

  readonly add = (data: Buffer): void => {
    this.listen?.(data);
    const room = Math.max(0, HALF - this.totalBytes);
    this.totalBytes += data.length;
    if (room > 0) this.head.push(data.subarray(0, room));
    if (data.length <= room) return;
    this.tail.push(data.subarray(room));
    this.tailBytes += data.length - room;
    if (this.tailBytes < 4 * HALF) return;
    this.tail = [Buffer.concat(this.tail).subarray(-HALF)];
    this.tailBytes = HALF;
  };

  get truncated(): boolean {
    return this.totalBytes > 2 * HALF;
  }

  /** Invalid UTF-8 becomes U+FFFD, and so does NUL, which PostgreSQL cannot store in text. */
  text(): string {
    const gap = Buffer.from(`\n[${this.totalBytes - 2 * HALF} bytes left out]\n`);
    const rest = this.truncated ? [gap, Buffer.concat(this.tail).subarray(-HALF)] : this.tail;
    const bytes = Buffer.concat([...this.head, ...rest]);
    return bytes.toString().replaceAll("\0", "\uFFFD");
  }
}
