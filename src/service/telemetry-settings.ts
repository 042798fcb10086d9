import { z } from "zod";
import { pickVariables } from "../system/environment.js";
import { parseWith } from "../system/validate.js";

const settingsSchema = z.object({
  PAWL_LOG_LEVEL: z.enum(["debug", "info", "warn", "error"]).default("info"),
  PAWL_METRICS_ADDRESS: z
    .string()
    .regex(/^([\d.]+|\[[\da-f:]+\]):\d{1,5}$/i, "expected IP:PORT, such as 127.0.0.1:9464")
    .optional(),
});

export function telemetrySettings(): z.infer<typeof settingsSchema> {
  const given = pickVariables(settingsSchema.keyof().options, process.env);
  return parseWith(settingsSchema, given, "the environment");
}
