import { z } from "zod";
import { quote } from "../system/shell.js";
import { EDITORS } from "./editors.js";
import { Keyboard } from "./keyboard.js";

type Args = Record<string, unknown>;

/** Another agent's tool call in Pawl's terms. */
export type Translation = {
  name: string;
  args: Args;
  command?: string;
  blocked?: boolean;
  /** Where the output does not begin with it. */
  exitCode?: number;
};

/** Tools that finish, plan or only read. */
const WITHOUT_EFFECT = new Set([
  ...["submit", "skill", "mark_task_complete", "finish", "think", "task_tracker"],
  ...["Glob", "Grep", "LS", "WebFetch", "WebSearch", "TodoWrite", "BashOutput", "TaskOutput"],
  ...["Skill", "ExitPlanMode", "update_plan", "view_image", "web_search_call"],
]);

/** Claude Code's and Codex's: for a wrong call, one that a hook or a setting blocks, or a patch that does not fit. */
const REFUSAL =
  /^(<tool_use_error>|PreToolUse:\S+ hook |Permission to use |(Command|Tool call) blocked by PreToolUse hook|unsupported (custom tool )?call: |apply_patch verification failed)/;

const workdirSchema = z.string().nullish();
const commandSchema = z.object({ command: z.string() });
const execSchema = z.object({ cmd: z.string(), workdir: workdirSchema });
const shellSchema = z.object({
  command: z.union([z.string(), z.array(z.string()).transform(joinArguments)]),
  workdir: workdirSchema,
});

/** Translates one trajectory's calls, in their order. */
export class Translator {
  private readonly keyboard = new Keyboard();
  private readonly failed = new Set<string>();

  /** `hasApplyPatch` says that the commands will find Codex's `apply_patch` program. */
  constructor(
    private readonly agent: string,
    private readonly hasApplyPatch = false,
  ) {}

  /** The tools with a call that no command can redo. */
  get unreplayable(): string[] {
    return [
      ...new Set([...this.failed, ...(this.keyboard.hasOpenCommand ? ["bash_command"] : [])]),
    ];
  }

  translate(name: string, args: Args, output: string): Translation {
    const translation = this.byTool(name, args);
    if (wasRefused(name, output)) {
      return { name, args, ...translation, command: undefined, blocked: true };
    }
    // No shell can be given a NUL.
    if (translation && !translation.command?.includes("\0")) return translation;
    this.failed.add(name);
    return { name, args };
  }

  private byTool(name: string, args: Args): Translation | undefined {
    const command = commandSchema.safeParse(args).data?.command;
    switch (name) {
      case "bash":
        if (command === undefined) return undefined;
        return bash(command, /mini.?swe/i.test(this.agent) ? inSubshell(command) : command);
      case "Bash":
        if (command === undefined) return undefined;
        return bash(command, args.run_in_background ? `${inSubshell(command)} &` : command);
      case "execute_bash":
        if (command === undefined) return undefined;
        if (["", "C-c"].includes(command.trim())) return bash(command, "");
        return /^true$/i.test(String(args.is_input)) ? undefined : bash(command, command);
      case "bash_command":
        return typeof args.keystrokes === "string" ? this.typed(args.keystrokes) : undefined;
      case "exec_command": {
        const call = execSchema.safeParse(args).data;
        return call && this.codexShell(call.cmd, call.workdir);
      }
      case "shell":
      case "shell_command": {
        const call = shellSchema.safeParse(args).data;
        return call && this.codexShell(call.command, call.workdir);
      }
      case "apply_patch":
        if (!this.hasApplyPatch || typeof args.input !== "string") return undefined;
        return { name, args, command: `printf %s ${quote(args.input)} | apply_patch` };
      case "write_stdin":
        return args.chars ? undefined : { name, args };
      default: {
        if (WITHOUT_EFFECT.has(name)) return { name, args };
        const edit = EDITORS.get(name)?.safeParse(args).data;
        return edit === undefined ? undefined : { name, args, command: edit };
      }
    }
  }

  private codexShell(command: string, workdir?: string | null): Translation | undefined {
    if (!this.hasApplyPatch && /(^|&&|;)[ \t]*apply_patch\s/m.test(command)) return undefined;
    return bash(command, inSubshell(command, workdir));
  }

  private typed(keystrokes: string): Translation | undefined {
    const entered = this.keyboard.type(keystrokes);
    return entered === undefined ? undefined : bash(entered || keystrokes, entered);
  }
}

export function bash(shown: string, command: string): Translation {
  return { name: "bash", args: { command: shown }, command: command.trim() ? command : undefined };
}

/** For agents whose every command gets a shell of its own, where `cd` and `exit` do not last. */
export function inSubshell(command: string, workdir?: string | null): string {
  return `(${workdir ? `cd -- ${quote(workdir)} && ` : ""}eval ${quote(command)})`;
}

function joinArguments(words: string[]): string {
  const [program = "", option = "", script = ""] = words;
  if (words.length === 3 && /(^|\/)(ba|z)?sh$/.test(program) && /^-l?c$/.test(option))
    return script;
  return words.map((word) => (/^[\w./-]+$/.test(word) ? word : quote(word))).join(" ");
}

/** A refused call did nothing, though its command might: a Write before any Read, for one. */
function wasRefused(name: string, output: string): boolean {
  if (name === "str_replace_editor") return output.startsWith("ERROR:");
  if (EDITORS.has(name) && output.endsWith("[error] tool reported failure")) return true;
  return REFUSAL.test(output);
}
