/** Where a harness's parts lie in a folder: in Pawl's layout, or where another agent looks for them. */
import type { LayoutName } from "../domain/config.js";
import type { HarnessFiles } from "../domain/harness.js";
import {
  canonicalPath,
  isHarnessPath,
  NOTES_FILE,
  PROMPT_FILE,
  promptWithNotes,
} from "./layout.js";

/** Other agents cannot run Pawl's hooks and tools, so in their layouts those keep to this folder. */
const CODE_FOLDER = ".pawl/";
const CLAUDE_FILE = "CLAUDE.md";
const SKILL_FOLDERS = {
  "claude-code": [".claude/skills/"],
  codex: [".agents/skills/", ".codex/skills/"],
};

export const HIDDEN_FOLDERS = [".claude", ".agents", ".codex", ".pawl"];

export type Placement = { layout: LayoutName; prompt: string; skills: string };

/** `claudeText` is that of CLAUDE.md, which often does nothing but point to AGENTS.md. */
export function findPlacement(
  paths: readonly string[],
  claudeText: string | undefined,
  wanted: LayoutName | undefined,
): Placement {
  const named = (name: string): string | undefined =>
    paths.find((path) => path.toLowerCase() === name.toLowerCase());
  const skillsOf = (agent: keyof typeof SKILL_FOLDERS): string | undefined =>
    SKILL_FOLDERS[agent].find((folder) => paths.some((path) => path.startsWith(folder)));
  const [agents, claude] = [named(PROMPT_FILE), named(CLAUDE_FILE)];
  const layout =
    wanted ??
    ((claude && !agents) || skillsOf("claude-code")
      ? "claude-code"
      : skillsOf("codex")
        ? "codex"
        : "pawl");
  if (layout === "pawl") return { layout, prompt: PROMPT_FILE, skills: "skills/" };

  const readsClaude =
    layout === "claude-code" && (!agents || (claude && claudeText?.trim() !== `@${agents}`));
  return {
    layout,
    prompt: readsClaude ? (claude ?? CLAUDE_FILE) : (agents ?? PROMPT_FILE),
    skills: skillsOf(layout) ?? (SKILL_FOLDERS[layout][0] as string),
  };
}

/** A file's path within the harness, if it is a part of one. */
export function harnessPathOf(
  { layout, prompt, skills }: Placement,
  path: string,
): string | undefined {
  const inner = ((): string => {
    if (layout === "pawl") return path;
    if (path === prompt) return PROMPT_FILE;
    if (path.startsWith(skills)) return `skills/${path.slice(skills.length)}`;
    return /^\.pawl\/(hooks\.js|tools\/.*)$/i.exec(path)?.[1] ?? "";
  })();
  return isHarnessPath(canonicalPath(inner)) ? canonicalPath(inner) : undefined;
}

/** The files to write. Other agents read no notes.md, so the notes join the prompt as Pawl joins them. */
export function place({ layout, prompt, skills }: Placement, files: HarnessFiles): HarnessFiles {
  if (layout === "pawl") return files;
  const { [PROMPT_FILE]: text = "", [NOTES_FILE]: notes = "", ...rest } = files;
  const whole = notes.trim() ? `${promptWithNotes(text, notes)}\n` : text;
  return Object.fromEntries([
    ...(whole ? [[prompt, whole]] : []),
    ...Object.entries(rest).map(([path, content]) => [
      path.startsWith("skills/") ? skills + path.slice("skills/".length) : CODE_FOLDER + path,
      content,
    ]),
  ]);
}
