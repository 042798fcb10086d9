import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { readText } from "../system/text.js";
import { ECOSYSTEMS } from "./ecosystems/index.js";

/** Projects whose runner mining does not know, and the command that they declare. */
const DECLARED: [file: string, declaration: RegExp, command: string][] = [
  ["package.json", /"test"\s*:\s*"(?!echo)/, "npm test"],
  ["Makefile", /^test\s*:/m, "make test"],
];

/** `isDefault`: mining would choose it by itself. */
export type TestCommand = { command: string; isDefault: boolean };

/** How the project at the root of a folder runs its tests, if its files say. */
export async function findTestCommand(folder: string): Promise<TestCommand | undefined> {
  const entries = await readdir(folder, { withFileTypes: true });
  const names = entries.filter((entry) => entry.isFile()).map(({ name }) => name);
  const texts = new Map<string, string>();
  for (const [file] of DECLARED) {
    if (names.includes(file)) texts.set(file, await readText(join(folder, file)));
  }
  const manifest = (path: string): string => texts.get(path) ?? "";
  for (const ecosystem of ECOSYSTEMS) {
    const isHere = names.some((name) => ecosystem.manifest.test(name));
    const command = isHere && ecosystem.testCommand({ tests: [], manifest });
    if (command) return { command, isDefault: true };
  }
  const declared = DECLARED.find(([file, declaration]) => declaration.test(manifest(file)));
  return declared && { command: declared[2], isDefault: false };
}
