import { z } from "zod";
import type { Json } from "../json.js";
import type { Billed } from "../prices.js";

/** `ended` is false if the event that closes a reply never came. */
export type Assembled = { answer: Json; ended: boolean };

/** What Pawl needs of one API's answers, whether its own loop asked or another program. */
export type AnswerReader = {
  /** The answer that the server would have given at once. */
  assemble(events: readonly Json[]): Assembled;
  /** A count that the answer lacks is 0. */
  usageIn(answer: Json): Billed;
  /** The cause, if the model or a filter declined to answer. */
  refusalIn(answer: Json): string | undefined;
};

export const countSchema = z.number().nonnegative().catch(0);

/** An object of counts that a server may leave out, in part or whole. */
export function countsSchema<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const counts = z.object(shape);
  return counts.catch(() => counts.parse({}));
}

export function append(target: Json, field: string, piece: unknown): void {
  if (typeof piece === "string") target[field] = `${target[field] ?? ""}${piece}`;
}

export function describeCause(...parts: readonly unknown[]): string {
  return parts.filter((part) => typeof part === "string" && part).join(": ");
}
