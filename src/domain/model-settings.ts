import { z } from "zod";

export const PROVIDERS = ["openai-compatible", "anthropic", "openai"] as const;

export const variableNameSchema = z
  .string()
  .regex(/^[A-Za-z_][A-Za-z0-9_]*$/, "expected the name of an environment variable, not its value");

/** US dollars for a million tokens. */
const priceSchema = z.strictObject({
  input: z.number().nonnegative(),
  output: z.number().nonnegative(),
  cacheRead: z.number().nonnegative().optional(),
  cacheWrite: z.number().nonnegative().optional(),
});

export const modelSettingsSchema = z.strictObject({
  model: z
    .string()
    .regex(
      new RegExp(`^(${PROVIDERS.join("|")})/.+`),
      `expected PROVIDER/NAME, where PROVIDER is one of ${PROVIDERS.join(", ")}`,
    ),
  baseUrl: z.url({ protocol: /^https?$/, error: "expected an http:// or https:// URL" }).optional(),
  apiKeyEnv: variableNameSchema.optional(),
  /** `text` asks for fenced blocks, for models without native tool calls. */
  toolCalls: z.enum(["native", "text"]).default("native"),
  /** When absent, the server's own default holds. */
  temperature: z.number().min(0).max(2).optional(),
  maxOutputTokens: z.int().positive().default(4096),
  requestTimeoutSeconds: z.number().positive().max(86_400).default(1800),
  /** Requests at once, over all runs and workers. */
  maxConcurrent: z.int().positive().max(100_000).optional(),
  price: priceSchema.optional(),
  /** Merged into every request's JSON body. */
  extraBody: z.record(z.string(), z.json()).optional(),
});
export type ModelSettings = z.infer<typeof modelSettingsSchema>;
