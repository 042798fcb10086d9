import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { loadCatalog } from "../../examples/demo/catalog.js";
import { type SimulatedModels, startSimulatedModels } from "../../examples/demo/server.js";
import { instructionOf } from "../../examples/demo/task-files.js";
import { packagePath } from "../../src/system/paths.js";

const tool = (name: string): unknown => ({ type: "function", function: { name } });
const request = {
  model: "simulated-executor",
  messages: loadCatalog()
    .slice(0, 1)
    .map((task) => ({ role: "user", content: instructionOf(task) })),
  tools: [tool("bash"), tool("submit")],
  seed: 7,
};

describe("the simulated models' server", () => {
  let server: SimulatedModels;
  beforeEach(async () => {
    server = await startSimulatedModels();
  });
  afterEach(() => server.close());

  const post = (body: unknown): Promise<Response> =>
    fetch(`${server.baseUrl}/chat/completions`, { method: "POST", body: JSON.stringify(body) });
  const ask = async (body: unknown): Promise<unknown> => (await post(body)).json();

  it("gives the same reply to the same request, and counts the repeat", async () => {
    const first = await ask(request);
    await ask({ ...request, seed: 8 });
    expect(await ask(request)).toEqual(first);
    expect(first).toMatchObject({
      choices: [{ message: { tool_calls: [{ function: { name: "bash" } }] } }],
      usage: { prompt_tokens: expect.any(Number), completion_tokens: expect.any(Number) },
    });
    const stats = await fetch(`http://127.0.0.1:${server.port}/stats`);
    expect(await stats.json()).toEqual({ requests: 3, distinct: 2 });
  });

  it("lists its models, which answer a request without tools in plain text", async () => {
    const ids = ["simulated-executor", "simulated-optimizer"];
    const listing = await fetch(`${server.baseUrl}/models`);
    expect(await listing.json()).toMatchObject({ data: ids.map((id) => ({ id })) });
    for (const model of ids) {
      expect(await ask({ model, messages: request.messages })).toMatchObject({
        choices: [{ finish_reason: "stop", message: { content: expect.stringMatching(/\w/) } }],
      });
    }
  });

  it("refuses what it cannot answer, and does not count it", async () => {
    expect((await post({ ...request, model: "other" })).status).toBe(404);
    expect((await post(undefined)).status).toBe(400);
    expect(server.stats()).toEqual({ requests: 0, distinct: 0 });
  });
});

describe("serve.js", () => {
  const serve = (...args: string[]): Promise<{ stdout: string }> =>
    promisify(execFile)(process.execPath, [packagePath("dist/examples/demo/serve.js"), ...args]);

  it("prints its port and exits when idle", async () => {
    expect((await serve("--idle-exit", "0.05")).stdout).toMatch(/^\{"port":\d+\}\n$/);
  });

  it("rejects a bad option", async () => {
    await expect(serve("--port", "many")).rejects.toMatchObject({ code: 2 });
  });
});
