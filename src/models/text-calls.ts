import { isDeepStrictEqual } from "node:util";
import type { Message, Reply, ToolCall, ToolSpec } from "../domain/messages.js";
import { fenced, type Segment, SHELL_TAGS, splitFences } from "./fences.js";
import { describeResult, tidyHistory } from "./history.js";
import { isObject } from "./json.js";
import { readArguments } from "./reply.js";

const BASH = "bash";

/** Moves the blocks that are calls from `content` to `toolCalls`, where they have no ids yet. */
export function readTextCalls(reply: Reply, tools: readonly ToolSpec[]): Reply {
  const names = new Set(tools.map(({ name }) => name));
  const toolCalls = [...reply.toolCalls];
  const kept: string[] = [];
  for (const segment of splitFences(reply.content, reply.truncated)) {
    const call = callIn(segment, names);
    if (call) toolCalls.push(call);
    else kept.push(segment.source);
  }
  if (toolCalls.length === reply.toolCalls.length) return reply;
  return { ...reply, content: kept.join("\n").trim(), toolCalls };
}

/** A tidy history of plain text, in which the user and the assistant take turns. */
export function toTextHistory(messages: readonly Message[], tools: readonly ToolSpec[]): Message[] {
  const plain = messages.map((message): Message => {
    if (message.role === "tool") {
      return { role: "user", content: describeResult(message.name, message.content) };
    }
    if (message.role !== "assistant") return message;
    return {
      ...message,
      content: writeTextCalls(message.content, message.toolCalls),
      toolCalls: [],
    };
  });
  if (tools.length === 0) return tidyHistory(plain);
  const opening = plain.findIndex(({ role }) => role !== "system");
  const guide: Message = { role: "system", content: describeTools(tools) };
  return tidyHistory(plain.toSpliced(opening < 0 ? plain.length : opening, 0, guide));
}

export function writeTextCalls(content: string, calls: readonly ToolCall[]): string {
  if (calls.length === 0) return content;
  const names = new Set(calls.map(({ name }) => name));
  // A hook that makes a call out of a block may leave the block in the content.
  const segments = splitFences(content).filter((segment) => {
    const written = callIn(segment, names);
    return !calls.some(
      ({ name, args }) => name === written?.name && isDeepStrictEqual(args, written.args),
    );
  });
  // A block that was cut off stays last, where it cannot swallow the calls.
  const cutOff = segments.at(-1)?.kind === "open" ? segments.pop()?.source : undefined;
  const prose = segments.map(({ source }) => source).join("\n");
  return [prose.trim(), ...calls.map(blockFor), cutOff].filter(Boolean).join("\n\n");
}

function callIn(segment: Segment, names: ReadonlySet<string>): ToolCall | undefined {
  if (segment.kind !== "block") return undefined;
  const { tag, body } = segment;
  if (tag !== BASH && names.has(tag)) return { id: "", name: tag, ...readArguments(body) };
  if (!names.has(BASH) || !SHELL_TAGS.has(tag.toLowerCase()) || !body.trim()) return undefined;
  return { id: "", name: BASH, args: { command: body } };
}

function blockFor({ name, args, malformed }: ToolCall): string {
  if (malformed !== undefined) return fenced(name, malformed);
  if (name === BASH && typeof args.command === "string") return fenced(name, args.command);
  return fenced(name, Object.keys(args).length > 0 ? JSON.stringify(args) : "");
}

function describeTools(tools: readonly ToolSpec[]): string {
  const bash = tools.find(({ name }) => name === BASH);
  const others = tools.filter((tool) => tool !== bash);
  const lines: string[] = [];
  if (bash) {
    lines.push(
      `${BASH}: ${bash.description}`,
      "To run a command, write it in a block like this, then stop and wait for its output:",
      fenced(BASH, "ls"),
    );
  }
  if (others.length > 0) {
    lines.push(
      "To call a tool below, write a ``` block tagged with its name that holds its JSON arguments.",
      ...others.map((tool) => `- ${tool.name} ${outline(tool.parameters)}: ${tool.description}`),
    );
  }
  return lines.join("\n");
}

/** A JSON Schema as a type, such as `{"path": string, "line"?: integer}`, in far fewer tokens. */
function outline(schema: unknown): string {
  if (!isObject(schema)) return "any";
  const { type, properties, required, items } = schema;
  const choices = "const" in schema ? [schema.const] : schema.enum;
  const variants = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return choices.map((choice) => JSON.stringify(choice)).join("|");
  if (Array.isArray(variants)) return variants.map(outline).join("|");
  if (type === "array") return `[${outline(items)}]`;
  if (type !== "object") return [type ?? "any"].flat().join("|");

  const fields = Object.entries(isObject(properties) ? properties : {}).map(([name, field]) => {
    const optional = Array.isArray(required) && required.includes(name) ? "" : "?";
    const note = isObject(field) && field.description ? ` (${field.description})` : "";
    return `"${name}"${optional}: ${outline(field)}${note}`;
  });
  return `{${fields.join(", ")}}`;
}
