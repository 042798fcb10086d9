import { z } from "zod";
import { defineTool, type Tool } from "../agent/tool.js";
import type { Evidence } from "../diagnosis/evidence.js";
import { canonicalPath, isHarnessPath, LAYOUT } from "../harness/layout.js";
import type { Draft } from "./draft.js";

const PAGE_CHARACTERS = 12_000;
const LISTED_PATHS = 400;
const SEARCH_HITS = 80;
const HIT_CHARACTERS = 200;

const pathSchema = z.string().transform((path) => path.replace(/^(\.?\/)+|^\.$/, ""));

/** Paths are keys of two maps in memory. No tool here touches a disk, so none can leave them. */
export function fileTools(draft: Draft, evidence: Evidence): Tool[] {
  const pathsUnder = (prefix = ""): string[] =>
    [...[...draft.files.keys()].sort(), ...evidence.keys()].filter((p) => p.startsWith(prefix));
  const read = async (path: string): Promise<string | undefined> =>
    draft.files.get(path) ?? evidence.get(path)?.();

  return [
    defineTool(
      "list_files",
      "List the harness's files and the evidence.",
      z.object({ path: pathSchema.optional() }),
      ({ path }) => firstOf(pathsUnder(path), LISTED_PATHS) || "No files.",
    ),
    defineTool(
      "read_file",
      "Read a file.",
      z.object({ path: pathSchema, offset: z.number().min(0).optional() }),
      async ({ path, offset = 0 }) => {
        const text = await read(path);
        if (text === undefined) return `Error: there is no file ${path}.`;
        const end = offset + PAGE_CHARACTERS;
        const more = end < text.length ? `\n[more from offset ${end}]` : "";
        return `${text.slice(offset, end)}${more}`;
      },
    ),
    defineTool(
      "search",
      "Find literal text in the files, in any letter case.",
      z.object({ text: z.string().min(1), path: pathSchema.optional() }),
      async ({ text, path }) => {
        const hits: string[] = [];
        for (const file of pathsUnder(path)) {
          if (hits.length > SEARCH_HITS) break;
          for (const [index, line] of ((await read(file)) ?? "").split("\n").entries()) {
            if (!line.toLowerCase().includes(text.toLowerCase())) continue;
            hits.push(`${file}:${index + 1}: ${line.trim().slice(0, HIT_CHARACTERS)}`);
          }
        }
        return firstOf(hits, SEARCH_HITS) || "No matches.";
      },
    ),
    defineTool(
      "write_file",
      "Write a whole file of the harness.",
      z.object({ path: pathSchema, content: z.string() }),
      (args) => {
        const path = canonicalPath(args.path);
        if (!isHarnessPath(path)) return `Error: a harness's files are ${LAYOUT}.`;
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
      },
    ),
    defineTool(
      "delete_file",
      "Delete a file of the harness.",
      z.object({ path: pathSchema }),
      ({ path }) =>
        draft.files.delete(path) ? `Deleted ${path}.` : `Error: the harness has no file ${path}.`,
    ),
  ];
}

function firstOf(lines: readonly string[], limit: number): string {
  const more = lines.length > limit ? ["[more not shown; narrow it with path]"] : [];
  return [...lines.slice(0, limit), ...more].join("\n");
}
