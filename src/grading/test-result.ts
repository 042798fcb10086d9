/** One test that ran. A skipped test has no result, and an `excused` one failed as expected. */
export type TestResult = { name: string; passed: boolean; excused?: boolean };

export type Recorder = (result: TestResult) => void;

/** Follows one runner's output. It is given each line, and an empty one with `last` at the end. */
export type LineReader = (line: string, last?: boolean) => void;

/** For runners that leave out a test's package: the second of a name to pass is `name #2`. */
export function numbering(record: Recorder): Recorder {
  const counts = new Map<string, number>();
  return ({ name, passed }) => {
    const count = passed ? (counts.get(name) ?? 0) + 1 : 1;
    if (passed) counts.set(Buffer.from(name).toString(), count);
    record({ name: count > 1 ? `${name} #${count}` : name, passed });
  };
}
