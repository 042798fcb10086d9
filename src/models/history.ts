/// <reference lib="es2024.string" />
import { hashValue } from "../domain/hash.js";
import type { Message, ToolCall } from "../domain/messages.js";

/** Anthropic refuses empty text, and dropping the message would break the turns' order. */
const EMPTY = "(empty)";
const NO_RESULT = "(no result)";
const CONTINUE = "Continue.";
const PORTABLE_ID = /^[\w-]{1,40}$/;

type Assistant = Extract<Message, { role: "assistant" }>;

/** Nine letters and digits, the only form that Mistral's chat templates take. */
export function callIdFrom(...parts: readonly (string | number)[]): string {
  return hashValue(parts).slice(0, 9);
}

export function describeResult(name: string, output: string): string {
  return `Output of ${name}:\n${output.trim() ? output : EMPTY}`;
}

/**
 * Hooks may do anything to a history, and providers are strict. The result has at most one system
 * message, first; opens with the user and does not end with the assistant; has no empty text and no
 * user or assistant twice in a row; and gives each call a unique id and one result right after it.
 * Earlier messages do not depend on later turns, so a provider's prompt cache stays valid.
 */
export function tidyHistory(messages: readonly Message[]): Message[] {
  const history = new TidyHistory();
  for (const message of messages) history.add(message);
  return history.finish();
}

class TidyHistory {
  private readonly messages: Message[] = [];
  private readonly ids = new Set<string>();
  private unanswered: { givenId: string; call: ToolCall }[] = [];
  /** What the user said since the last assistant message. It goes after that one's results. */
  private notes: string[] = [];

  add(message: Message): void {
    // Cutting an output can split a surrogate pair, and servers refuse half of one.
    const content = message.content.toWellFormed();
    if (message.role === "assistant") this.addAssistant({ ...message, content });
    else if (message.role === "tool") this.addResult(message.callId, message.name, content);
    else if (!content.trim()) return;
    else if (message.role === "system" && this.atStart) this.append({ role: "system", content });
    else this.notes.push(content);
  }

  finish(): Message[] {
    this.endTurn();
    if (this.messages.at(-1)?.role === "assistant")
      this.append({ role: "user", content: CONTINUE });
    return this.messages;
  }

  private get atStart(): boolean {
    const role = this.messages.at(-1)?.role ?? "system";
    return role === "system" && this.notes.length === 0;
  }

  private addAssistant(message: Assistant): void {
    this.endTurn();
    this.unanswered = message.toolCalls.map((call) => ({
      givenId: call.id,
      call: { ...call, id: this.uniqueId(call.id), name: portableName(call.name) },
    }));
    const toolCalls = this.unanswered.map(({ call }) => call);
    const filler = toolCalls.length > 0 ? "" : EMPTY;
    const content = message.content.trim() ? message.content : filler;
    const { opaque } = message;
    this.append({ role: "assistant", content, toolCalls, ...(opaque && { opaque }) });
  }

  private addResult(callId: string, name: string, output: string): void {
    const index = this.unanswered.findIndex(({ givenId }) => givenId === callId);
    const [asked] = index < 0 ? [] : this.unanswered.splice(index, 1);
    if (asked) this.answer(asked.call, output.trim() ? output : EMPTY);
    else this.notes.push(describeResult(name, output));
  }

  private answer({ id, name }: ToolCall, content: string): void {
    this.messages.push({ role: "tool", callId: id, name, content });
  }

  private endTurn(): void {
    for (const { call } of this.unanswered) this.answer(call, NO_RESULT);
    if (this.atStart) this.notes.push(EMPTY);
    for (const content of this.notes) this.append({ role: "user", content });
    this.unanswered = [];
    this.notes = [];
  }

  /** A message joins an earlier one of its role, which has no calls: their results would follow it. */
  private append(message: Message): void {
    const earlier = this.messages.at(-1)?.role === message.role ? this.messages.pop() : undefined;
    const content = earlier && [earlier.content, message.content].filter(Boolean).join("\n\n");
    this.messages.push(content ? { ...message, content } : message);
  }

  private uniqueId(given: string): string {
    let id = given;
    while (!PORTABLE_ID.test(id) || this.ids.has(id)) id = callIdFrom(id, this.ids.size);
    this.ids.add(id);
    return id;
  }
}

/** A model may have called a tool by any name, but providers take only these in a history. */
function portableName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
}
