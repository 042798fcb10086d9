import { z } from "zod";
import type { TaskLabels } from "../domain/task.js";
import { dateSchema } from "./dates.js";
import { nameSchema } from "./fields.js";

export type Identity = { id: string; family: string } & TaskLabels;

const LANGUAGE_NAMES = new Map([
  ["py", "python"],
  ["js", "javascript"],
  ["ts", "typescript"],
  ["golang", "go"],
  ["c++", "cpp"],
]);

export const identityFields = {
  family: nameSchema.nullish(),
  repo: nameSchema.nullish(),
  repository: nameSchema.nullish(),
  language: nameSchema.nullish(),
  created_at: z
    .preprocess((value) => (value === "" ? null : value), dateSchema.nullish())
    .optional(),
};

export function identityOf(
  id: string,
  named: z.output<z.ZodObject<typeof identityFields>>,
): Identity {
  const repository = named.repo || named.repository;
  const language = named.language?.toLowerCase();
  return {
    id,
    family: named.family || repository || id,
    ...(language && { language: LANGUAGE_NAMES.get(language) ?? language }),
    ...(repository && { repository }),
    ...(named.created_at && { createdAt: named.created_at }),
  };
}
