/** One test that ran. A skipped test has no result. */
export type TestResult = { name: string; passed: boolean };

export type Recorder = (result: TestResult) => void;

/** Follows one runner's output. It is given each line, and an empty one with `last` at the end. */
export type LineReader = (line: string, last?: boolean) => void;
