/** Pawl's own layout, and what holds for every layout. */
import type { HarnessPart } from "../domain/config.js";
import { type HarnessFiles, layoutOf, pathsOf } from "../domain/harness.js";
import { readFrontMatter } from "../executors/front-matter.js";
import { PROGRAMS } from "../executors/index.js";
import type { Folder, Layout, Loaded } from "../executors/layout.js";
import { FOR_PEOPLE, isForPeople, skillOf } from "../executors/skill.js";

export const PROMPT_FILE = "AGENTS.md";
export const NOTES_FILE = "notes.md";
export const HOOKS_FILE = "hooks.js";
export const LAYOUT = "AGENTS.md, notes.md, skills/<name>/SKILL.md, tools/<name>.js and hooks.js";

/** Other agents cannot run Pawl's hooks and tools, so in their layouts those keep to this folder. */
export const CODE_FOLDER = ".pawl";

export const MAX_HARNESS_FILES = 10_000;
export const MAX_HARNESS_MEGABYTES = 64;

/** Of the files and folders in which any agent keeps its configuration. */
export const CONFIGURATION_NAMES = [
  ...new Set([...Object.values(PROGRAMS).flatMap(({ layout }) => layout.names), CODE_FOLDER]),
];

const SKILL_FILE = /^skills\/([^/]+)\/SKILL\.md$/;
const SKILL_MEMBER = /^skills\/([^/]+)\/.+$/;
const TOOL_FILE = /^tools\/([^/]+)\.js$/;

/** Nothing for a harness in Pawl's own layout. */
export function agentLayoutOf(files: HarnessFiles): Layout | undefined {
  const name = layoutOf(files);
  return name === "pawl" ? undefined : PROGRAMS[name].layout;
}

export function isHarnessPath(path: string): boolean {
  const plain = path.split("/").every((part) => /^[^\p{Cc}\\.][^\p{Cc}\\]{0,200}$/u.test(part));
  const known = [PROMPT_FILE, NOTES_FILE, HOOKS_FILE].includes(path);
  return plain && (known || SKILL_MEMBER.test(path) || TOOL_FILE.test(path));
}

/** The part that a path of Pawl's layout belongs to. */
export function partOf(path: string): HarnessPart {
  if (path === PROMPT_FILE) return "prompt";
  if (path === NOTES_FILE) return "notes";
  if (path === HOOKS_FILE) return "hooks";
  return TOOL_FILE.test(path) ? "tools" : "skills";
}

export function isAsset(path: string): boolean {
  return SKILL_MEMBER.test(path) && !SKILL_FILE.test(path);
}

/** The layout's own spelling of a path that was saved in another letter case. */
export function canonicalPath(path: string): string {
  const root = [PROMPT_FILE, NOTES_FILE, HOOKS_FILE].find(
    (name) => name.toLowerCase() === path.toLowerCase(),
  );
  return (
    root ??
    path
      .replace(/^(skills|tools)\//i, (folder) => folder.toLowerCase())
      .replace(/^(skills\/[^/]+)\/skill\.md$/i, "$1/SKILL.md")
      .replace(/^(tools\/[^/]+)\.js$/i, "$1.js")
  );
}

/** The paths of the code that only Pawl's own loop runs. */
export function codeIn(files: HarnessFiles): { hooks: string | undefined; tools: string[] } {
  const prefix = agentLayoutOf(files) ? `${CODE_FOLDER}/` : "";
  const inner = pathsOf(files).filter((path) => path.startsWith(prefix));
  return {
    hooks: inner.find((path) => path === prefix + HOOKS_FILE),
    tools: inner.filter((path) => TOOL_FILE.test(path.slice(prefix.length))),
  };
}

export function promptWithNotes(prompt: string, notes: string): string {
  return [prompt.trim(), notes.trim() && `# Notes\n\n${notes.trim()}`].filter(Boolean).join("\n\n");
}

/** Characters of text, and bytes of all else. */
export function sizeOf(files: HarnessFiles): number {
  return pathsOf(files).reduce((sum, path) => {
    const file = files[path] ?? "";
    return sum + (typeof file === "string" ? file.length : "bytes" in file ? file.bytes.length : 0);
  }, 0);
}

export function loadOwnLayout(folder: Folder): Loaded {
  const rules = [PROMPT_FILE, NOTES_FILE]
    .filter(folder.has)
    .map((path) => ({ path, text: folder.text(path)?.trim() ?? "" }));
  const loaded: Loaded = { rules, skills: [], others: [], imports: [] };
  for (const path of folder.paths) {
    const name = SKILL_FILE.exec(path)?.[1];
    if (name === undefined) continue;
    const page = readFrontMatter(folder.text(path)?.trimStart() ?? "");
    if (!isForPeople(page)) loaded.skills.push(skillOf(name, path, page));
    else loaded.others.push({ path, kind: "skill", arrives: "never", why: FOR_PEOPLE });
  }
  return loaded;
}
