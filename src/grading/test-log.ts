import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";
import { goReader } from "./go-log.js";
import { jestReader, vitestReader } from "./javascript-log.js";
import { statusReader } from "./status-log.js";
import type { LineReader, TestResult } from "./test-result.js";

/** A runner's words stand at the ends of a line, with a test's own output between them. */
const LINE_END = 2000;
/** Bounds on the time and the memory that endless output can take. */
const MAX_LINES = 10_000_000;
const MAX_TESTS = 500_000;

/** Finds the results in a verifier's output as it arrives, so none is lost however long it is. */
export class TestLog {
  private readonly passed = new Map<string, boolean>();
  private readonly excused = new Set<string>();
  private readonly decoder = new StringDecoder();
  private readonly readers: LineReader[];
  private unfinished = "";
  private lines = 0;

  constructor() {
    const record = ({ name, passed, excused }: TestResult): void => {
      // A copy, since a slice would keep all the output around it in memory.
      const copy = Buffer.from(name).toString();
      this.passed.set(copy, passed && (this.passed.get(name) ?? true));
      if (excused) this.excused.add(copy);
    };
    this.readers = [statusReader, goReader, jestReader, vitestReader].map((make) => make(record));
  }

  readonly add = (data: Buffer): void => {
    if (this.overflowed) return;
    const lines = (this.unfinished + this.decoder.write(data)).split("\n");
    this.unfinished = shorten(lines.pop() ?? "");
    for (const line of lines) this.read(line);
  };

  /** Whether reading stopped before the end. */
  get overflowed(): boolean {
    return this.lines > MAX_LINES || this.passed.size > MAX_TESTS;
  }

  finish(): TestResult[] {
    this.read(this.unfinished);
    this.read("", true);
    return [...this.passed].map(([name, passed]) => ({
      name,
      passed,
      ...(this.excused.has(name) && { excused: true }),
    }));
  }

  private read(raw: string, last = false): void {
    this.lines++;
    const short = shorten(raw);
    const line = (/[^ -~]/.test(short) ? stripVTControlCharacters(short) : short).trimEnd();
    for (const reader of this.readers) reader(line, last);
  }
}

function shorten(line: string): string {
  return line.length > 2 * LINE_END ? line.slice(0, LINE_END) + line.slice(-LINE_END) : line;
}
