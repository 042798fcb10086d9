import { z } from "zod";
import { type Message, messageSchema } from "../domain/messages.js";

/** A message in full, or the first and last number of a run of messages seen before. */
export const pooledMessagesSchema = z.array(
  z.union([z.tuple([z.number(), z.number()]), messageSchema]),
);
type PooledMessages = z.infer<typeof pooledMessagesSchema>;

/**
 * Numbers every message of an episode, so that a `beforeModel` hook which rewrites the whole
 * conversation on each turn adds only its new messages to the journal.
 */
export class MessagePool {
  private readonly messages: Message[] = [];
  private readonly numbers = new Map<string, number>();

  remember(messages: readonly Message[]): void {
    for (const message of messages) {
      const key = JSON.stringify(message);
      if (!this.numbers.has(key)) this.numbers.set(key, this.messages.push(message) - 1);
    }
  }

  pack(messages: readonly Message[]): PooledMessages {
    const packed: PooledMessages = [];
    for (const message of messages) {
      const number = this.numbers.get(JSON.stringify(message));
      const run = packed.at(-1);
      if (number === undefined) packed.push(message);
      else if (Array.isArray(run) && run[1] === number - 1) run[1] = number;
      else packed.push([number, number]);
    }
    return packed;
  }

  unpack(packed: PooledMessages): Message[] {
    const messages = packed.flatMap((item) =>
      Array.isArray(item) ? this.messages.slice(item[0], item[1] + 1) : [item],
    );
    this.remember(messages);
    return messages;
  }
}
