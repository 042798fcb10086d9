import type { Message } from "../domain/messages.js";

const DROPPED = "[dropped to fit the context]";
const KEPT_CHARACTERS = 200;
/** The system prompt and the task. */
const OPENING_MESSAGES = 2;

/** An agent's messages, and the means to shorten them when the model's context is full. */
export class Conversation {
  private all: Message[];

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

function sizeOf(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + JSON.stringify(message).length, 0);
}
