import { z } from "zod";
import { InputError } from "../domain/errors.js";
import { type HarnessFiles, textOf } from "../domain/harness.js";
import { NOTES_FILE, PROMPT_FILE } from "./layout.js";

const SYSTEM_PROMPT = "prompts/system.md";
const FRAGMENT = /^prompts\/fragments\/[^/]+\.(md|txt)$/;
const MEMORY = /^memory\/[^/]+\.jsonl$/;

/** A lesson has no fixed shape, so one without `content` is kept as it was written. */
const lessonSchema = z.union([
  z.string(),
  z.object({ content: z.string() }).transform(({ content }) => content),
  z.json().transform((value) => JSON.stringify(value)),
]);

export function isWorkspace(paths: readonly string[]): boolean {
  return paths.includes("manifest.yaml") && paths.includes(SYSTEM_PROMPT);
}

export function isWorkspaceText(path: string): boolean {
  return path === SYSTEM_PROMPT || FRAGMENT.test(path) || MEMORY.test(path);
}

/** Turns a workspace's prompts into AGENTS.md, and its memory into notes.md. */
export function fromWorkspace(texts: HarnessFiles): HarnessFiles {
  const matching = (pattern: RegExp): string[] =>
    Object.keys(texts)
      .filter((path) => pattern.test(path))
      .sort();
  const prompt = [SYSTEM_PROMPT, ...matching(FRAGMENT)]
    .map((path) => textOf(texts[path])?.trim())
    .filter(Boolean);
  const lessons = matching(MEMORY).flatMap((path) =>
    (textOf(texts[path]) ?? "").split("\n").flatMap((line, index) => {
      try {
        return line.trim() ? `- ${lessonSchema.parse(JSON.parse(line))}\n` : [];
      } catch {
        throw new InputError(`${path}:${index + 1}: this line is not JSON.`);
      }
    }),
  );
  return {
    [PROMPT_FILE]: `${prompt.join("\n\n")}\n`,
    ...(lessons.length > 0 && { [NOTES_FILE]: lessons.join("") }),
  };
}
