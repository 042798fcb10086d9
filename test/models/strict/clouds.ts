/** How AWS and Google Cloud recognize a caller, and how AWS frames a stream. */

import { createHash, createHmac } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EventStreamCodec } from "@smithy/core/event-streams";
import { onTestFinished } from "vitest";

export const AWS_VARIABLES = {
  AWS_ACCESS_KEY_ID: "AKIAMADEUP0000000000",
  AWS_SECRET_ACCESS_KEY: "made-up/secret+0000000000",
  AWS_SESSION_TOKEN: "made-up-session-token",
};

const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const hmac = (key, text) => createHmac("sha256", key).update(text).digest();

/** Signature Version 4, for Bedrock in us-east-1. */
export function isSignedForAws({ method, url, headers }, body: string): boolean {
  const [, credential, signed, signature] =
    /^AWS4-HMAC-SHA256 Credential=(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(
      headers.authorization,
    ) ?? [];
  const date = headers["x-amz-date"] ?? "";
  const scope = [date.slice(0, 8), "us-east-1", "bedrock", "aws4_request"];
  if (credential !== [AWS_VARIABLES.AWS_ACCESS_KEY_ID, ...scope].join("/")) return false;
  const path = url.split("/").map(encodeURIComponent).join("/");
  const lines = signed.split(";").map((name) => `${name}:${headers[name]}\n`);
  const canonical = [method, path, "", lines.join(""), signed, sha256(body)].join("\n");
  const key = scope.reduce(hmac, `AWS4${AWS_VARIABLES.AWS_SECRET_ACCESS_KEY}`);
  const text = ["AWS4-HMAC-SHA256", date, scope.join("/"), sha256(canonical)].join("\n");
  return (
    headers["x-amz-security-token"] === AWS_VARIABLES.AWS_SESSION_TOKEN &&
    signature === hmac(key, text).toString("hex")
  );
}

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

/** Claude's events, which have a `type`, are wrapped. Converse's are named by their one field. */
export function awsFrame(event): Uint8Array {
  const wrapped = { chunk: { bytes: Buffer.from(JSON.stringify(event)).toString("base64") } };
  const [[kind, payload]] = Object.entries(event.type ? wrapped : event);
  const form = kind.endsWith("Exception") ? "exception" : "event";
  return codec.encode({
    headers: {
      ":message-type": { type: "string", value: form },
      [`:${form}-type`]: { type: "string", value: kind },
    },
    body: Buffer.from(JSON.stringify(payload)),
  });
}

export function temporaryFile(content: string): string {
  const folder = mkdtempSync(join(tmpdir(), "pawl-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "file"), content);
  return join(folder, "file");
}

/** Federated credentials, the one kind that names where its tokens come from. */
export function googleVariables(origin: string) {
  const credentials = {
    type: "external_account",
    audience: "made-up",
    subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
    token_url: `${origin}/token`,
    credential_source: { file: temporaryFile("made-up-subject") },
  };
  return {
    GOOGLE_APPLICATION_CREDENTIALS: temporaryFile(JSON.stringify(credentials)),
    // Whatever else the library might ask for ends at the test's own server.
    HTTP_PROXY: origin,
  };
}
