import { z } from "zod";
import { type Json, parseJson } from "../../models/json.js";
import { textOf } from "../../models/wire/wire.js";
import type { Job, Memory, Notes, Step } from "../memory.js";
import { PROGRAM_HOME } from "../places.js";

const metadataSchema = z.object({
  thread_id: z.string(),
  request_kind: z.enum(["turn", "compaction"]),
});
const spawnedSchema = z.object({ task_name: z.string() });

const SESSIONS = /<command_sessions>(.*?)<\/command_sessions>/gs;
const HARMLESS = /^(spawn_agent|wait_agent|list_agents|sleep|view_image|update_plan)$/;
const BEYOND_CUES = /^(followup_task|interrupt_agent|create_goal)$/;
/** Tools that take free text, and those that stand in a namespace. */
const CUSTOM = /^(exec|apply_patch)$/;
const NAMESPACES: Record<string, string> = { spawn_agent: "collaboration" };
const TYPES = /write_stdin\b.*\bchars\W*:\s*(?!\\?["'`]\\?["'`])/s;
const CELL = /^Script running with cell ID (\w+)/;

export const codexMemory: Memory = {
  field: "input",
  isPrivate: (path) => path.startsWith(`${PROGRAM_HOME}/`),

  callerOf(headers): ReturnType<Memory["callerOf"]> {
    const { data } = metadataSchema.safeParse(parseJson(String(headers["x-codex-turn-metadata"])));
    return data && { id: data.thread_id, kind: data.request_kind === "turn" ? "turn" : "summary" };
  },

  briefOf: ({ name, args }) => (name === "spawn_agent" ? String(args.message) : undefined),
  isHarmless: ({ name }) => HARMLESS.test(name),

  jobsAfter(jobs, steps, conversation): Job[] {
    const notices = noticesIn(conversation);
    const listed = [...notices.matchAll(SESSIONS)].at(-1)?.[1];
    const sessions: string[] | undefined = listed === undefined ? undefined : idsIn(listed);
    const isKnown = (id: string): boolean => jobs.some(({ names }) => names[0] === id);
    const started = steps.flatMap(({ call, output }) => {
      const agent = call.name === "spawn_agent" && spawnedSchema.safeParse(parseJson(output)).data;
      const ids = agent
        ? [agent.task_name]
        : [...new Set(idsIn(output))].filter((id) => sessions?.includes(id) && !isKnown(id));
      return ids.map((id) => ({ callId: call.id, names: [id] }));
    });
    // A script need not print the session that it starts.
    const last = steps.at(-1)?.call.id;
    const unprinted = (last && sessions ? sessions : [])
      .filter((id) => !isKnown(id) && !started.some(({ names }) => names[0] === id))
      .map((id) => ({ callId: String(last), names: [id] }));
    return [...jobs, ...started, ...unprinted].filter(({ names: [id = ""] }) =>
      id.startsWith("/")
        ? !new RegExp(`FINAL_ANSWER\\n.*\\nSender: ${id}\\n`).test(notices)
        : (sessions?.includes(id) ?? true),
    );
  },

  notesAfter: (notes, steps) => Object.assign({}, notes, ...steps.map(notesOf)),

  answerWith: (calls, { tokens }) => ({
    id: `resp_${calls[0]?.id}`,
    status: "completed",
    output: calls.map(({ id, name, args }) => ({
      call_id: id,
      name,
      namespace: NAMESPACES[name],
      ...(CUSTOM.test(name) && typeof args.input === "string"
        ? { type: "custom_tool_call", input: args.input }
        : { type: "function_call", arguments: JSON.stringify(args) }),
    })),
    usage: { input_tokens: tokens, output_tokens: 0, total_tokens: tokens },
  }),
};

function idsIn(text: string): string[] {
  return text.match(/\b\d+\b/g) ?? [];
}

/** What the program and its subagents have told the model, apart from the results of calls. */
function noticesIn(conversation: readonly Json[]): string {
  return conversation
    .filter(({ role, author }) => role === "developer" || author)
    .map(({ content }) => textOf(content))
    .join("\n");
}

function notesOf({ call: { name, args }, output }: Step): Notes {
  const text = `${name} ${JSON.stringify(args)}`;
  const cell = CELL.exec(output)?.[1];
  return {
    ...(BEYOND_CUES.test(name) && { [name]: { lost: `used ${name}` } }),
    ...(name === "wait" && { [`cell ${args.cell_id}`]: {} }),
    ...(cell && { [`cell ${cell}`]: { lost: "a script under way" } }),
    ...(name === "spawn_agent" && {
      subagent: { lost: "a subagent to write to", neededBy: "^(followup_task|send_message) " },
    }),
    ...(name === "exec" &&
      /(?<![\w.])store\(/.test(String(args.input)) && {
        store: { lost: "values stored by a script", neededBy: "^exec .*load\\(" },
      }),
    ...Object.fromEntries(
      (TYPES.test(text) ? [...text.matchAll(/session_id\W+(\d+)/g)] : []).map(([, id]) => [
        `typed ${id}`,
        { lost: "typed into a running command", neededBy: `write_stdin.*\\b${id}\\b` },
      ]),
    ),
  };
}
