import { existsSync } from "node:fs";
import { resolve } from "node:path";
import which from "which";
import { InputError, messageOf } from "../domain/errors.js";
import { cachedProgram, installFromConda } from "../system/conda.js";
import { cacheDirectory } from "../system/paths.js";
import { privateNetworkFor } from "./private-network.js";
import type { TemporalSource } from "./protocol.js";
import { installRelease, officialRelease, TEMPORAL_VERSION } from "./temporal-release.js";

const ADDRESS = /^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d{1,5})?$/i;

export interface TemporalLocation {
  source: "PAWL_TEMPORAL_ADDRESS" | "PAWL_TEMPORAL_BINARY" | "PATH" | "cache";
  /** A server's address, or a program's absolute path. */
  location: string;
}

/** The Temporal that a new service would use. Installs nothing. A wrong setting is an InputError. */
export async function locateTemporal(): Promise<TemporalLocation | undefined> {
  const { PAWL_TEMPORAL_ADDRESS: address, PAWL_TEMPORAL_BINARY: binary } = process.env;
  if (address) {
    if (ADDRESS.test(address)) return { source: "PAWL_TEMPORAL_ADDRESS", location: address };
    throw new InputError(`PAWL_TEMPORAL_ADDRESS: expected host:port, but got ${address}`);
  }
  if (binary) {
    const found = await which(binary, { nothrow: true });
    if (found) return { source: "PAWL_TEMPORAL_BINARY", location: resolve(found) };
    throw new InputError(`PAWL_TEMPORAL_BINARY: ${binary} is not an executable file`);
  }

  const onPath = await which("temporal", { nothrow: true });
  if (onPath) return { source: "PATH", location: resolve(onPath) };
  const cached = cachedProgram("temporal");
  return existsSync(cached) ? { source: "cache", location: cached } : undefined;
}

/** As `locateTemporal`, but fetches the program into the cache if there is none. */
export async function obtainTemporal(onNotice?: (text: string) => void): Promise<TemporalSource> {
  const found = await locateTemporal();
  if (found?.source === "PAWL_TEMPORAL_ADDRESS") {
    const namespace = process.env.PAWL_TEMPORAL_NAMESPACE || "default";
    return { kind: "outside", address: found.location, namespace };
  }
  const binary = found?.location ?? (await fetchTemporal(onNotice));
  return { kind: "embedded", binary, network: await privateNetworkFor(binary) };
}

async function fetchTemporal(onNotice?: (text: string) => void): Promise<string> {
  onNotice?.(`Fetching Temporal ${TEMPORAL_VERSION} into ${cacheDirectory()}. This happens once.`);
  try {
    const installed = await installFromConda(`temporalio-cli=${TEMPORAL_VERSION}`, "temporal");
    if (installed) return installed;
  } catch (error) {
    onNotice?.(`Trying GitHub, because conda-forge failed: ${messageOf(error).trim()}`);
  }
  try {
    return await installRelease(officialRelease());
  } catch (error) {
    throw new Error(
      `Could not fetch Temporal: ${messageOf(error)}\nPut the Temporal CLI on PATH, ` +
        "or set PAWL_TEMPORAL_BINARY or PAWL_TEMPORAL_ADDRESS.",
      { cause: error },
    );
  }
}
