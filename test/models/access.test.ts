import { describe, expect, it } from "vitest";
import { modelSettingsSchema } from "../../src/domain/model-settings.js";
import { secretVariables } from "../../src/models/keys.js";
import { createModel } from "../../src/models/providers.js";
import { addressOf, pathOf } from "../../src/models/routes.js";
import { BEYOND_PROXY, startProxy } from "../support/proxy.js";
import { failureOf, listen, REQUEST, recording } from "./fixtures.js";
import { AWS_VARIABLES, temporaryFile } from "./strict/clouds.js";
import { startStrictProvider } from "./strict/server.js";

const BEDROCK = "bedrock/us.amazon.nova-pro-v1:0";
const VERTEX = "vertex/gemini-3.8-flash";
const HELLO = { choices: [{ message: { content: "Hi" } }] };

const ask = (settings, environment) =>
  createModel(modelSettingsSchema.parse(settings), environment).complete(REQUEST);

async function headersOf(settings, environment) {
  const { baseUrl, seen } = await recording({});
  await ask({ ...settings, baseUrl }, environment).catch(() => {});
  return seen[0].headers;
}

it.each([
  [
    { model: "bedrock/us.anthropic.claude-sonnet-5-5", region: "eu-west-1" },
    "messages",
    "https://bedrock-runtime.eu-west-1.amazonaws.com/model/us.anthropic.claude-sonnet-5-5/invoke-with-response-stream",
  ],
  [
    { model: "vertex/claude-haiku-4-5@20251001", project: "p", region: "us-east5" },
    "messages",
    "https://us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5/publishers/anthropic/models/claude-haiku-4-5@20251001:streamRawPredict",
  ],
  [
    { model: VERTEX, project: "p" },
    "gemini",
    "https://aiplatform.googleapis.com/v1/projects/p/locations/global/publishers/google/models/gemini-3.8-flash:streamGenerateContent?alt=sse",
  ],
])("works out the address of %j", (settings, api, address) => {
  expect(addressOf(settings, pathOf(settings.model, api, true)).href).toBe(address);
});

describe("headers", () => {
  const settings = {
    model: "anthropic/claude-sonnet-5-5",
    apiKeyEnv: "TOKEN",
    bearer: true,
    headers: { "X-Team": "search", "Helicone-Auth": `Bearer \${GATEWAY}` },
  };
  const environment = { TOKEN: "made-up-token", GATEWAY: "made-up-gateway" };

  it("are sent with their variables filled in, beside a bearer token", async () => {
    const headers = await headersOf(settings, environment);
    expect(headers).toMatchObject({
      authorization: "Bearer made-up-token",
      "x-team": "search",
      "helicone-auth": "Bearer made-up-gateway",
    });
    expect(headers).not.toHaveProperty("x-api-key");
    expect(secretVariables(settings)).toEqual(["TOKEN", "GATEWAY"]);
  });

  it("keep their secrets out of an error that repeats them", async () => {
    const baseUrl = await listen(({ headers }, response) => {
      response.writeHead(400).end(`${headers.authorization}, ${headers["helicone-auth"]}`);
    });
    const { message } = await failureOf(ask({ ...settings, baseUrl }, environment));
    expect(message).toMatch(/: Bearer \[key], Bearer \[key]$/);
  });

  it("may not hold a secret itself, which would be stored", () => {
    const { error } = modelSettingsSchema.safeParse({
      ...settings,
      headers: { "X-Api-Key": "s3" },
    });
    expect(error.issues).toMatchObject([{ path: ["headers", "X-Api-Key"] }]);
  });
});

describe("bedrock", () => {
  it("signs with a profile's credentials", async () => {
    const { settings } = await startStrictProvider(BEDROCK);
    const lines = Object.entries(AWS_VARIABLES).map(
      ([name, value]) => `${name.toLowerCase()} = ${value}`,
    );
    const { reply } = await ask(settings, {
      AWS_PROFILE: "work",
      AWS_SHARED_CREDENTIALS_FILE: temporaryFile(["[work]", ...lines].join("\n")),
      AWS_CONFIG_FILE: temporaryFile(""),
    });
    expect(reply.content).toBe("Working.");
  });

  it("is refused a wrong signature, and shows none of its credentials", async () => {
    const { settings } = await startStrictProvider(BEDROCK);
    const error = await failureOf(
      ask(settings, { ...AWS_VARIABLES, AWS_SECRET_ACCESS_KEY: "wrong" }),
    );
    expect(error).toMatchObject({
      kind: "configuration",
      message: expect.stringContaining("[key]"),
    });
    expect(error.message).not.toMatch(/made-up|MADEUP/);
  });

  it("prefers a Bedrock API key", async () => {
    const environment = { ...AWS_VARIABLES, AWS_BEARER_TOKEN_BEDROCK: "made-up" };
    const headers = await headersOf({ model: BEDROCK, region: "us-east-1" }, environment);
    expect(headers.authorization).toBe("Bearer made-up");
  });
});

describe("vertex", () => {
  it.each([
    [3600, 1],
    [1, 3],
  ])("uses tokens that last %i s for three requests: %i", async (tokenSeconds, tokens) => {
    const server = Object.assign(await startStrictProvider(VERTEX), { tokenSeconds });
    const model = createModel(server.settings, server.environment);
    for (let request = 0; request < 3; request++) await model.complete(REQUEST);
    expect(server.tokens).toBe(tokens);
  });

  it("is misconfigured without its credentials file, and asks nobody", async () => {
    const server = await startStrictProvider(VERTEX);
    const { environment } = server;
    environment.GOOGLE_APPLICATION_CREDENTIALS += ".gone";
    expect((await failureOf(ask(server.settings, environment))).kind).toBe("configuration");
    expect([server.tokens, server.requests]).toEqual([0, []]);
  });
});

describe("a proxy", () => {
  const model = "openai-compatible/tiny";

  it("carries requests, unless NO_PROXY names the host or it is this machine", async () => {
    const proxy = await startProxy();
    const near = await recording(HELLO);
    const far = await recording(HELLO, BEYOND_PROXY);
    const HTTP_PROXY = proxy.url.replace("//", "//me:secret@");
    await ask({ model, baseUrl: far.baseUrl }, { HTTP_PROXY });
    await ask({ model, baseUrl: far.baseUrl }, { HTTP_PROXY, no_proxy: `other,${BEYOND_PROXY}` });
    await ask({ model, baseUrl: near.baseUrl }, { HTTP_PROXY });
    expect([far.seen.length, near.seen.length]).toEqual([2, 1]);
    expect(proxy.asked).toEqual([
      { target: `${far.baseUrl}/chat/completions`, credentials: `Basic ${btoa("me:secret")}` },
    ]);
  });

  it("is asked for a tunnel to an https address, and its refusal is the user's to mend", async () => {
    const proxy = await startProxy();
    const { host } = new URL(await listen(() => {}, BEYOND_PROXY));
    const HTTPS_PROXY = proxy.url.replace("http://", "me:secret@");
    const error = await failureOf(ask({ model, baseUrl: `https://${host}/v1` }, { HTTPS_PROXY }));
    expect(proxy.asked).toMatchObject([{ target: host }]);
    expect(error.kind).toBe("configuration");
    expect(error.message).not.toContain("secret");
  });
});
