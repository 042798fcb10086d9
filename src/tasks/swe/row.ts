import { z } from "zod";
import { linesSchema, nameSchema, orAsJson, table, textSchema } from "../fields.js";
import { identityFields } from "../identity.js";

/** These three go into a Dockerfile, which has no quoting. */
const IMAGE = /^\w[\w.:/@-]*$/;
const COMMIT = /^[\da-f]{7,64}$/i;
const REPOSITORY = /^[\w.-]+\/\w[\w.-]*$|^[\w.-]+\/\.\w[\w.-]*$/;

const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
  z
    .preprocess((value) => (value === null || value === "" ? undefined : value), schema.optional())
    .optional();

const image = optional(textSchema.trim().regex(IMAGE, "expected the name of an image"));
const testNames = orAsJson(
  z.array(z.string(), {
    error: ({ input }) => (input == null ? "missing" : "expected a JSON list of test names"),
  }),
);
const commands = optional(
  z
    .union([linesSchema, z.array(linesSchema)], { error: "expected a command or a list of them" })
    .transform((given) => [given].flat().filter((command) => command.trim())),
);

export const sweRowSchema = table({
  ...identityFields,
  instance_id: nameSchema.refine((id) => id !== "", "empty"),
  repo: textSchema.trim().regex(REPOSITORY, "expected owner/name"),
  base_commit: textSchema.trim().regex(COMMIT, "expected a commit's hash"),
  problem_statement: linesSchema,
  interface: optional(linesSchema),
  // A patch keeps its line ends, which belong to the files that it changes.
  patch: optional(textSchema),
  gold_patch: optional(textSchema),
  test_patch: textSchema,
  FAIL_TO_PASS: testNames,
  PASS_TO_PASS: testNames,
  version: optional(nameSchema),
  image,
  image_name: image,
  docker_image: image,
  eval_script: optional(linesSchema),
  eval_type: optional(textSchema),
  log_parser: optional(textSchema.trim()),
  install_config: optional(
    orAsJson(
      table({
        test_cmd: commands,
        install: commands,
        eval_commands: commands,
        log_parser: optional(textSchema.trim()),
        base_image_name: optional(textSchema),
      }),
    ),
  ),
  image_assets: optional(orAsJson(z.record(z.string(), z.unknown()))),
  verifier_dir: z.unknown().optional(),
  test_cmd: z.unknown().optional(),
});
export type SweRow = z.output<typeof sweRowSchema>;
