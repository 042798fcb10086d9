import { z } from "zod";
import { readData } from "../catalog.js";
import { WEAKNESSES } from "../weaknesses.js";

const ideaSchema = z.strictObject({
  /** Names the skill or the guard that the idea becomes. */
  name: z.string().regex(/^[a-z]+(-[a-z]+)*$/),
  /** Completes "Have the agent …". */
  aim: z.string(),
  advice: z.string(),
  guard: z.string().optional(),
  tool: z.strictObject({ name: z.string(), source: z.string() }).optional(),
});
export type Idea = z.infer<typeof ideaSchema>;

const repertoireSchema = z.strictObject({
  helpful: z.record(z.enum(WEAKNESSES), ideaSchema),
  useless: z.array(ideaSchema),
  harmful: z.array(ideaSchema),
  overfitted: z.array(ideaSchema),
});
export type Repertoire = z.infer<typeof repertoireSchema>;

export function loadRepertoire(): Repertoire {
  return readData(repertoireSchema, "optimizer", "repertoire.yaml");
}
