import { expect, it } from "vitest";
import { rolesFor } from "../../src/client/init-models.js";
import { checkModel } from "../../src/client/preflight.js";
import { modelSettingsSchema } from "../../src/domain/model-settings.js";
import { listModels } from "../../src/models/listing.js";
import { hasPrice } from "../../src/models/prices.js";
import { startProxy } from "../support/proxy.js";
import { listen } from "./fixtures.js";

/** Lists these models, and has none of them. */
async function serverWith(list: object) {
  const asked = [];
  const baseUrl = await listen(({ method, url, headers }, response) => {
    asked.push({ url, headers });
    response.writeHead(method === "GET" ? 200 : 404).end(JSON.stringify(list));
  });
  return { baseUrl, asked };
}
const named = (...ids: string[]) => ({ data: ids.map((id) => ({ id })) });

it.each([
  [undefined, ["nomic-embed-text", "qwen3:8b"], "openai-compatible/qwen3:8b"],
  [undefined, [], "openai-compatible/qwen3-coder"],
  ["claude-code", ["claude-sonnet-5-6", "claude-sonnet-5-5"], "anthropic/claude-sonnet-5-5"],
  [
    "claude-code",
    ["claude-sonnet-6", "claude-opus-12", "claude-sonnet-10"],
    "anthropic/claude-sonnet-10",
  ],
])("init chooses for the agent %s among %j", async (agent, served, model) => {
  const { baseUrl } = await serverWith(named(...served));
  expect(await rolesFor({ agent, baseUrl }, undefined, {})).toEqual({
    executor: { agent, model, baseUrl },
    optimizer: { model, baseUrl },
  });
});

it("init asks nobody without a key, and names models that have prices", async () => {
  const proxy = await startProxy();
  for (const agent of ["claude-code", "codex", "gemini-cli"]) {
    const { executor } = await rolesFor({ agent }, undefined, { HTTPS_PROXY: proxy.url });
    expect(hasPrice(executor)).toBe(true);
  }
  expect(proxy.asked).toEqual([]);
});

it("init takes a cloud's region from the shell", async () => {
  const model = "bedrock/us.amazon.nova-pro-v1:0";
  const { optimizer } = await rolesFor({ model }, "claude-code", { AWS_REGION: "eu-west-1" });
  expect(optimizer).toEqual({ model, region: "eu-west-1" });
});

it("lists those of Google's models that can converse, with the key", async () => {
  const models = [
    { name: "models/gemini-3.8-flash", supportedGenerationMethods: ["generateContent"] },
    { name: "models/gemini-embedding-2", supportedGenerationMethods: ["embedContent"] },
  ];
  const { baseUrl, asked } = await serverWith({ models });
  const settings = modelSettingsSchema.parse({ model: "google/any", baseUrl });
  expect(await listModels(settings, { GEMINI_API_KEY: "made-up" })).toEqual(["gemini-3.8-flash"]);
  expect(asked).toMatchObject([
    { url: "/v1/models?pageSize=1000", headers: { "x-goog-api-key": "made-up" } },
  ]);
});

it("shows the server's models, nearest first, for a name that it does not have", async () => {
  const { baseUrl } = await serverWith(named("claude-opus-5-5", "claude-sonnet-5-5"));
  const settings = modelSettingsSchema.parse({ model: "anthropic/claude-sonnet-4-5", baseUrl });
  const context = { environment: { ANTHROPIC_API_KEY: "made-up" } };
  await expect(checkModel(context, "executor", settings)).rejects.toThrow(
    "The server has claude-sonnet-5-5, claude-opus-5-5.",
  );
});
