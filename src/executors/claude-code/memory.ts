import { asObject, type Json, omit } from "../../models/json.js";
import { textOf } from "../../models/wire/wire.js";
import { quote } from "../../system/shell.js";
import { DIRECTORY, type Job, type Memory, type Notes, type Step } from "../memory.js";
import { PROGRAM_HOME } from "../places.js";

/** Under `projects` are its notes, and the long outputs that the model is told to read there. */
const PRIVATE = new RegExp(`^(${PROGRAM_HOME}/(?!projects(/|$))|/tmp/cc-socks)`);

const KINDS = { main: "turn", subagent: "turn", compaction: "summary" } as const;

const STARTED =
  /^(?:Command running in background with ID: |Command did not .* background \(ID: |Async agent launched.*\nagentId: )(\w+)/;
const WORKS_IN = /^ - Primary working directory: (.+?)(?: \(was .+\))?$/gm;

const SUBAGENT = /^(Agent|Task)$/;
const HARMLESS = /^(Agent|Task|Read|Grep|Glob|ToolSearch|TaskOutput|ListAgents)$/;
const OPENS_FILE = /^(Read|Edit|MultiEdit|Write)$/;
const ONLY_REMEMBERED = /^(ToolSearch|TodoWrite|TaskCreate|TaskUpdate)$/;
const BEYOND_CUES =
  /^(Monitor|CronCreate|ScheduleWakeup|Workflow|SendMessage|EnterWorktree|EnterPlanMode)$/;

export const claudeCodeMemory: Memory = {
  field: "messages",
  isPrivate: (path) => PRIVATE.test(path),

  callerOf(headers): ReturnType<Memory["callerOf"]> {
    const kind = KINDS[headers["x-claude-code-request-class"] as keyof typeof KINDS];
    const id = `${headers["x-claude-code-session-id"]}/${headers["x-claude-code-agent-id"] ?? ""}`;
    return kind && { id, kind };
  },

  briefOf: ({ name, args }) => (SUBAGENT.test(name) ? String(args.prompt) : undefined),
  isHarmless: ({ name }) => HARMLESS.test(name),

  jobsAfter(jobs, steps, conversation): Job[] {
    const started = steps.flatMap(({ call, output }) => {
      const id = STARTED.exec(output)?.[1];
      const file = id && new RegExp(`/\\S+/${id}\\.output`).exec(output)?.[0];
      return id ? [{ callId: call.id, names: file ? [id, file] : [id] }] : [];
    });
    const notices = noticesIn(conversation);
    const stopped = steps.filter(({ call }) => call.name === "TaskStop");
    return [...jobs, ...started].filter(
      ({ names: [id] }) =>
        !notices.includes(`<task-id>${id}</task-id>`) &&
        !stopped.some(({ call }) => Object.values(call.args).includes(id)),
    );
  },

  notesAfter(notes, steps, conversation): Notes {
    const directory = [...noticesIn(conversation).matchAll(WORKS_IN)].at(-1)?.[1];
    const cue = directory && { name: "Bash", args: { command: `cd ${quote(directory)}` } };
    return Object.assign({}, notes, cue && { [DIRECTORY]: { cue } }, ...steps.map(notesOf));
  },

  countsTurns: true,
  answerWith: (calls, { text, tokens }) => ({
    id: `msg_${calls[0]?.id}`,
    type: "message",
    role: "assistant",
    model: "pawl",
    content: [
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args })),
    ],
    stop_reason: "tool_use",
    usage: { input_tokens: tokens, output_tokens: 0 },
  }),

  // It marks the end of each request for the cache, and a request may have only four marks.
  asHistory: (conversation) =>
    conversation.map((message) =>
      Array.isArray(message.content)
        ? {
            ...message,
            content: message.content.map((at) => omit(asObject(at), ["cache_control"])),
          }
        : message,
    ),
};

/** What the program itself has told the model, apart from the results of calls. */
function noticesIn(conversation: readonly Json[]): string {
  return conversation
    .filter(({ role }) => role !== "assistant")
    .map(({ content }) => textOf(content))
    .join("\n");
}

function notesOf({ call: { id, name, args }, output }: Step): Notes {
  if (output.startsWith("<tool_use_error>")) return {};
  if (BEYOND_CUES.test(name)) return { [name]: { lost: `used ${name}` } };
  if (ONLY_REMEMBERED.test(name) || (name === "Skill" && output.startsWith("Launching skill")))
    return { [id]: { cue: { name, args } } };
  if (OPENS_FILE.test(name)) {
    // One line is enough to allow an edit, and to count the folder's rules as given.
    const { file_path } = args;
    return { [`file ${file_path}`]: { cue: { name: "Read", args: { file_path, limit: 1 } } } };
  }
  const agent = SUBAGENT.test(name) && /^agentId: (\w+)/m.exec(output)?.[1];
  return agent ? { [id]: { lost: "a subagent to write to", neededBy: "^SendMessage " } } : {};
}
