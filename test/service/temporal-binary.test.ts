import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { InputError } from "../../src/domain/errors.js";
import { locateTemporal } from "../../src/service/temporal-binary.js";
import { installRelease, officialRelease } from "../../src/service/temporal-release.js";
import { cacheDirectory } from "../../src/system/paths.js";
import { serve, temporaryDirectory } from "./support.js";

beforeEach(() => {
  vi.stubEnv("PAWL_CACHE", temporaryDirectory());
  vi.stubEnv("PATH", temporaryDirectory());
  vi.stubEnv("PAWL_TEMPORAL_ADDRESS", "");
  vi.stubEnv("PAWL_TEMPORAL_BINARY", "");
  vi.stubEnv("no_proxy", "*");
});
afterEach(() => vi.unstubAllEnvs());

/** Serves an archive of `files` behind a redirect, as GitHub does. */
async function mockRelease(files: Record<string, string>) {
  const tar = pack();
  for (const [name, content] of Object.entries(files)) tar.entry({ name }, content);
  tar.finalize();
  const archive = gzipSync(await buffer(tar));
  const port = await serve(({ url = "" }, response) => {
    if (url === "/asset") response.end(archive);
    else if (url.endsWith(".tar.gz")) response.writeHead(302, { location: "/asset" }).end();
    else response.writeHead(404).end();
  });
  const pinned = officialRelease(`http://127.0.0.1:${port}`);
  const sha256 = createHash("sha256").update(archive).digest("hex");
  return { pinned, matching: { url: pinned.url, sha256 } };
}

function programIn(directory: string): string {
  writeFileSync(join(directory, "temporal"), "", { mode: 0o755 });
  return join(directory, "temporal");
}

test("each place to look overrides the ones after it", async () => {
  expect(await locateTemporal()).toBeUndefined();

  const cached = await installRelease((await mockRelease({ temporal: "program" })).matching);
  expect(await locateTemporal()).toEqual({ source: "cache", location: cached });

  const onPath = programIn(String(process.env.PATH));
  expect(await locateTemporal()).toEqual({ source: "PATH", location: onPath });

  const configured = programIn(temporaryDirectory());
  vi.stubEnv("PAWL_TEMPORAL_BINARY", configured);
  expect(await locateTemporal()).toEqual({ source: "PAWL_TEMPORAL_BINARY", location: configured });

  vi.stubEnv("PAWL_TEMPORAL_ADDRESS", "temporal.example:7233");
  expect(await locateTemporal()).toEqual({
    source: "PAWL_TEMPORAL_ADDRESS",
    location: "temporal.example:7233",
  });
});

test.each([
  ["PAWL_TEMPORAL_BINARY", "/no/such/temporal"],
  ["PAWL_TEMPORAL_BINARY", "/"],
  ["PAWL_TEMPORAL_ADDRESS", "http://temporal.example:7233"],
])("%s=%s is refused by name", async (name, value) => {
  vi.stubEnv(name, value);
  await expect(locateTemporal()).rejects.toThrow(InputError);
  await expect(locateTemporal()).rejects.toThrow(name);
});

test("racing downloads leave one executable program", async () => {
  const { matching } = await mockRelease({ LICENSE: "text", temporal: "program" });
  const [first, second] = await Promise.all([installRelease(matching), installRelease(matching)]);
  expect(second).toBe(first);
  expect(readFileSync(first, "utf8")).toBe("program");
  expect(statSync(first).mode & 0o100).toBe(0o100);
  expect(readdirSync(cacheDirectory())).toEqual(["temporal"]);
});

test("a download that is altered, missing or without the program leaves nothing", async () => {
  const { pinned } = await mockRelease({ temporal: "altered" });
  await expect(installRelease(pinned)).rejects.toThrow(`should be ${pinned.sha256}`);
  await expect(installRelease({ ...pinned, url: `${pinned.url}.gone` })).rejects.toThrow("404");

  const { matching } = await mockRelease({ LICENSE: "text" });
  await expect(installRelease(matching)).rejects.toThrow("no program named temporal");
  expect(readdirSync(cacheDirectory())).toEqual([]);
});
