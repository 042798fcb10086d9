import { json } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { Effects } from "../../src/agent/effects.js";
import { Journal } from "../../src/agent/journal.js";
import { callWithRetries } from "../../src/models/retry.js";
import { serve } from "../service/support.js";
import { modelAt } from "./fixtures.js";

const CONTEXT = 4096;

/** As Ollama does, it drops the oldest messages but the system's, and then the start of the last. */
async function cuttingServer({ saysItIsOllama = true, listsModels = true, replyTokens = 1 } = {}) {
  let requests = 0;
  const port = await serve(async (request, response) => {
    if (request.method === "GET") {
      const models = [{ name: "org/tiny:latest", context_length: CONTEXT }];
      const found = listsModels && request.url === "/api/ps";
      return response.writeHead(found ? 200 : 404).end(JSON.stringify(found ? { models } : {}));
    }
    requests += 1;
    const { messages, max_tokens } = await json(request);
    const count = () => messages.reduce((sum, { content }) => sum + content.split(" ").length, 0);
    while (count() > CONTEXT && messages.length > 2) messages.splice(1, 1);
    response.end(
      JSON.stringify({
        system_fingerprint: saysItIsOllama ? "fp_ollama" : undefined,
        choices: [{ message: { content: "OK" }, finish_reason: "stop" }],
        usage: {
          prompt_tokens: Math.min(count(), CONTEXT),
          completion_tokens: Math.min(max_tokens, replyTokens),
        },
      }),
    );
  });
  const model = modelAt(`http://127.0.0.1:${port}/v1`);
  const charges = [];
  const options = {
    beforeAttempt: async () => {},
    onWait: async () => {},
    onCost: async (cost) => void charges.push(cost),
  };

  /** Null means that the agent is told to shorten its prompt. */
  async function ask(...sizes: number[]) {
    const turns = sizes.flatMap((size) => [
      { role: "assistant", content: "OK", toolCalls: [] },
      { role: "user", content: "time ".repeat(size) },
    ]);
    const effects = new Effects({
      journal: new Journal([], { append: async (_, __, charge) => void charges.push(charge) }),
      model: (request) => callWithRetries(model, () => model.complete(request), options),
      seedKey: "",
      timeoutSeconds: 60,
    });
    const reply = await effects.askModel(
      [{ role: "system", content: "Work." }, ...turns.slice(1)],
      [],
    );
    expect(charges).toHaveLength(requests);
    return [reply?.content ?? null, requests];
  }
  return ask;
}

describe("a server that silently cuts prompts", () => {
  it.each([
    ["a short prompt", [50, 100], ["OK", 1]],
    ["a long one of short messages", Array(30).fill(100), ["OK", 1]],
    ["one that just fits", [50, 4000], ["OK", 2]],
    ["one that loses only its task", [50, 4060], [null, 2]],
    ["one that loses nearly all", [50, 5000, 10], [null, 2]],
    ["one message that is too long", [5000], [null, 1]],
  ])("is asked %s", async (_, sizes, expected) => {
    expect(await (await cuttingServer())(...sizes)).toEqual(expected);
  });

  it("is found out when it forgets the prompt to make room for its reply", async () => {
    expect(await (await cuttingServer({ replyTokens: 2000 }))(50, 3000)).toEqual([null, 1]);
  });

  it("is found out without its list of models, and under another name", async () => {
    expect(await (await cuttingServer({ listsModels: false }))(50, 4060)).toEqual([null, 2]);
    expect(await (await cuttingServer({ saysItIsOllama: false }))(3000, 3000)).toEqual([null, 2]);
    expect(await (await cuttingServer({ saysItIsOllama: false }))(50, 4000)).toEqual(["OK", 1]);
  });
});
