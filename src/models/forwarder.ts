import type { IncomingHttpHeaders } from "node:http";
import { messageOf } from "../domain/errors.js";
import type { ModelSettings } from "../domain/model-settings.js";
import { DIALECTS } from "./dialects.js";
import type { Endpoint } from "./endpoint.js";
import { type Provider, splitModel } from "./keys.js";
import { costOf, estimateOutputTokens, tokensIn } from "./metering.js";
import type { Completion } from "./model.js";
import { createEndpoint, withExtraBody } from "./providers.js";
import { chatWire } from "./wire/chat.js";
import { messagesWire } from "./wire/messages.js";
import { responsesWire } from "./wire/responses.js";
import { type Json, omit, type Reading, type Wire } from "./wire/wire.js";

const WIRES: Record<Provider, Wire> = {
  anthropic: messagesWire,
  openai: responsesWire,
  "openai-compatible": chatWire,
};

export type ForeignRequest = { body: Json; headers: IncomingHttpHeaders };

/** `answer` is the server's own JSON. */
export type Forwarded = Completion & { answer: Json };

/** Sends requests that another program wrote to the configured model, and to no other. */
export class Forwarder {
  readonly wire: Wire;
  /** The one path that the program may post to. */
  readonly route: string;
  private readonly endpoint: Endpoint;

  constructor(
    private readonly settings: ModelSettings,
    apiKey: string | undefined,
  ) {
    const { provider } = splitModel(settings.model);
    this.wire = WIRES[provider];
    this.route = `/v1/${DIALECTS[provider].path}`;
    this.endpoint = createEndpoint(settings, apiKey);
  }

  /** Exactly one HTTP request, never streamed, so that a reply is stored before it is acted on. */
  async send(request: ForeignRequest, seed: number, signal?: AbortSignal): Promise<Forwarded> {
    const { settings, wire, endpoint } = this;
    const { provider, name } = splitModel(settings.model);
    const confined = omit(wire.confine(request.body, seed), ["stream", "stream_options"]);
    const body = withExtraBody(JSON.stringify({ ...confined, model: name }), settings.extraBody);
    const headers: Record<string, string> = { "content-type": "application/json" };
    for (const header of wire.headers) {
      if (request.headers[header]) headers[header] = String(request.headers[header]);
    }

    const answer = await endpoint.post(body, headers, signal);
    const { reply, usage } = this.read(answer);
    usage.inputTokens ||= tokensIn(body);
    usage.outputTokens ||= estimateOutputTokens(reply);
    const usd = costOf(usage, settings.price, DIALECTS[provider].cacheReadShare);
    return { answer, reply, usage, usd };
  }

  private read(answer: Json): Reading {
    try {
      return this.wire.read(answer);
    } catch (error) {
      throw this.endpoint.error("transient", `sent an unreadable reply: ${messageOf(error)}`);
    }
  }
}
