import { createHash } from "node:crypto";
import { text } from "node:stream/consumers";
import { modelSettingsSchema } from "../../../src/domain/model-settings.js";
import { listen } from "../fixtures.js";
import { demand, Invalid } from "./apis.js";
import { AWS_VARIABLES, awsFrame, googleVariables, isSignedForAws } from "./clouds.js";
import { PROVIDERS } from "./providers.js";

export const KEY = "sk-made-up-3e8a61c0";
export const STEPS = 6;
/** The context holds four outputs of this many `x`, and not five. */
export const OUTPUT_CHARACTERS = 2000;

/**
 * A provider on loopback whose model runs `step 1` to `step 6` and then submits. It refuses a request
 * that breaks a rule of its API, returns reasoning that was altered or no longer fits, or leaves out
 * reasoning that could have been returned. Claude and OpenAI let the last pass, and lose the reasoning.
 */
export async function startStrictProvider(model: string) {
  const provider = PROVIDERS[model];
  const issued = new Set<string>();
  const server = {
    /** The bodies of the requests, each with the status that it got. */
    requests: [],
    tokens: 0,
    /** Under five minutes, Google's library takes a token as about to expire. */
    tokenSeconds: 3600,
    refuses: false,
    /** Changes each request's text, and each reply's events, on the way. */
    alterRequest: (body: string) => body,
    alterEvents: (events) => events,
  };

  const proofFor = (step: number, before: string) =>
    `proof-${createHash("sha256")
      .update(`${step} ${provider.bindsReasoning ? before : ""}`)
      .digest("hex")}`;

  function isKnown(incoming, body: string): boolean {
    const { authorization } = incoming.headers;
    if (provider.auth === "aws") return isSignedForAws(incoming, body);
    if (provider.auth === "google") return authorization === `Bearer token-${server.tokens}`;
    if (provider.auth === "bearer") return authorization === `Bearer ${KEY}`;
    return incoming.headers[provider.auth] === KEY && !authorization;
  }

  function replyTo(sent: string, headers) {
    const body = JSON.parse(sent);
    provider.check?.(body, headers);
    demand(body.stream || /stream/i.test(provider.path), "a long request must be streamed");
    let last = 0;
    for (const { command, proof, before } of provider.api.turnsIn(body)) {
      const step = Number(/^step (\d+)/.exec(command)?.[1] ?? 0);
      const due = proofFor(step, before);
      if (issued.has(due)) demand(proof === due, "the reasoning must be passed back");
      else demand(proof === provider.standIn, "the reasoning is of a different conversation");
      last = step || last;
    }
    demand(sent.split("x".repeat(OUTPUT_CHARACTERS)).length <= 5, provider.overflow);
    const step = last + 1;
    const proof = proofFor(step, provider.api.before?.(body));
    issued.add(proof);
    const call =
      step > STEPS
        ? { name: "submit", args: {} }
        : { name: "bash", args: { command: `step ${step}` } };
    const reply = { ...call, id: `call_${step}`, proof, refuses: server.refuses };
    return server.alterEvents(provider.api.events(reply, body));
  }

  const address = await listen(async (incoming, response) => {
    const sent = await text(incoming);
    const answer = (status: number, body: unknown) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (incoming.url === "/token") {
      const access_token = `token-${++server.tokens}`;
      return answer(200, { access_token, token_type: "Bearer", expires_in: server.tokenSeconds });
    }
    if (incoming.url !== provider.base + provider.path) return answer(404, provider.error("No."));
    if (!isKnown(incoming, sent)) {
      return answer(401, provider.error(`Unknown caller: ${JSON.stringify(incoming.headers)}`));
    }
    try {
      const events = replyTo(server.alterRequest(sent), incoming.headers);
      server.requests.push({ sent, status: 200 });
      const type =
        provider.auth === "aws" ? "application/vnd.amazon.eventstream" : "text/event-stream";
      response.writeHead(200, { "content-type": type });
      for (const event of events) response.write((provider.auth === "aws" ? awsFrame : sse)(event));
      response.end();
    } catch (error) {
      server.requests.push({ sent, status: 400 });
      answer(400, provider.error(error instanceof Invalid ? error.message : `malformed: ${error}`));
    }
  });

  const { origin } = new URL(address);
  const cloud = {
    aws: () => [{ region: "us-east-1" }, AWS_VARIABLES],
    google: () => [{ project: "mine" }, googleVariables(origin)],
  }[provider.auth];
  const [own, environment] = cloud?.() ?? [{ apiKeyEnv: "STRICT_KEY" }, { STRICT_KEY: KEY }];
  const settings = modelSettingsSchema.parse({ model, baseUrl: origin + provider.base, ...own });
  return Object.assign(server, { settings, environment, provider });
}

function sse(event): string {
  const data = `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
  return event.type ? `event: ${event.type}\n${data}` : data;
}
