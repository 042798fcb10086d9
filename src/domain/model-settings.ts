import { z } from "zod";

export const PROVIDERS = [
  "openai-compatible",
  "anthropic",
  "openai",
  "google",
  "bedrock",
  "vertex",
  "azure",
  "openrouter",
] as const;

export const variableNameSchema = z
  .string()
  .regex(/^[A-Za-z_][A-Za-z0-9_]*$/, "expected the name of an environment variable, not its value");

/** `${NAME}` in a header's value. */
export const VARIABLE_REFERENCE = /\$\{([A-Za-z_]\w*)\}/g;

const headersSchema = z
  .record(
    z.string().regex(/^[\w-]+$/, "expected the name of a header"),
    z.string().regex(/^[ -~]*$/, "expected one line of ASCII"),
  )
  .check(({ value: headers, issues }) => {
    for (const [name, value] of Object.entries(headers)) {
      const isSecret = /(authorization|auth|key|token|secret|password|cookie)$/i.test(name);
      if (!isSecret || value.match(VARIABLE_REFERENCE)) continue;
      const message = `settings are stored, so name a variable that holds the secret, as \${NAME}`;
      issues.push({ code: "custom", input: undefined, path: [name], message });
    }
  });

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
  /** Sends the key as a bearer token, where the provider has a header of its own for keys. */
  bearer: z.boolean().optional(),
  headers: headersSchema.optional(),
  /** Of Bedrock or Vertex. */
  region: z
    .string()
    .regex(/^[a-z0-9-]+$/, "expected a region, such as us-east-1")
    .optional(),
  /** Of Vertex. */
  project: z
    .string()
    .regex(/^[a-z0-9][a-z0-9.:-]*$/, "expected the id of a project")
    .optional(),
  /** `text` asks for fenced blocks, for models without native tool calls. */
  toolCalls: z.enum(["native", "text"]).default("native"),
  /** When absent, the server's own default holds. */
  temperature: z.number().min(0).max(2).optional(),
  /** When absent, it depends on the model and on who serves it. */
  maxOutputTokens: z.int().positive().optional(),
  requestTimeoutSeconds: z.number().positive().max(86_400).default(1800),
  /** Requests at once, over all runs and workers. */
  maxConcurrent: z.int().positive().max(100_000).optional(),
  /** When absent, the price table's, if that has the model. */
  price: priceSchema.optional(),
  /** Merged into every request's JSON body. A null removes a field. */
  extraBody: z.record(z.string(), z.json()).optional(),
});
export type ModelSettings = z.infer<typeof modelSettingsSchema>;
