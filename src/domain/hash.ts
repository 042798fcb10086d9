import { createHash } from "node:crypto";

export function hashBytes(bytes: string | Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** Callers pass arrays, or objects built in a fixed key order. */
export function hashValue(value: unknown): string {
  return hashBytes(JSON.stringify(value));
}

/** A seed from 0 to 2^31 - 1, which every model server accepts. */
export function seedFrom(...parts: readonly (string | number)[]): number {
  return Number.parseInt(hashValue(parts).slice(0, 8), 16) >>> 1;
}
