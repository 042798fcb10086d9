import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));

/** The path of a public data file, which is read in place. A missing one fails the test. */
export function dataPath(name: string): string {
  const path = resolve(REPOSITORY, process.env.PAWL_TEST_DATA || "../shared/data", name);
  if (existsSync(path)) return path;
  throw new Error(`${path} is missing. Set PAWL_TEST_DATA to the folder of public test data.`);
}
