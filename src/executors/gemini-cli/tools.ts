/** Gemini CLI's tool calls as steps that a replay can redo. */
import { z } from "zod";
import { replaceCommand, viewCommand, writeCommand } from "../../atif/edit-commands.js";
import { bash, inSubshell, type Translation } from "../../atif/translator.js";
import type { ToolCall } from "../../domain/messages.js";
import type { ToolResult } from "../adapter.js";

/** A subagent's own calls pass the gateway too. */
const WITHOUT_EFFECT = [
  ...["glob", "grep_search", "list_directory", "read_many_files", "activate_skill"],
  ...["invoke_agent", "complete_task", "update_topic", "write_todos"],
  ...["enter_plan_mode", "exit_plan_mode", "list_background_processes", "read_background_output"],
];

/** The error by which a hook hides the result of a call that did run. */
const WITHHELD = "Tool result blocked: ";
const EXIT_STATUS = /^Exit Code: (\d+)\n(?:Background PIDs: .*\n)?Process Group PGID: /m;

const shellSchema = z.object({
  command: z.string(),
  dir_path: z.string().optional(),
  is_background: z.boolean().optional(),
});
const fileSchema = z.object({ file_path: z.string() });
const lineSchema = z.int().positive().optional().catch(undefined);

const EDITORS: ReadonlyMap<string, z.ZodType<string>> = new Map(
  Object.entries({
    read_file: fileSchema
      .extend({ start_line: lineSchema, end_line: lineSchema })
      .transform(({ file_path, start_line = 1, end_line }) =>
        viewCommand(file_path, start_line, end_line && end_line - start_line + 1),
      ),
    write_file: fileSchema
      .extend({ content: z.string() })
      .transform(({ file_path, content }) => writeCommand(file_path, content)),
    replace: fileSchema
      .extend({
        old_string: z.string(),
        new_string: z.string(),
        allow_multiple: z.boolean().optional(),
      })
      .transform(({ file_path, old_string, new_string, allow_multiple }) =>
        replaceCommand(file_path, [
          { old: old_string, new: new_string, everywhere: allow_multiple, orTrimmed: true },
        ]),
      ),
  }),
);

export function translate(
  { name, args }: ToolCall,
  { output, failed }: ToolResult,
): Translation | undefined {
  const step = (name === "run_shell_command" && shellStep(args)) || {
    name,
    args,
    command: EDITORS.get(name)?.safeParse(args).data,
  };
  if (failed && !output.startsWith(WITHHELD)) return { ...step, command: undefined, blocked: true };
  if (step.command === undefined && !WITHOUT_EFFECT.includes(name)) return undefined;
  return { ...step, exitCode: Number(EXIT_STATUS.exec(output)?.[1] ?? 0) };
}

function shellStep(args: ToolCall["args"]): Translation | undefined {
  const call = shellSchema.safeParse(args).data;
  if (!call) return undefined;
  const command = inSubshell(call.command, call.dir_path);
  return bash(call.command, call.is_background ? `${command} &` : command);
}
