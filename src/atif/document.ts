import { z } from "zod";
import { InputError, messageOf } from "../domain/errors.js";
import { entrySchema } from "../domain/journal.js";
import { readText } from "../system/text.js";
import { parseWith } from "../system/validate.js";

/** The whole file is parsed at once, and Node's longest string is twice this. */
const MAX_MEGABYTES = 256;

const READABLE = "Pawl reads ATIF-v1.0 to ATIF-v1.8";

const partSchema = z.object({
  type: z.string(),
  text: z.string().nullish(),
  source: z.object({ path: z.string().nullish() }).nullish(),
});

const textSchema = z
  .union([z.string(), z.array(partSchema)], "expected a string or a list of content parts")
  .transform((content) =>
    typeof content === "string" ? content : content.map(partAsText).join("\n"),
  );

/** Any writer may put anything under `extra`, so a value of another type is no error. */
function ifPresent<Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> {
  return schema.optional().catch(undefined);
}

const entriesSchema = z.array(entrySchema).optional();
const tokensSchema = z.number().nonnegative().nullish();
const statusSchema = z.object({ exit_code: ifPresent(z.int()) });

const callSchema = z.object({
  tool_call_id: z.string(),
  function_name: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  extra: z.object({ blocked: ifPresent(z.boolean()), pawl_entries: entriesSchema }).nullish(),
});
export type ReadCall = z.infer<typeof callSchema>;

const referenceSchema = z.object({
  trajectory_id: z.string().nullish(),
  trajectory_path: z.string().nullish(),
  session_id: z.string().nullish(),
});

const resultSchema = z.object({
  source_call_id: z.string().nullish(),
  content: textSchema.nullish(),
  subagent_trajectory_ref: z.array(referenceSchema).nullish(),
  extra: statusSchema.nullish(),
});
export type ReadResult = z.infer<typeof resultSchema>;

const stepSchema = z.object({
  step_id: z.int(),
  source: z.enum(["system", "user", "agent"]),
  message: textSchema,
  is_copied_context: z.boolean().nullish(),
  llm_call_count: z.int().nullish(),
  model_name: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  tool_calls: z.array(callSchema).nullish(),
  observation: z.object({ results: z.array(resultSchema) }).nullish(),
  metrics: z
    .object({
      prompt_tokens: tokensSchema,
      completion_tokens: tokensSchema,
      cached_tokens: tokensSchema,
      extra: z.object({ cache_write_tokens: ifPresent(z.number()) }).nullish(),
    })
    .nullish(),
  extra: z
    .object({
      seed: ifPresent(z.number()),
      duration_ms: ifPresent(z.number()),
      truncated: ifPresent(z.boolean()),
      pawl_entries: entriesSchema,
      /** By call id. Harbor keeps the exit codes of Codex's `shell` here. */
      tool_call_details: ifPresent(
        z.record(z.string(), z.object({ metadata: ifPresent(statusSchema) })),
      ),
    })
    .nullish(),
});
export type ReadStep = z.infer<typeof stepSchema>;

const versionSchema = z.object({ schema_version: z.string() });

const rootSchema = z.object({
  agent: z.object({ name: z.string(), model_name: z.string().nullish() }),
  steps: z.array(z.unknown()).min(1),
  subagent_trajectories: z.array(referenceSchema).nullish(),
  extra: z.object({ pawl_entries: entriesSchema, task: ifPresent(z.string()) }).nullish(),
});

export type AtifDocument = Omit<z.infer<typeof rootSchema>, "steps"> & { steps: ReadStep[] };

export async function readDocument(path: string): Promise<AtifDocument> {
  const json = parseJson(await readText(path, MAX_MEGABYTES), path);
  const version = parseWith(versionSchema, json, path).schema_version;
  if (!/^ATIF-v1\.[0-8]$/.test(version)) {
    throw new InputError(`${path}: schema_version: this is "${version}". ${READABLE}.`);
  }
  const root = parseWith(rootSchema, json, path);
  // One by one, so that a fault in every step is reported once.
  const steps = root.steps.map((step, index) =>
    parseWith(stepSchema, step, `${path}: step ${index + 1}`),
  );
  const embedded = new Set(root.subagent_trajectories?.map(({ trajectory_id }) => trajectory_id));
  for (const [index, step] of steps.entries()) {
    const fault = faultIn(step, index + 1, embedded);
    if (fault) throw new InputError(`${path}: step ${index + 1}: ${fault}`);
  }
  return { ...root, steps };
}

/** Either fault means that part of the record is lost, so a replay of it would mislead. */
function faultIn(
  { step_id, observation }: ReadStep,
  place: number,
  embedded: ReadonlySet<unknown>,
): string | undefined {
  if (step_id !== place)
    return `step_id: this is ${step_id}, so steps are missing or out of order.`;
  const references = observation?.results.flatMap((result) => result.subagent_trajectory_ref ?? []);
  // Before ATIF 1.7, a session's id alone named a subagent.
  const dangling = references?.find(
    ({ trajectory_id: id, trajectory_path: file, session_id: session }) =>
      !file && (id ? !embedded.has(id) : !session),
  );
  if (!dangling) return undefined;
  const name = dangling.trajectory_id ? `"${dangling.trajectory_id}"` : "it";
  return `subagent_trajectory_ref: ${name} has no trajectory_path, and is not among subagent_trajectories.`;
}

function parseJson(text: string, path: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = /^\s*\{[^\n]*\}[ \t]*\n\s*\{/.test(text)
      ? `this is NDJSON, as in ATIF v2. ${READABLE}, which are one JSON document.`
      : `this is not JSON: ${messageOf(error)}`;
    throw new InputError(`${path}: ${cause}`);
  }
}

function partAsText({ type, text, source }: z.infer<typeof partSchema>): string {
  return text ?? (source?.path ? `[${type}: ${source.path}]` : `[${type}]`);
}
