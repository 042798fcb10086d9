import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf } from "../domain/errors.js";
import { type Endpoint, endpointSchema } from "./protocol.js";

export const ID_FILE = "id";
export const TEMPORAL_FOLDER = "temporal";
export const TEMPORAL_DATABASE = "temporal.db";

export function logPath(home: string, name: "supervisor" | "temporal" | "worker"): string {
  return join(home, "logs", `${name}.log`);
}

export function endpointPath(home: string): string {
  return join(home, "service.json");
}

export function lockPath(home: string): string {
  return join(home, "service.lock");
}

export function createHome(home: string): void {
  try {
    mkdirSync(join(home, "logs"), { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new InputError(`${home}: this cannot be Pawl's home: ${messageOf(error)}`);
  }
}

/** Tells this home from all others. Call it only while holding the home's lock. */
export function homeId(home: string): string {
  const path = join(home, ID_FILE);
  if (!existsSync(path)) writeAtomically(path, randomBytes(8).toString("hex"));
  return readFileSync(path, "utf8").trim();
}

export function writeEndpoint(home: string, endpoint: Endpoint): void {
  writeAtomically(endpointPath(home), JSON.stringify(endpoint));
}

/** A missing or damaged record means that there is no service to call. */
export function readEndpoint(home: string): Endpoint | undefined {
  try {
    return endpointSchema.parse(JSON.parse(readFileSync(endpointPath(home), "utf8")));
  } catch {
    return undefined;
  }
}

export function removeEndpoint(home: string): void {
  rmSync(endpointPath(home), { force: true });
}

function writeAtomically(path: string, text: string): void {
  writeFileSync(`${path}.new`, `${text}\n`, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}
