import { isDeepStrictEqual } from "node:util";
import type { Message, Opaque, Reply } from "../domain/messages.js";

const DROPPED = "[dropped to fit the context]";
const KEPT_CHARACTERS = 200;
/** The system prompt and the task. */
const OPENING_MESSAGES = 2;

type Said = Pick<Reply, "content" | "toolCalls">;

/** An agent's messages, and the means to shorten them when the model's context is full. */
export class Conversation {
  private all: Message[];
  /** Apart from the messages, so that hooks neither see these nor can lose them. */
  private readonly opaqueParts = new WeakMap<Message, Opaque>();

  constructor(systemPrompt: string, task: string) {
    this.all = [
      { role: "system", content: systemPrompt },
      { role: "user", content: task },
    ];
  }

  get messages(): readonly Message[] {
    return this.all;
  }

  add(message: Message): void {
    this.all.push(message);
  }

  addReply({ content, toolCalls }: Said, opaque: Opaque | undefined): void {
    const message: Message = { role: "assistant", content, toolCalls };
    if (opaque) this.opaqueParts.set(message, opaque);
    this.add(message);
  }

  /**
   * Gives each reply among `messages` what its provider needs back. A hook may have rewritten them,
   * so a reply is known by being unchanged, or else by a call's id. Servers repeat ids, and hooks
   * mostly drop what is old, so the search runs backwards and uses no reply twice.
   */
  withOpaqueParts(messages: readonly Message[]): Message[] {
    const replies = this.all.filter((message) => message.role === "assistant");
    const restore = (message: Message): Message => {
      if (message.role !== "assistant") return message;
      const same = replies.findLastIndex((reply) => isSame(reply, message));
      const at = same >= 0 ? same : replies.findLastIndex((reply) => sharesCall(reply, message));
      const [reply] = at < 0 ? [] : replies.splice(at, 1);
      const opaque = reply && this.opaqueParts.get(reply);
      return opaque ? { ...message, opaque } : message;
    };
    return messages.toReversed().map(restore).reverse();
  }

  /**
   * Halves what follows the task, oldest first: tool outputs go, and whole turns if that is not
   * enough. The cut is deep so that it is rare, since each one spoils the provider's prompt cache.
   * Returns false when there is nothing left to drop.
   */
  shorten(): boolean {
    const later = this.all.slice(OPENING_MESSAGES);
    const before = sizeOf(later);
    let size = before;
    for (const [index, message] of later.entries()) {
      if (size <= before / 2) break;
      if (message.role !== "tool" || message.content.length <= KEPT_CHARACTERS) continue;
      later[index] = { ...message, content: DROPPED };
      size -= message.content.length - DROPPED.length;
    }
    while (size > before / 2) {
      const next = later.findIndex((message, index) => index > 0 && message.role === "assistant");
      if (next < 0) break;
      size -= sizeOf(later.splice(0, next));
    }
    this.all = [...this.all.slice(0, OPENING_MESSAGES), ...later];
    return size < before;
  }
}

function isSame(one: Said, other: Said): boolean {
  return one.content === other.content && isDeepStrictEqual(one.toolCalls, other.toolCalls);
}

function sharesCall(one: Said, other: Said): boolean {
  return one.toolCalls.some(({ id }) => other.toolCalls.some((call) => call.id === id));
}

function sizeOf(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + JSON.stringify(message).length, 0);
}
