import { z } from "zod";
import type { Folder } from "../layout.js";
import { readSettings, withoutJsonComments } from "../settings-file.js";

/** The user's has the same path, in the program's home. */
export const SETTINGS_FILE = ".gemini/settings.json";

const namesSchema = z.union([z.array(z.string()), z.string().transform((name) => [name])]);
const contextSchema = z.object({ context: z.object({ fileName: namesSchema }) });
const skillsSchema = z.object({ skills: z.object({ disabled: namesSchema }) });

export function settingsOf(folder: Folder): Record<string, unknown> {
  return readSettings(withoutJsonComments(folder), SETTINGS_FILE).values;
}

/** The names that the project gives its rule files, besides GEMINI.md. */
export function ruleNamesIn(folder: Folder): string[] {
  return contextSchema.safeParse(settingsOf(folder)).data?.context.fileName ?? [];
}

export function disabledSkillsIn(folder: Folder): string[] {
  return skillsSchema.safeParse(settingsOf(folder)).data?.skills.disabled ?? [];
}
