import { createParser } from "eventsource-parser";
import { asObject, isObject, type Json, objectsIn, parseJson } from "./json.js";

/** Stands for Chat Completions' `[DONE]`, which is no JSON. */
export const DONE: Json = Object.freeze({});

/** The whole events of a streamed reply, however it is framed. Throws if one is garbled. */
export async function readEvents(bytes: Buffer, contentType: string): Promise<Json[]> {
  if (contentType.includes("vnd.amazon.eventstream")) return readAwsEvents(bytes);
  const text = bytes.toString();
  // Without `alt=sse`, which some gateways drop, Google streams one array.
  return text.startsWith("[") ? objectsIn(parseJson(text)) : readServerSentEvents(text);
}

function readServerSentEvents(text: string): Json[] {
  const events: Json[] = [];
  const parser = createParser({
    onEvent({ event, data }): void {
      if (!data.trim()) return;
      const value = data.trim() === "[DONE]" ? DONE : parseJson(data);
      if (event === "error" && !asObject(value).error) events.push({ error: value ?? data });
      else if (isObject(value)) events.push(value);
      else throw new Error(`an event is no JSON object: ${data}`);
    },
    // llama.cpp has sent errors in a field of that name.
    onError({ field, value = "" }): void {
      if (field === "error") events.push({ error: parseJson(value) ?? value });
    },
  });
  parser.feed(text);
  // Some servers leave out the blank line after their last event. Half an event stays unread.
  const last = text.trimEnd().split("\n").at(-1) ?? "";
  if (/\[DONE]$/.test(last) || parseJson(last.replace(/^data:/, ""))) parser.feed("\n\n");
  return events;
}

async function readAwsEvents(bytes: Buffer): Promise<Json[]> {
  const { EventStreamCodec } = await import("@smithy/core/event-streams");
  const toText = (part: Uint8Array | string): string => Buffer.from(part).toString();
  const codec = new EventStreamCodec(toText, (text) => Buffer.from(text));
  const events: Json[] = [];
  // Each frame opens with its length.
  for (let rest = bytes; rest.length >= 4 && rest.readUInt32BE() <= rest.length; ) {
    const length = rest.readUInt32BE();
    const { headers, body } = codec.decode(rest.subarray(0, length));
    rest = rest.subarray(length);
    const payload = asObject(parseJson(toText(body)));
    const kind = headers[":event-type"]?.value;
    if (kind === undefined) {
      const type = (headers[":exception-type"] ?? headers[":error-code"])?.value;
      events.push({
        error: { type, message: payload.message ?? headers[":error-message"]?.value },
      });
    } else if (kind === "chunk") {
      // One event of the model's own API.
      events.push(asObject(parseJson(Buffer.from(String(payload.bytes), "base64").toString())));
    } else events.push({ [String(kind)]: payload });
  }
  return events;
}
