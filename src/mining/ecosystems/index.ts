import type { GitTree } from "../../system/git-objects.js";
import type { Ecosystem } from "./ecosystem.js";
import { go } from "./go.js";
import { gradle, maven } from "./java.js";
import { javascript, typescript } from "./node.js";
import { python } from "./python.js";
import { rust } from "./rust.js";

export const ECOSYSTEMS: readonly Ecosystem[] = [python, go, rust, maven, gradle, typescript];

export function isAtRoot({ markers }: Ecosystem, tree: GitTree): boolean {
  return markers.length === 0 || markers.some((path) => tree.has(path));
}

/** That of most of the changed code. One whose project is at the root comes first. */
export function ecosystemOf(changed: readonly string[], tree: GitTree): Ecosystem | undefined {
  const [best] = ECOSYSTEMS.map((ecosystem) => ({
    ecosystem,
    atRoot: Number(isAtRoot(ecosystem, tree)),
    files: changed.filter((path) => ecosystem.source.test(path)),
  }))
    .filter(({ files }) => files.length > 0)
    .sort((a, b) => b.atRoot - a.atRoot || b.files.length - a.files.length);
  const untyped = best?.ecosystem === typescript && !best.files.some((path) => /tsx?$/.test(path));
  return untyped ? javascript : best?.ecosystem;
}
