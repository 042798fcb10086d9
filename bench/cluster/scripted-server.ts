import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { hashBytes, seedFrom } from "../../src/domain/hash.js";
import { SOLUTION } from "./answer-tasks.js";

const PASS_RATE = 0.9;
const USAGE = { prompt_tokens: 100, completion_tokens: 10 };

const requestSchema = z.object({
  model: z.string(),
  seed: z.number().optional(),
  tools: z.array(z.unknown()).default([]),
  messages: z.array(z.object({ role: z.string(), content: z.string().nullish() })),
});
type Request = z.infer<typeof requestSchema>;
type Call = [name: string, args: object];

export type Mishap = 429 | 500 | "cut";

/** The outcome that the scripted executor earns, from the seed of its episode's first request. */
export function solves(seed: number): boolean {
  return seedFrom(seed, "solves") / 2 ** 31 < PASS_RATE;
}

function nextCall({ model, seed = 0, messages }: Request): Call {
  const turn = messages.filter(({ role }) => role === "assistant").length;
  if (model !== "optimizer")
    return turn > 0 ? ["submit", {}] : ["bash", { command: solves(seed) ? SOLUTION : "true" }];
  const brief = messages.find(({ role }) => role === "user")?.content ?? "";
  const failing = /Failing training tasks: (task-\d+)/.exec(brief)?.[1];
  const calls: Call[] = [
    ["write_file", { path: "notes.md", content: `Mind detail ${seed}.` }],
    ...(failing ? [["verify", { tasks: [failing] }] satisfies Call] : []),
  ];
  return calls[turn] ?? ["propose", { summary: "Another note." }];
}

/** Simulated models on loopback, which keep their own count of what they would bill. */
export class ScriptedServer {
  /** By model. `billed` includes replies that were cut, or that nobody was left to read. */
  readonly counts = new Map<string, { billed: number; distinct: Set<string> }>();
  /** What befalls the next requests. */
  readonly mishaps: Mishap[] = [];
  refused = 0;
  mostAtOnce = 0;
  private readonly open = new Set<{ endedAt: number }>();
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch(() => response.destroy());
  });

  constructor(private readonly latencyOf: (model: string) => number) {}

  async listen(): Promise<void> {
    await once(this.server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  }

  settings(model: string): { model: string; baseUrl: string } {
    const { port } = this.server.address() as AddressInfo;
    return { model: `openai-compatible/${model}`, baseUrl: `http://127.0.0.1:${port}/v1` };
  }

  /** Requests that are unanswered, or were answered within `transitMs`. */
  inFlight(transitMs = 0): number {
    return [...this.open].filter(({ endedAt }) => endedAt > Date.now() - transitMs).length;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await text(incoming);
    const request = requestSchema.parse(JSON.parse(body));
    const isTurn = request.tools.length > 0;
    const mishap = isTurn ? this.mishaps.shift() : undefined;
    if (typeof mishap === "number") {
      this.refused += 1;
      response.writeHead(mishap).end(JSON.stringify({ error: { message: "Try again." } }));
      return;
    }

    const count = this.counts.get(request.model) ?? { billed: 0, distinct: new Set<string>() };
    this.counts.set(request.model, count);
    count.billed += 1;
    count.distinct.add(isTurn ? hashBytes(body) : `check ${count.billed}`);
    const flight = { endedAt: Infinity };
    this.open.add(flight);
    this.mostAtOnce = Math.max(this.mostAtOnce, this.inFlight());
    if (isTurn) await sleep(this.latencyOf(request.model));
    flight.endedAt = Date.now();
    setTimeout(() => this.open.delete(flight), 1000).unref();

    const reply = JSON.stringify(completion(isTurn ? nextCall(request) : undefined));
    response.writeHead(200, { "content-type": "application/json", "content-length": reply.length });
    if (mishap === "cut")
      response.write(reply.slice(0, reply.length / 2), () => response.destroy());
    else response.end(reply);
  }
}

function completion(call: Call | undefined): object {
  const calls = call && [
    {
      id: "call",
      type: "function",
      function: { name: call[0], arguments: JSON.stringify(call[1]) },
    },
  ];
  const message = { role: "assistant", content: call ? null : "OK", tool_calls: calls };
  return { choices: [{ index: 0, message, finish_reason: "stop" }], usage: USAGE };
}
