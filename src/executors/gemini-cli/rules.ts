/** Which rule files Gemini CLI reads, and in what order. */
import { posix } from "node:path";
import type { Fate, Folder, Loaded, Rule } from "../layout.js";
import { ruleNamesIn } from "./settings.js";

export const RULES_FILE = "GEMINI.md";

const MAX_HOPS = 5;
/** Up to the next space, so a comma or a full stop after the name spoils an import. */
const IMPORT = /(?<!\S)@([./a-z]\S*)/gi;
const CODE = /(`+)[\s\S]*?\1/g;

export function loadRules(folder: Folder): Omit<Loaded, "skills"> {
  const names = [...new Set([RULES_FILE, ...ruleNamesIn(folder).map(posix.normalize)])];
  const rules = new Map<string, Rule>();
  const imports = new Set(names);
  const take = (path: string, globs: Rule["globs"], hops: number): void => {
    const isBinary = folder.has(path) && hops > 0 && folder.bytes(path).includes(0);
    if (!folder.has(path) || isBinary || rules.has(folder.realPath(path))) return;
    const text = folder.text(path)?.trim() ?? "";
    rules.set(folder.realPath(path), { path, text, globs });
    for (const [, name = ""] of hops < MAX_HOPS ? text.replace(CODE, "`").matchAll(IMPORT) : []) {
      const target = name.startsWith("/") ? name : posix.join(posix.dirname(path), name);
      imports.add(target);
      take(target, globs, hops + 1);
    }
  };

  for (const name of names.toSorted()) take(name, undefined, 0);
  for (const path of folder.paths) {
    const name = names.find((name) => path.endsWith(`/${name}`));
    if (name) take(path, [`/${path.slice(0, -name.length)}`], 0);
  }

  const others = folder.paths
    .filter((path) => posix.basename(path) === "AGENTS.md" && !rules.has(folder.realPath(path)))
    .map((path): Fate => {
      const why = `Gemini CLI reads it only if ${RULES_FILE} imports it, or context.fileName names it`;
      return { path, kind: "rules", arrives: "never", why };
    });
  const searches = names.map((name) => `**/${name}`);
  return { rules: [...rules.values()], others, imports: [...imports], searches };
}
