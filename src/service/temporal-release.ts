import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { messageOf } from "../domain/errors.js";
import { cachedProgram } from "../system/conda.js";
import { cacheDirectory } from "../system/paths.js";

export const TEMPORAL_VERSION = "1.7.0";

const RELEASES = "https://github.com/temporalio/cli/releases/download";
const CHECKSUMS: Record<string, string> = {
  darwin_amd64: "a289156e464bdbb667a125b5e94abeab98a74814771ea4828731970cab4e907c",
  darwin_arm64: "88a59ea7b1a51309a873e2a914360865123d5b36528d55f8d7c34c6d79007fda",
  linux_amd64: "8b5de72e622f4ae062d0d5d948ca398de6212d63b2f25766a1cb810a3dc2d0ed",
  linux_arm64: "f78d8cf0353b4e04c9024f11e66eaba372f07efe9956de0f41cf03bd31c302f3",
};

export interface Release {
  url: string;
  sha256: string;
}

/** The pinned archive of the Temporal CLI for this machine. */
export function officialRelease(baseUrl = RELEASES): Release {
  const platform = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
  const sha256 = CHECKSUMS[platform];
  if (sha256 === undefined) throw new Error(`Pawl knows no release for ${platform}`);
  const archive = `temporal_cli_${TEMPORAL_VERSION}_${platform}.tar.gz`;
  return { url: `${baseUrl}/v${TEMPORAL_VERSION}/${archive}`, sha256 };
}

/** Downloads, verifies and unpacks a release into the cache. The first to finish wins a race. */
export async function installRelease({ url, sha256 }: Release): Promise<string> {
  const program = cachedProgram("temporal");
  await mkdir(cacheDirectory(), { recursive: true });
  const staging = await mkdtemp(join(cacheDirectory(), "temporal-"));
  try {
    const archive = join(staging, "release.tar.gz");
    const received = await download(url, archive);
    if (received !== sha256) throw new Error(`its SHA-256 is ${received}, and should be ${sha256}`);

    const prefix = join(staging, "prefix");
    await mkdir(join(prefix, "bin"), { recursive: true });
    await unpackProgram(archive, join(prefix, "bin", "temporal"));
    await rename(prefix, dirname(dirname(program))).catch((error: unknown) => {
      if (!existsSync(program)) throw error;
    });
    return program;
  } catch (error) {
    throw new Error(`${url}: ${messageOf(error)}`, { cause: error });
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** Returns the SHA-256 of what it wrote. */
async function download(url: string, path: string): Promise<string> {
  const { EnvHttpProxyAgent, interceptors, request } = await import("undici");
  const agent = new EnvHttpProxyAgent();
  try {
    const dispatcher = agent.compose(interceptors.redirect({ maxRedirections: 5 }));
    const { statusCode, body } = await request(url, { dispatcher });
    if (statusCode !== 200) {
      await body.dump();
      throw new Error(`the server answered with status ${statusCode}`);
    }
    await pipeline(body, createWriteStream(path));
  } finally {
    await agent.destroy();
  }

  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

async function unpackProgram(archive: string, path: string): Promise<void> {
  const { extract } = await import("tar-stream");
  const entries = extract();
  const keepProgram = async (): Promise<void> => {
    for await (const entry of entries) {
      if (entry.header.name !== "temporal" || entry.header.type !== "file") entry.resume();
      else await pipeline(entry, createWriteStream(path, { mode: 0o755 }));
    }
  };
  await Promise.all([pipeline(createReadStream(archive), createGunzip(), entries), keepProgram()]);
  if (!existsSync(path)) throw new Error("the archive holds no program named temporal");
}
