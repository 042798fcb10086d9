import type { IncomingHttpHeaders } from "node:http";
import type { ModelSettings } from "../domain/model-settings.js";
import type { Environment } from "../system/environment.js";
import { Connection } from "./connection.js";
import type { Json } from "./json.js";
import { splitModel } from "./keys.js";
import { tokensIn } from "./metering.js";
import type { Completion } from "./model.js";
import { type Api, apisOf, takesSeed } from "./routes.js";
import { chatWire } from "./wire/chat.js";
import { geminiWire } from "./wire/gemini.js";
import { messagesWire } from "./wire/messages.js";
import { responsesWire } from "./wire/responses.js";
import type { Wire } from "./wire/wire.js";

const WIRES = [chatWire, messagesWire, responsesWire, geminiWire];

/** `wire` is the API that the program wrote it in. */
export type ForeignRequest = { wire: Wire; body: Json; headers: IncomingHttpHeaders };

/** `answer` is the server's own JSON. */
export type Forwarded = Completion & { answer: Json };

/** Sends requests that another program wrote to the configured model, and to no other. */
export class Forwarder {
  /** The APIs that the model's provider speaks, and so the only ones that a program may. */
  readonly wires: readonly Wire[];
  private readonly connections: ReadonlyMap<Api, Connection>;

  constructor(
    private readonly settings: ModelSettings,
    environment: Environment,
  ) {
    const apis = apisOf(settings.model);
    this.wires = WIRES.filter(({ api }) => apis.includes(api));
    this.connections = new Map(
      apis.map((api) => [api, new Connection(settings, api, environment)]),
    );
  }

  /** Asks once. The reply is returned whole, to be stored before it is acted on. */
  async send(request: ForeignRequest, seed: number, signal?: AbortSignal): Promise<Forwarded> {
    const { wire } = request;
    const { model } = this.settings;
    const connection = this.connections.get(wire.api);
    if (!connection) throw new Error(`${model} is not served by ${wire.route}.`);
    const body = wire.confine(request.body, {
      ...splitModel(model),
      seed: takesSeed(model, wire.api) ? seed : undefined,
    });
    const headers: Record<string, string> = {};
    for (const header of wire.headers) {
      if (request.headers[header]) headers[header] = String(request.headers[header]);
    }

    const { answer: given, checkCost } = await connection.ask({ body, headers }, signal);
    const answer = wire.withCallIds?.(given, seed) ?? given;
    const completion = await connection.complete(
      answer,
      () => tokensIn(JSON.stringify(body)),
      () => wire.read(answer),
    );
    return { ...completion, checkCost, answer };
  }
}
