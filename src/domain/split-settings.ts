import { z } from "zod";

const shareSchema = z.number().positive();

export const splitSettingsSchema = z.strictObject({
  train: shareSchema,
  validation: shareSchema,
  test: shareSchema,
});
