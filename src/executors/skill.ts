import { type Page, textField } from "./front-matter.js";
import type { Skill } from "./layout.js";

/** Claude Code's limits, on a description and on a first line that stands in for one. */
const DESCRIPTION_CHARACTERS = 1536;
const FIRST_LINE_CHARACTERS = 100;

export function skillOf(name: string, path: string, page: Page): Skill {
  const body = page.body.trim();
  const firstLine = (body.split("\n", 1)[0] ?? "").replace(/^#+\s*/, "");
  const description = [
    textField(page, "description") || firstLine.slice(0, FIRST_LINE_CHARACTERS),
    textField(page, "when_to_use"),
  ]
    .filter(Boolean)
    .join(" - ");
  return { name, path, body, description: description.slice(0, DESCRIPTION_CHARACTERS) };
}

export const FOR_PEOPLE = "disable-model-invocation leaves it for a person to call";

export function isForPeople({ fields }: Page): boolean {
  return String(fields?.["disable-model-invocation"]) === "true";
}
