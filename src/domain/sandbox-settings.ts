import { z } from "zod";
import { variableNameSchema } from "./model-settings.js";

export const sandboxSettingsSchema = z.strictObject({
  kind: z.enum(["auto", "docker", "bubblewrap"]).default("auto"),
  /** Docker only: the image for tasks that name none. */
  image: z.string().min(1).default("python:3.12-slim"),
  /** bubblewrap only: further host directories to bind read-only. Each one's `bin` joins PATH. */
  toolchains: z.array(z.string()).default([]),
  memoryMb: z.int().min(32).default(4096),
  processes: z.int().min(16).default(512),
  commandTimeoutSeconds: z.number().positive().max(86_400).default(120),
  /** The agent never has a network. A task's image build and its verifier have one only if listed. */
  network: z.array(z.enum(["setup", "verifier"])).default([]),
  /** Host variables that a task's configuration may read. */
  allowEnv: z.array(variableNameSchema).default([]),
});
export type SandboxSettings = z.infer<typeof sandboxSettingsSchema>;
