import { messageOf } from "../domain/errors.js";
import { NO_USAGE, type Reply } from "../domain/messages.js";
import type { ModelSettings } from "../domain/model-settings.js";
import type { Environment } from "../system/environment.js";
import { chatAnswers } from "./answers/chat.js";
import { converseAnswers } from "./answers/converse.js";
import { geminiAnswers } from "./answers/gemini.js";
import { messagesAnswers } from "./answers/messages.js";
import type { AnswerReader } from "./answers/reader.js";
import { responsesAnswers } from "./answers/responses.js";
import { CutPrompts } from "./cut-prompts.js";
import { Endpoint, type Received } from "./endpoint.js";
import { errorIn } from "./errors.js";
import { readEvents } from "./events.js";
import { withExtraBody } from "./extra-body.js";
import { isObject, type Json, omit, parseJson } from "./json.js";
import { splitModel } from "./keys.js";
import { estimateOutputTokens, tokensIn } from "./metering.js";
import { type Completion, type Cost, ModelError } from "./model.js";
import { costOf } from "./prices.js";
import { type Api, addressOf, awsRegion, type Outgoing, pathOf, ROUTES } from "./routes.js";

const READERS: Record<Api, AnswerReader> = {
  chat: chatAnswers,
  messages: messagesAnswers,
  responses: responsesAnswers,
  gemini: geminiAnswers,
  converse: converseAnswers,
};

/** The other APIs are asked for a stream by their path. */
const STREAM_FIELDS: Partial<Record<Api, Json>> = {
  chat: { stream: true, stream_options: { include_usage: true } },
  messages: { stream: true },
  responses: { stream: true },
};

export type Answered = { answer: Json } & Pick<Completion, "checkCost">;

const NONE = (): number => 0;
const NO_REPLY: Reply = { content: "", toolCalls: [], truncated: false };

/**
 * One API of one model. Replies are streamed, since gateways cut a connection that stays silent, and
 * are handed on only when they are whole.
 */
export class Connection {
  private readonly endpoint: Endpoint;
  private readonly reader: AnswerReader;
  private readonly streams: boolean;
  private readonly cutPrompts: CutPrompts;

  /** Throws `InputError` for settings that can never work. */
  constructor(
    private readonly settings: ModelSettings,
    private readonly api: Api,
    environment: Environment,
  ) {
    if (splitModel(settings.model).provider === "bedrock") awsRegion(settings);
    const { stream = true } = settings.extraBody ?? {};
    this.streams = Boolean(stream);
    const url = addressOf(settings, pathOf(settings.model, api, this.streams));
    this.endpoint = new Endpoint(url, settings, environment);
    this.reader = READERS[api];
    this.cutPrompts = new CutPrompts(settings, api, environment);
  }

  /**
   * Asks once, and gives no answer to a prompt that the server cut. Throws `ModelError`, or the
   * signal's reason once it aborts.
   */
  async ask(request: Outgoing, signal?: AbortSignal): Promise<Answered> {
    const { body, headers } = this.prepare(request);
    const answer = await this.post({ body, headers }, signal);
    const cost = this.costOf(answer, NONE, NONE);
    const { usage } = cost;
    let checkCost: Cost | undefined;
    const count = async (marked: Json): Promise<number> => {
      checkCost = this.costOf(await this.post({ body: marked, headers }, signal), NONE, NONE);
      return checkCost.usage.inputTokens;
    };
    try {
      if (!(await this.cutPrompts.wasCut({ body, answer, usage }, count)))
        return { answer, checkCost };
      const what = `silently dropped part of the prompt, and read ${usage.inputTokens} tokens`;
      throw this.endpoint.error("overflow", what);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      const details = { cost, checkCost: checkCost ?? error.details.cost };
      throw new ModelError(error.kind, error.message, { ...error.details, ...details });
    }
  }

  private async post({ body, headers }: Outgoing, signal?: AbortSignal): Promise<Json> {
    const sent = JSON.stringify(body);
    try {
      const received = await this.endpoint.send({ method: "POST", headers, body: sent }, signal);
      return await this.readAnswer(received, sent);
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof ModelError && error.details.unanswered)) throw error;
      const usage = { ...NO_USAGE, inputTokens: tokensIn(sent) };
      const cost = { usage, usd: costOf(this.settings, usage) };
      throw new ModelError(error.kind, error.message, { ...error.details, cost });
    }
  }

  /**
   * The reply that `read` finds in an answer, and its cost. A count that is missing or zero is
   * estimated, so that a token budget still runs out.
   */
  async complete(
    answer: Json,
    estimateInput: () => number,
    read: () => Reply | Promise<Reply>,
  ): Promise<Completion> {
    const cause = this.reader.refusalIn(answer);
    // A refusal may stop anywhere, so nothing in it is acted on.
    const refused = cause && { ...NO_REPLY, refusal: this.endpoint.shown("", cause) };
    try {
      const reply = refused || (await read());
      const cost = this.costOf(answer, estimateInput, () => estimateOutputTokens(reply));
      const name = answer.model ?? answer.modelVersion;
      const servedBy = typeof name === "string" && this.endpoint.shown("", name);
      return { reply, ...cost, ...(servedBy && { servedBy }) };
    } catch (error) {
      const wasBilled = this.reader.usageIn(answer).inputTokens > 0;
      throw this.unreadable(
        error,
        wasBilled ? this.costOf(answer, estimateInput, () => 0) : undefined,
      );
    }
  }

  private prepare(request: Outgoing): Outgoing {
    const { settings, api } = this;
    const route = ROUTES[splitModel(settings.model).provider];
    const plain = omit(request.body, ["stream", "stream_options"]);
    const general = {
      body: { ...plain, ...(this.streams && STREAM_FIELDS[api]) },
      headers: { ...request.headers, "content-type": "application/json" },
    };
    const { body, headers } = route.adapt?.(api, general) ?? general;
    return { body: withExtraBody(body, omit(settings.extraBody ?? {}, ["stream"])), headers };
  }

  private async readAnswer({ bytes, contentType, broke }: Received, sent: string): Promise<Json> {
    const { endpoint, reader } = this;
    const text = bytes.toString();
    // Not every server streams when it is asked to.
    const whole = parseJson(text);
    if (isObject(whole)) {
      const failure = errorIn(whole);
      if (failure) throw endpoint.complaint(failure, text);
      return whole;
    }

    const events = await readEvents(bytes, contentType).catch((error: unknown) => {
      throw this.unreadable(error);
    });
    const failure = events.map(errorIn).find(Boolean);
    const { answer, ended } = reader.assemble(events);
    if (ended && !failure) return answer;

    const began = events[0] !== undefined && !errorIn(events[0]);
    const stray = `answered with something other than a JSON object: ${text}`;
    const error = failure
      ? endpoint.complaint(failure, JSON.stringify(failure))
      : endpoint.error("transient", broke ?? (began ? "ended its stream early" : stray), {
          unanswered: broke !== undefined,
        });
    // A prompt that does not fit is not billed, even if the stream had opened.
    if (!began || error.kind === "overflow") throw error;
    const cost = this.costOf(
      answer,
      () => tokensIn(sent),
      () => events.length,
    );
    throw new ModelError(error.kind, error.message, { cost });
  }

  private costOf(answer: Json, estimateInput: () => number, estimateOutput: () => number): Cost {
    const { hourCacheTokens, ...usage } = this.reader.usageIn(answer);
    usage.inputTokens ||= estimateInput();
    usage.outputTokens ||= estimateOutput();
    return { usage, usd: costOf(this.settings, { ...usage, hourCacheTokens }) };
  }

  private unreadable(error: unknown, cost?: Cost): ModelError {
    const cause = error instanceof Error ? (error.cause ?? error) : error;
    const what = `sent an unreadable reply: ${messageOf(cause)}`;
    return this.endpoint.error("transient", what, { cost });
  }
}
