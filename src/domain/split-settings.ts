import { z } from "zod";

const sizeSchema = z.number().positive();

export const splitSettingsSchema = z
  .strictObject({
    train: sizeSchema,
    validation: sizeSchema,
    test: sizeSchema,
    /** `date` tests on the newest tasks, and trains on older ones. */
    by: z.enum(["seed", "date"]).optional(),
    /** Whether the three sizes are weights, or exact numbers of tasks. */
    unit: z.enum(["share", "tasks"]).optional(),
    /** `mixed` lets a family have tasks in several splits. */
    families: z.enum(["apart", "mixed"]).optional(),
  })
  .superRefine((split, context) => {
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: "custom", path: [key], message });
    if (split.by !== "date" && split.unit === "tasks") refuse("unit", "`tasks` needs `by: date`");
    if (split.by !== "date" && split.families === "mixed") {
      refuse("families", "`mixed` needs `by: date`");
    }
    for (const part of ["train", "validation", "test"] as const) {
      if (split.unit === "tasks" && !Number.isInteger(split[part])) {
        refuse(part, "expected a whole number of tasks");
      }
    }
  });
export type SplitSettings = z.infer<typeof splitSettingsSchema>;
