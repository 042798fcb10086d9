import { type Page, readFrontMatter, textField } from "./front-matter.js";
import type { Folder, Loaded, Skill } from "./layout.js";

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

/** For a program that knows a skill by its `name:`. Of two with one name, the earlier is kept. */
export function namedSkills(
  folder: Folder,
  title: string,
  paths: readonly string[],
): Pick<Loaded, "skills" | "others"> {
  const skills = new Map<string, Skill>();
  const others: Loaded["others"] = [];
  for (const path of new Set(paths)) {
    const page = readFrontMatter(folder.text(path) ?? "");
    const [name, description] = [textField(page, "name"), textField(page, "description")];
    const twin = skills.get(name);
    if (name && description && !twin) {
      skills.set(name, { name, description, path, body: page.body.trim() });
      continue;
    }
    const why = twin
      ? `${title} keeps one skill of each name, and ${twin.path} has this one`
      : `${title} skips a skill without \`name:\` and \`description:\` between two lines of ---`;
    others.push({ path, kind: "skill", arrives: "never", why });
  }
  return { skills: [...skills.values()], others };
}

export const FOR_PEOPLE = "disable-model-invocation leaves it for a person to call";

export function isForPeople({ fields }: Page): boolean {
  return String(fields?.["disable-model-invocation"]) === "true";
}
