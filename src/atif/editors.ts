import { z } from "zod";
import {
  insertCommand,
  type Replacement,
  replaceCommand,
  viewCommand,
  writeCommand,
} from "./edit-commands.js";

const openHandsSchema = z.union([
  z
    .object({ command: z.literal("create"), path: z.string(), file_text: z.string() })
    .transform(({ path, file_text }) => writeCommand(path, file_text)),
  z
    .object({
      command: z.literal("str_replace"),
      path: z.string(),
      old_str: z.string().min(1),
      new_str: z.string().nullish(),
    })
    .transform(({ path, old_str, new_str }) =>
      replaceCommand(path, [{ old: old_str, new: new_str ?? "", orTrimmed: true }]),
    ),
  z
    .object({
      command: z.literal("insert"),
      path: z.string(),
      insert_line: z.int().nonnegative(),
      new_str: z.string(),
    })
    .transform(({ path, insert_line, new_str }) => insertCommand(path, insert_line, new_str)),
  z
    .object({
      command: z.literal("view"),
      path: z.string(),
      view_range: z.tuple([z.int(), z.int()]).nullish().catch(undefined),
    })
    .transform(({ path, view_range }) => {
      const [first, last] = view_range ?? [1, -1];
      return viewCommand(path, first, last < first ? undefined : last - first + 1);
    }),
]);

const editSchema = z
  .object({ old_string: z.string(), new_string: z.string(), replace_all: z.boolean().nullish() })
  .transform(
    ({ old_string, new_string, replace_all }): Replacement => ({
      old: old_string,
      new: new_string,
      everywhere: replace_all ?? false,
    }),
  );

const fileSchema = z.object({ file_path: z.string() });
const lineSchema = z.int().nonnegative().optional().catch(undefined);

/** For each editor tool, a schema that turns its arguments into an equivalent command. */
export const EDITORS: ReadonlyMap<string, z.ZodType<string>> = new Map(
  Object.entries({
    str_replace_editor: openHandsSchema,
    Write: fileSchema
      .extend({ content: z.string() })
      .transform(({ file_path, content }) => writeCommand(file_path, content)),
    Edit: fileSchema.and(editSchema).transform((edit) => replaceCommand(edit.file_path, [edit])),
    MultiEdit: fileSchema
      .extend({ edits: z.array(editSchema) })
      .transform(({ file_path, edits }) => replaceCommand(file_path, edits)),
    Read: fileSchema
      .extend({ offset: lineSchema, limit: lineSchema })
      .transform(({ file_path, offset, limit }) => viewCommand(file_path, offset, limit)),
  }),
);
