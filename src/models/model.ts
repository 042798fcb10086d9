import type { Message, Reply, ToolSpec, Usage } from "../domain/messages.js";

export type ModelRequest = {
  messages: readonly Message[];
  tools: readonly ToolSpec[];
  /** From 0 to 2^31 - 1. Sent wherever the provider takes one. */
  seed: number;
};

export type Completion = {
  reply: Reply;
  usage: Usage;
  /** Null when no price is set for the model. */
  usd: number | null;
};

export interface Model {
  /** Exactly one HTTP request. Throws `ModelError`, or the signal's reason once it aborts. */
  complete(request: ModelRequest, signal?: AbortSignal): Promise<Completion>;
}

/**
 * - `unavailable`: the server is down, loading, overloaded or limiting our rate. Wait.
 * - `transient`: this request failed (a 500, a cut or garbled body, a timeout). Retry.
 * - `overflow`: the prompt does not fit the context. Shorten it.
 * - `configuration`: a wrong key, model name or address, or no credit. Only the user can fix it.
 * - `rejected`: the server refuses this request for good.
 */
export type ModelErrorKind =
  "unavailable" | "transient" | "overflow" | "configuration" | "rejected";

export class ModelError extends Error {
  override readonly name = "ModelError";

  constructor(
    readonly kind: ModelErrorKind,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}
