/** One test that ran. A skipped test has no result. */
export type TestResult = { name: string; passed: boolean };
