import { z } from "zod";
import { KNOWN_AGENTS } from "./agent-settings.js";

export const LAYOUT_NAMES = ["pawl", ...KNOWN_AGENTS] as const;
export type LayoutName = (typeof LAYOUT_NAMES)[number];

/** Text that is not executable is a string, exactly as it was saved. */
export type HarnessFile = string | { bytes: Buffer; executable: boolean } | { link: string };

/** Path to content. Immutable once stored, and named by the hash of its sorted entries. */
export type HarnessFiles = Readonly<Record<string, HarnessFile>>;

/**
 * The entry of the root itself names the layout, unless that is Pawl's own. It is a part of the
 * harness, since one AGENTS.md means different things to different agents.
 */
const ROOT = ".";

export function layoutOf(files: HarnessFiles): LayoutName {
  return z.enum(LAYOUT_NAMES).parse(files[ROOT] ?? "pawl");
}

export function inLayout(layout: LayoutName, files: HarnessFiles): HarnessFiles {
  return layout === "pawl" ? files : { ...files, [ROOT]: layout };
}

/** The paths of all of these harnesses, sorted. */
export function pathsOf(...harnesses: readonly HarnessFiles[]): string[] {
  return [...new Set(harnesses.flatMap(Object.keys))].filter((path) => path !== ROOT).sort();
}

export function isSameFile(a: HarnessFile | undefined, b: HarnessFile | undefined): boolean {
  if (typeof a !== "object" || typeof b !== "object") return a === b;
  if ("link" in a || "link" in b) return linkOf(a) === linkOf(b);
  return a.executable === b.executable && a.bytes.equals(b.bytes);
}

export function changedPaths(before: HarnessFiles, after: HarnessFiles): string[] {
  return pathsOf(before, after).filter((path) => !isSameFile(before[path], after[path]));
}

export function linkOf(file: HarnessFile | undefined): string | undefined {
  return typeof file === "object" && "link" in file ? file.link : undefined;
}

export function isExecutable(file: HarnessFile | undefined): boolean {
  return typeof file === "object" && "bytes" in file && file.executable;
}

/** Nothing for a link or a binary file. */
export function textOf(file: HarnessFile | undefined): string | undefined {
  if (typeof file !== "object") return file;
  return "bytes" in file && !file.bytes.includes(0) ? file.bytes.toString() : undefined;
}

export function bytesOf(file: HarnessFile): Buffer {
  return typeof file === "object" && "bytes" in file ? file.bytes : Buffer.from(textOf(file) ?? "");
}

export function textAsFile(text: string, executable: boolean): HarnessFile {
  return executable ? { bytes: Buffer.from(text), executable } : text;
}

/** Begins what stands for a secret in a settings file. */
export const SECRET_MARK = "PAWL_SECRET_";

/** `start` is in the first request. `on-demand` comes when the agent's work calls for it. */
export const ARRIVALS = ["start", "on-demand", "never"] as const;
export type Arrival = (typeof ARRIVALS)[number];

export const HOOK_NAMES = [
  "systemPrompt",
  "beforeModel",
  "afterModel",
  "beforeTool",
  "afterTool",
  "turnEnd",
] as const;
export type HookName = (typeof HOOK_NAMES)[number];

/** How much of a harness took part in one episode. */
export const harnessUseSchema = z.object({
  /** Times that each skill was opened, each tool called, and each hook changed something. */
  counts: z.record(z.string(), z.number()),
  /** Calls of hooks and tools that threw, returned the wrong shape or hit a limit. */
  errors: z.number(),
});
export type HarnessUse = z.infer<typeof harnessUseSchema>;
