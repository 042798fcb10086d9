import type { Message, Reply, ToolSpec, Usage } from "../domain/messages.js";

export type ModelRequest = {
  messages: readonly Message[];
  tools: readonly ToolSpec[];
  /** From 0 to 2^31 - 1. Sent wherever the provider takes one. */
  seed: number;
};

export type Cost = {
  usage: Usage;
  /** Null when the model has no price. */
  usd: number | null;
};

export type Completion = Cost & {
  reply: Reply;
  /** The model that the server says answered. */
  servedBy?: string;
  /** Of a second request, which checked that the prompt arrived whole. It is no part of the agent's. */
  checkCost?: Cost | undefined;
};

export interface Model {
  /** Asks once. Throws `ModelError`, or the signal's reason once it aborts. */
  complete(request: ModelRequest, signal?: AbortSignal): Promise<Completion>;
}

/**
 * - `unavailable`: the server is down, loading, overloaded or limiting our rate. Wait.
 * - `transient`: this request failed (a 500, a cut or garbled body, a timeout). Retry.
 * - `overflow`: the prompt does not fit the context. Shorten it.
 * - `configuration`: a wrong key, model name or address, or no credit. Only the user can fix it.
 * - `rejected`: the server, the model or a content filter refuses this request for good.
 */
export type ModelErrorKind =
  "unavailable" | "transient" | "overflow" | "configuration" | "rejected";

export type ModelErrorDetails = {
  retryAfterMs?: number;
  /** The server may not have a model of this name. */
  unknownModel?: boolean;
  /** No reply came, but the model may have worked on the request. */
  unanswered?: boolean;
  /** Of a request that the provider may bill. */
  cost?: Cost;
  checkCost?: Cost | undefined;
};

export class ModelError extends Error {
  override readonly name = "ModelError";

  constructor(
    readonly kind: ModelErrorKind,
    message: string,
    readonly details: ModelErrorDetails = {},
  ) {
    super(message);
  }
}

/** A refusal says nothing of the agent's work, so it is an error and no failed task. */
export function refusalOf({ refusal }: Reply): ModelError | undefined {
  return refusal
    ? new ModelError("rejected", `the model declined to answer (${refusal})`)
    : undefined;
}
