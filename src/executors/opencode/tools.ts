/** OpenCode's tool calls as steps that a replay can redo. */
import { z } from "zod";
import { replaceCommand, viewCommand, writeCommand } from "../../atif/edit-commands.js";
import { bash, inSubshell, type Translation } from "../../atif/translator.js";
import type { ToolCall } from "../../domain/messages.js";
import { parseJson } from "../../models/json.js";
import { quote } from "../../system/shell.js";
import { NO_NPM_RETRIES, type ToolResult } from "../adapter.js";
import { MOUNTED } from "../places.js";
import plugin from "./plugin.js";

export const OFFLINE = {
  ...NO_NPM_RETRIES,
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1",
};

/** A subagent's own calls pass the gateway too. */
const WITHOUT_EFFECT = ["glob", "grep", "skill", "task", "todowrite", "lsp"];

/** From plugin.ts: each call's exit status, or null if it did not run to its end. */
const reportSchema = z.record(z.string(), z.int().nullable());
const shellSchema = z.object({ command: z.string(), workdir: z.string().optional() });
const fileSchema = z.object({ filePath: z.string() });
const lineSchema = z.int().nonnegative().optional().catch(undefined);

const EDITORS: ReadonlyMap<string, z.ZodType<string>> = new Map(
  Object.entries({
    read: fileSchema
      .extend({ offset: lineSchema, limit: lineSchema })
      .transform(({ filePath, offset, limit }) => viewCommand(filePath, offset, limit)),
    write: fileSchema
      .extend({ content: z.string() })
      .transform(({ filePath, content }) => writeCommand(filePath, content)),
    edit: fileSchema
      .extend({ oldString: z.string(), newString: z.string(), replaceAll: z.boolean().optional() })
      .transform((args) => {
        const edit = { old: args.oldString, new: args.newString, everywhere: args.replaceAll };
        // OpenCode also takes text that only nearly matches, but is slow to start.
        return `${replaceCommand(args.filePath, [edit])} || ${byOpenCode("edit", "any", args)}`;
      }),
    apply_patch: z
      .object({ patchText: z.string() })
      .transform((args) => byOpenCode("apply_patch", "gpt-5", args)),
  }),
);

export function translate(
  { name, args }: ToolCall,
  { report = "" }: ToolResult,
): Translation | undefined {
  const ran = reportSchema.safeParse(parseJson(report)).data;
  if (!ran) return undefined;
  const exitCode = ran[plugin.keyOf(args)];
  const shell = name === "bash" ? shellSchema.safeParse(args).data : undefined;
  const step = shell
    ? bash(shell.command, inSubshell(shell.command, shell.workdir))
    : { name, args, command: EDITORS.get(name)?.safeParse(args).data };
  if (typeof exitCode !== "number") return { ...step, command: undefined, blocked: true };
  const isKnown = step.command !== undefined || WITHOUT_EFFECT.includes(name);
  return isKnown ? { ...step, exitCode } : undefined;
}

/** Runs one tool, with no plugin and no model. The model's name only decides which tools there are. */
function byOpenCode(tool: string, model: string, args: object): string {
  const settings = { model: `none/${model}`, provider: { none: { models: { [model]: {} } } } };
  const variables = Object.entries({
    ...OFFLINE,
    OPENCODE_DISABLE_PROJECT_CONFIG: "1",
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...settings, snapshot: false }),
  }).map(([name, value]) => `${name}=${quote(value)}`);
  return `${variables.join(" ")} ${MOUNTED.program} debug agent build --pure --tool ${tool} --params ${quote(JSON.stringify(args))} >/dev/null`;
}
