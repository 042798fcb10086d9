import { type Dispatcher, request } from "undici";
import { messageOf } from "../domain/errors.js";
import type { ModelSettings } from "../domain/model-settings.js";
import { afterAwake } from "../system/awake-clock.js";
import type { Environment } from "../system/environment.js";
import { Credentials } from "./credentials.js";
import {
  readComplaint,
  retryAfterMs,
  sortComplaint,
  sortConnectionError,
  sortCredentialsError,
} from "./errors.js";
import { asObject, parseJson } from "./json.js";
import { ModelError, type ModelErrorDetails, type ModelErrorKind } from "./model.js";
import { dispatcherFor } from "./proxy.js";

const MAX_MESSAGE_CHARACTERS = 500;

/** A gateway stopped waiting for the model. 524 is Cloudflare's. */
const GATEWAY_TIMEOUTS = [504, 524];
/** The connection was made, and then lost. */
const HUNG_UP = ["UND_ERR_SOCKET", "ECONNRESET"];

type Sent = { method: "GET" | "POST"; headers: Record<string, string>; body?: string };
type Prepared = Sent & { dispatcher: Dispatcher };

/** `broke` says why the body stops short, if it does. */
export type Received = { bytes: Buffer; contentType: string; broke?: string };

/** One address of a model's server. It keeps the model's secrets out of every error. */
export class Endpoint {
  private readonly credentials: Credentials;

  constructor(
    private readonly url: URL,
    private readonly settings: ModelSettings,
    private readonly environment: Environment,
  ) {
    this.credentials = new Credentials(settings, environment);
  }

  /** Returns the body of a reply whose status is a success. Follows no redirect. */
  async send(sent: Sent, signal?: AbortSignal): Promise<Received> {
    signal?.throwIfAborted();
    const prepared = await this.prepare(sent).catch((error: unknown) => {
      throw this.error(sortCredentialsError(error), `was not asked: ${messageOf(error)}`);
    });
    signal?.throwIfAborted();
    const { response, ...received } = await this.exchange(prepared, signal);
    if (response.statusCode < 300) return received;
    const text = received.bytes.toString();
    throw this.complaint(parseJson(text), text, response);
  }

  /** The error for what a server said. Without a response, it said so under status 200. */
  complaint(body: unknown, text: string, response?: Dispatcher.ResponseData): ModelError {
    const status = response?.statusCode ?? 200;
    const complaint = readComplaint(body, text);
    const advice = this.advice(status, response?.headers.location?.toString());
    return this.error(
      sortComplaint(status, complaint),
      `answered ${status}${advice}: ${complaint.message.trim() || "no explanation"}`,
      {
        retryAfterMs: retryAfterMs(response?.headers["retry-after"]?.toString(), Date.now()),
        unknownModel: status === 404 || /model_not_found/.test(complaint.labels),
        unanswered: GATEWAY_TIMEOUTS.includes(status < 300 ? (complaint.status ?? status) : status),
      },
    );
  }

  error(kind: ModelErrorKind, what: string, details?: ModelErrorDetails): ModelError {
    const { origin, pathname } = this.url;
    return new ModelError(kind, this.shown(`${origin}${pathname} `, what), details);
  }

  /** What a server said, as one short line without secrets. */
  shown(opening: string, said: string): string {
    const line = (opening + this.credentials.hideIn(said)).replace(/[\s\p{Cc}]+/gu, " ").trim();
    const cut = line.length > MAX_MESSAGE_CHARACTERS;
    return cut ? `${line.slice(0, MAX_MESSAGE_CHARACTERS)}…` : line;
  }

  private async prepare(sent: Sent): Promise<Prepared> {
    const { url, environment, credentials } = this;
    const dispatcher = dispatcherFor(url, environment);
    return { ...sent, dispatcher, headers: await credentials.authorize({ ...sent, url }) };
  }

  private async exchange(
    prepared: Prepared,
    signal?: AbortSignal,
  ): Promise<Received & { response: Dispatcher.ResponseData }> {
    const { requestTimeoutSeconds: seconds } = this.settings;
    const tooLong = `took over ${seconds} s (requestTimeoutSeconds)`;
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const cancelDeadline = afterAwake(seconds * 1000, abort);
    signal?.addEventListener("abort", abort);
    try {
      const response = await request(this.url, { ...prepared, signal: stop.signal });
      const chunks: Buffer[] = [];
      let broke: string | undefined;
      try {
        for await (const chunk of response.body) chunks.push(chunk);
      } catch (error) {
        broke = stop.signal.aborted ? tooLong : `broke off its reply: ${messageOf(error)}`;
      }
      const contentType = String(response.headers["content-type"]);
      return { response, bytes: Buffer.concat(chunks), contentType, broke };
    } catch (error) {
      if (stop.signal.aborted) throw this.error("transient", tooLong, { unanswered: true });
      // When every address of a name refuses, Node's error has a code and no message.
      const code = String(asObject(error).code ?? "");
      const reason = messageOf(error) || code;
      throw this.error(sortConnectionError(code, reason), `cannot be reached: ${reason}`, {
        unanswered: HUNG_UP.includes(code),
      });
    } finally {
      cancelDeadline();
      signal?.removeEventListener("abort", abort);
    }
  }

  private advice(status: number, location: string | undefined): string {
    if (location && status >= 300 && status < 400) {
      return ` (a redirect to ${location}, which is not followed: correct baseUrl)`;
    }
    if (status === 404) {
      const address = this.settings.baseUrl ? ", and baseUrl, which usually ends in /v1" : "";
      return ` (check the model's name${address})`;
    }
    return status === 401 ? ` (${this.credentials.advice})` : "";
  }
}
