import { Agent, request } from "undici";
import { messageOf } from "../domain/errors.js";
import {
  holdsError,
  readComplaint,
  retryAfterMs,
  sortComplaint,
  sortConnectionError,
} from "./errors.js";
import { isObject, parseJson } from "./json.js";
import { ModelError, type ModelErrorKind } from "./model.js";

const MAX_MESSAGE_CHARACTERS = 500;
/** A shorter key is also part of ordinary words, so it is hidden only where it stands alone. */
const DISTINCT_KEY_CHARACTERS = 8;

// A local server may queue a request for far longer than undici's 300 s. Each has our deadline.
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

export type EndpointOptions = {
  url: URL;
  key: string | undefined;
  keyHeaders: Record<string, string>;
  keyVariable: string | undefined;
  timeoutSeconds: number;
};

type Answer = { status: number; text: string; retryAfter?: string; location?: string };

/** One model's address. The only holder of its key, which it keeps out of every error. */
export class Endpoint {
  private readonly address: string;

  constructor(private readonly options: EndpointOptions) {
    this.address = options.url.origin + options.url.pathname;
  }

  /** Returns the JSON object of a successful reply. Follows no redirect. */
  async post(
    body: string,
    headers: Record<string, string>,
    signal?: AbortSignal,
  ): Promise<Record<string, unknown>> {
    const answer = await this.exchange(body, headers, signal);
    const { status, text } = answer;
    const json = parseJson(text);
    if (status < 300 && !isObject(json)) {
      throw this.error("transient", `answered with something other than a JSON object: ${text}`);
    }
    if (status < 300 && isObject(json) && !holdsError(json)) return json;

    const complaint = readComplaint(json, text);
    throw this.error(
      sortComplaint(status, complaint),
      `answered ${status}${this.advice(answer)}: ${complaint.message.trim() || "no explanation"}`,
      retryAfterMs(answer.retryAfter, Date.now()),
    );
  }

  error(kind: ModelErrorKind, what: string, retryAfter?: number): ModelError {
    const line = `${this.address} ${this.hideKey(what)}`.replace(/[\s\p{Cc}]+/gu, " ").trim();
    const cut = line.length > MAX_MESSAGE_CHARACTERS;
    return new ModelError(
      kind,
      cut ? `${line.slice(0, MAX_MESSAGE_CHARACTERS)}…` : line,
      retryAfter,
    );
  }

  private async exchange(
    body: string,
    headers: Record<string, string>,
    signal?: AbortSignal,
  ): Promise<Answer> {
    const { url, key, keyHeaders, keyVariable, timeoutSeconds } = this.options;
    if (key && /[^ -~]/.test(key)) {
      const where = keyVariable ? ` in ${keyVariable}` : "";
      throw this.error("configuration", `was not asked: the key${where} is not one line of ASCII`);
    }
    signal?.throwIfAborted();
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const deadline = setTimeout(abort, timeoutSeconds * 1000);
    signal?.addEventListener("abort", abort);
    let replying = false;
    try {
      const response = await request(url, {
        method: "POST",
        headers: { ...headers, ...keyHeaders },
        body,
        dispatcher,
        signal: stop.signal,
      });
      replying = true;
      return {
        status: response.statusCode,
        text: await response.body.text(),
        retryAfter: response.headers["retry-after"]?.toString(),
        location: response.headers.location?.toString(),
      };
    } catch (error) {
      if (stop.signal.aborted) {
        throw this.error("transient", `took over ${timeoutSeconds} s (requestTimeoutSeconds)`);
      }
      if (replying) throw this.error("transient", `broke off its reply: ${messageOf(error)}`);
      const code = isObject(error) ? String(error.code) : "";
      // When every address of a name refuses, Node's error has a code and no message.
      throw this.error(sortConnectionError(code), `cannot be reached: ${messageOf(error) || code}`);
    } finally {
      clearTimeout(deadline);
      signal?.removeEventListener("abort", abort);
    }
  }

  private advice({ status, location }: Answer): string {
    const { key, keyVariable } = this.options;
    if (location && status >= 300 && status < 400) {
      return ` (a redirect to ${location}, which is not followed: correct baseUrl)`;
    }
    if (status === 404) return " (check the model's name, and baseUrl, which usually ends in /v1)";
    if (status !== 401) return "";
    if (!keyVariable) return " (set apiKeyEnv to the variable that holds the key)";
    return key ? ` (check the key in ${keyVariable})` : ` (${keyVariable} is not set)`;
  }

  private hideKey(text: string): string {
    const { key } = this.options;
    if (!key) return text;
    if (key.length >= DISTINCT_KEY_CHARACTERS) return text.replaceAll(key, "[key]");
    const literal = key.replace(/\W/g, "\\$&");
    return text.replace(new RegExp(`(?<!\\w)${literal}(?!\\w)`, "g"), "[key]");
  }
}
