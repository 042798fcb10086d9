import { outOfBounds, type Tool, type ToolResult } from "../agent/tool.js";
import type { Evidence } from "../diagnosis/evidence.js";
import { HARNESS_PARTS, type HarnessPart } from "../domain/config.js";
import { canonicalPath, isHarnessPath, LAYOUT, partOf } from "../harness/layout.js";
import { fixedTool } from "./fixed-tool.js";

const PAGE_CHARACTERS = 12_000;
const LISTED_PATHS = 400;
const SEARCH_HITS = 80;
const HIT_CHARACTERS = 200;

export type Editable = { files: Map<string, string> };

/** Paths are keys of two maps in memory. No tool here touches a disk, so none can leave them. */
export function fileTools(
  draft: Editable,
  evidence: Evidence,
  parts: readonly HarnessPart[] = HARNESS_PARTS,
): Tool[] {
  const pathsUnder = (prefix = ""): string[] =>
    [...[...draft.files.keys()].sort(), ...evidence.keys()].filter((p) => p.startsWith(prefix));
  const read = async (path: string): Promise<string | undefined> =>
    draft.files.get(path) ?? evidence.get(path)?.();
  const refusalToChange = (path: string): ToolResult | undefined => {
    if (!isHarnessPath(path)) return outOfBounds(`a harness's files are ${LAYOUT}.`);
    if (parts.includes(partOf(path))) return undefined;
    return outOfBounds(`${path} may not change. You may change your ${parts.join(", ")}.`);
  };

  return [
    fixedTool("list_files", ({ path }) => firstOf(pathsUnder(path), LISTED_PATHS) || "No files."),
    fixedTool("read_file", async ({ path, offset = 0 }) => {
      const text = await read(path);
      if (text === undefined) {
        return { ...outOfBounds(`there is no file ${path}.`), outOfBounds: !isHarnessPath(path) };
      }
      const end = offset + PAGE_CHARACTERS;
      const more = end < text.length ? `\n[more from offset ${end}]` : "";
      return `${text.slice(offset, end)}${more}`;
    }),
    fixedTool("search", async ({ text, path }) => {
      const hits: string[] = [];
      for (const file of pathsUnder(path)) {
        if (hits.length > SEARCH_HITS) break;
        for (const [index, line] of ((await read(file)) ?? "").split("\n").entries()) {
          if (!line.toLowerCase().includes(text.toLowerCase())) continue;
          hits.push(`${file}:${index + 1}: ${line.trim().slice(0, HIT_CHARACTERS)}`);
        }
      }
      return firstOf(hits, SEARCH_HITS) || "No matches.";
    }),
    fixedTool("write_file", (args) => {
      const path = canonicalPath(args.path);
      const refusal = refusalToChange(path);
      if (refusal) return refusal;
      const clash = [...draft.files.keys()].find(
        (other) => other.startsWith(`${path}/`) || path.startsWith(`${other}/`),
      );
      if (clash) return `Error: ${path} and ${clash} cannot both be files.`;
      // Stored as a folder would be read back, so that the exported harness has the same hash.
      const text = Buffer.from(args.content)
        .toString()
        .replace(/^\uFEFF+/, "");
      draft.files.set(path, text.replace(/\r+\n/g, "\n"));
      return `Wrote ${path}.`;
    }),
    fixedTool(
      "delete_file",
      ({ path }) =>
        refusalToChange(path) ??
        (draft.files.delete(path) ? `Deleted ${path}.` : `Error: the harness has no file ${path}.`),
    ),
  ];
}

function firstOf(lines: readonly string[], limit: number): string {
  const more = lines.length > limit ? ["[more not shown; narrow it with path]"] : [];
  return [...lines.slice(0, limit), ...more].join("\n");
}
