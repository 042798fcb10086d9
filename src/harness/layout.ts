import { parse as parseYaml } from "yaml";
import { z } from "zod";
import type { HarnessPart } from "../domain/config.js";
import { InputError, messageOf } from "../domain/errors.js";
import { type FileTree, textFile } from "../domain/files.js";
import type { HarnessFiles } from "../domain/harness.js";
import { parseWith } from "../system/validate.js";

export const PROMPT_FILE = "AGENTS.md";
export const NOTES_FILE = "notes.md";
export const HOOKS_FILE = "hooks.js";
export const LAYOUT = "AGENTS.md, notes.md, skills/<name>/SKILL.md, tools/<name>.js and hooks.js";

export const MAX_HARNESS_FILES = 2000;
export const MAX_HARNESS_CHARACTERS = 8_000_000;

const SKILL_FILE = /^skills\/([^/]+)\/SKILL\.md$/;
const SKILL_MEMBER = /^skills\/([^/]+)\/.+$/;
const TOOL_FILE = /^tools\/([^/]+)\.js$/;
const TOOL_NAME = /^[A-Za-z][\w-]{0,63}$/;
const BUILT_IN_TOOLS = ["bash", "skill", "submit"];
const FRONT_MATTER = /^\s*---[ \t]*\n([\s\S]*?)\n---[ \t]*(?:\n|$)([\s\S]*)$/;

export type Skill = {
  name: string;
  description: string;
  body: string;
  /** The skill's other files, such as scripts, relative to its folder. */
  resources: Record<string, string>;
};

export type Parts = {
  prompt: string;
  notes: string;
  skills: Skill[];
  tools: { name: string; file: string; source: string }[];
  hooks: string | undefined;
};

const frontMatterSchema = z.object(
  { name: z.string().optional(), description: z.string().trim().min(1).max(1024) },
  "expected `name:` and `description:` lines",
);

export function isHarnessPath(path: string): boolean {
  const plain = path.split("/").every((part) => /^[^\p{Cc}\\.][^\p{Cc}\\]{0,200}$/u.test(part));
  const known = [PROMPT_FILE, NOTES_FILE, HOOKS_FILE].includes(path);
  return plain && (known || SKILL_MEMBER.test(path) || TOOL_FILE.test(path));
}

/** The part that a path of the layout belongs to. */
export function partOf(path: string): HarnessPart {
  if (path === PROMPT_FILE) return "prompt";
  if (path === NOTES_FILE) return "notes";
  if (path === HOOKS_FILE) return "hooks";
  return TOOL_FILE.test(path) ? "tools" : "skills";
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

export function promptWithNotes(prompt: string, notes: string): string {
  return [prompt.trim(), notes.trim() && `# Notes\n\n${notes.trim()}`].filter(Boolean).join("\n\n");
}

export function sizeOf(files: HarnessFiles): number {
  return Object.values(files).reduce((sum, text) => sum + text.length, 0);
}

/** Throws an `InputError` that names the file at fault. */
export function splitIntoParts(files: HarnessFiles): Parts {
  const paths = Object.keys(files).sort();
  const namesMatching = (pattern: RegExp): string[] => [
    ...new Set(paths.flatMap((path) => pattern.exec(path)?.[1] ?? [])),
  ];
  return {
    prompt: files[PROMPT_FILE] ?? "",
    notes: files[NOTES_FILE] ?? "",
    skills: namesMatching(SKILL_MEMBER).map((name) => readSkill(name, files)),
    tools: namesMatching(TOOL_FILE).map((name) => readTool(name, files)),
    hooks: files[HOOKS_FILE],
  };
}

export const SKILLS_DIRECTORY = "/skills";

/** The scripts and references that skills bring, as they stand in the sandbox. */
export function skillUploads({ skills }: Pick<Parts, "skills">): Record<string, FileTree> {
  const files = skills.flatMap(({ name, resources }) =>
    Object.entries(resources).map(([path, text]) => textFile(`${name}/${path}`, text, 0o755)),
  );
  return files.length > 0 ? { [SKILLS_DIRECTORY]: files } : {};
}

function readTool(name: string, files: HarnessFiles): Parts["tools"][number] {
  const file = `tools/${name}.js`;
  if (!TOOL_NAME.test(name)) {
    throw new InputError(`${file}: a tool's name is a letter, then letters, digits, - and _.`);
  }
  if (BUILT_IN_TOOLS.includes(name)) {
    throw new InputError(`${file}: "${name}" is a built-in tool. Choose another name.`);
  }
  return { name, file, source: files[file] ?? "" };
}

function readSkill(name: string, files: HarnessFiles): Skill {
  const folder = `skills/${name}/`;
  const file = `${folder}SKILL.md`;
  const text = files[file];
  if (text === undefined) throw new InputError(`${folder} has no SKILL.md.`);
  const [, header, body] = FRONT_MATTER.exec(text) ?? [];
  if (header === undefined || body === undefined) {
    throw new InputError(
      `${file}: it must begin with \`name:\` and \`description:\` between two lines of ---.`,
    );
  }
  const declared = parseWith(frontMatterSchema, parseFrontMatter(header, file), file);
  if (declared.name !== undefined && declared.name.toLowerCase() !== name.toLowerCase()) {
    throw new InputError(`${file}: its name "${declared.name}" differs from its folder's.`);
  }
  const resources = Object.entries(files)
    .filter(([path]) => path.startsWith(folder) && !SKILL_FILE.test(path))
    .map(([path, content]) => [path.slice(folder.length), content]);
  return {
    name,
    description: declared.description.replace(/\s+/g, " "),
    body: body.trim(),
    resources: Object.fromEntries(resources),
  };
}

function parseFrontMatter(header: string, file: string): unknown {
  try {
    // The leading line keeps the parser's line numbers equal to the file's.
    return parseYaml(`\n${header}`, { logLevel: "error" });
  } catch (error) {
    throw new InputError(
      `${file}: ${messageOf(error).split("\n")[0]} if a value holds a colon or begins with a bracket, put it in quotes.`,
    );
  }
}
