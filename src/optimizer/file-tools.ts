import { outOfBounds, type Tool, type ToolResult } from "../agent/tool.js";
import type { Evidence } from "../diagnosis/evidence.js";
import { type HarnessFile, type HarnessFiles, linkOf, pathsOf, textOf } from "../domain/harness.js";
import { pathMeant, pathObjection, written } from "../harness/editing.js";
import { isHarnessPath, NOTES_FILE } from "../harness/layout.js";
import { fixedTool } from "./fixed-tool.js";

const PAGE_CHARACTERS = 12_000;
const LISTED_PATHS = 400;
const SEARCH_HITS = 80;
const HIT_CHARACTERS = 200;

export type Editable = {
  files: HarnessFiles;
  /** Why this role may not do that to a file of the harness, if so. */
  refusal(path: string, action: "write" | "delete"): string | undefined;
};

/** A harness's file as the optimizer is shown it. */
export function shownText(file: HarnessFile): string {
  return textOf(file) ?? (linkOf(file) ? `[a link to ${linkOf(file)}]` : "[a binary file]");
}

/** Paths are keys of two maps in memory. No tool here touches a disk, so none can leave them. */
export function fileTools(draft: Editable, evidence: Evidence): Tool[] {
  const pathsUnder = (prefix = ""): string[] =>
    [...pathsOf(draft.files), ...evidence.keys()].filter((p) => p.startsWith(prefix));
  const read = async (path: string): Promise<string | undefined> => {
    const file = Object.hasOwn(draft.files, path) ? draft.files[path] : undefined;
    return file === undefined ? evidence.get(path)?.() : shownText(file);
  };
  const refusalTo = (action: "write" | "delete", path: string): ToolResult | undefined => {
    const refusal = pathObjection(draft.files, path) ?? draft.refusal(path, action);
    return refusal === undefined ? undefined : outOfBounds(refusal);
  };

  return [
    fixedTool("list_files", ({ path }) => firstOf(pathsUnder(path), LISTED_PATHS) || "No files."),
    fixedTool("read_file", async ({ path, offset = 0 }) => {
      const meant = pathMeant(draft.files, path);
      // Notes that are part of the rules have no file to be read and written back.
      const text = path === NOTES_FILE && meant !== path ? undefined : await read(meant);
      if (text === undefined) {
        const isBeyond = pathObjection(draft.files, path) !== undefined && !isHarnessPath(path);
        return { ...outOfBounds(`there is no file ${path}.`), outOfBounds: isBeyond };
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
      const path = pathMeant(draft.files, args.path);
      const refusal = refusalTo("write", path);
      if (refusal) return refusal;
      const clash = pathsOf(draft.files).find(
        (other) => other.startsWith(`${path}/`) || path.startsWith(`${other}/`),
      );
      if (clash) return `Error: ${path} and ${clash} cannot both be files.`;
      draft.files = { ...draft.files, [path]: written(draft.files, path, args.path, args.content) };
      return `Wrote ${path}.`;
    }),
    fixedTool("delete_file", (args) => {
      const isOwnName = Object.hasOwn(draft.files, args.path) || args.path === NOTES_FILE;
      const path = isOwnName ? args.path : pathMeant(draft.files, args.path);
      const refusal = refusalTo("delete", path);
      if (refusal) return refusal;
      const { [path]: deleted, ...rest } = draft.files;
      if (deleted === undefined) return `Error: the harness has no file ${path}.`;
      draft.files = rest;
      return `Deleted ${path}.`;
    }),
  ];
}

function firstOf(lines: readonly string[], limit: number): string {
  const more = lines.length > limit ? ["[more not shown; narrow it with path]"] : [];
  return [...lines.slice(0, limit), ...more].join("\n");
}
