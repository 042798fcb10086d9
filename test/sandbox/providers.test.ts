import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { InputError } from "../../src/domain/errors.js";
import { sandboxSettingsSchema } from "../../src/domain/sandbox-settings.js";
import { dial, Engine } from "../../src/sandbox/docker/engine.js";
import { createSandboxProvider, resolveSandboxKind } from "../../src/sandbox/providers.js";
import { SandboxUnavailableError, UnusableTaskError } from "../../src/sandbox/sandbox.js";
import { openIn } from "./suite.js";

let home: string;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), "pawl-providers-"));
  vi.stubEnv("DOCKER_HOST", `unix://${home}/docker.sock`);
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

const settings = (kind: string) => sandboxSettingsSchema.parse({ kind });
const dockerProvider = () =>
  createSandboxProvider({ kind: "docker", settings: settings("docker"), home, hidden: [] });

async function fakeEngine(answer: RequestListener): Promise<void> {
  const server = createServer(answer).listen(join(home, "docker.sock"));
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
}

describe("choosing a sandbox", () => {
  it("prefers Docker, and falls back on bubblewrap", async () => {
    expect(await resolveSandboxKind(settings("auto"))).toBe("bubblewrap");
    await fakeEngine((_, response) => response.end("OK"));
    expect(await resolveSandboxKind(settings("auto"))).toBe("docker");
  });

  it("says where it looked for Docker", async () => {
    const choosing = resolveSandboxKind(settings("docker"));
    await expect(choosing).rejects.toThrow(InputError);
    await expect(choosing).rejects.toThrow(`${home}/docker.sock`);
  });

  it("says how to install bubblewrap, and how to allow user namespaces", async () => {
    vi.stubEnv("PATH", home);
    vi.stubEnv("PAWL_CACHE", home);
    await expect(resolveSandboxKind(settings("bubblewrap"))).rejects.toThrow("apt-get install");
    const refusing = `#!/bin/sh
      [ "$1" = --help ] && echo --disable-userns && exit
      echo "bwrap: setting up uid map: Permission denied" >&2; exit 1`;
    writeFileSync(join(home, "bwrap"), refusing, { mode: 0o755 });
    await expect(resolveSandboxKind(settings("bubblewrap"))).rejects.toThrow(/uid map.*sysctl/);
  });
});

describe("a Docker engine", () => {
  it("that is absent is no task's fault", async () => {
    const provider = await dockerProvider();
    await expect(openIn(provider)).rejects.toThrow(SandboxUnavailableError);
    await expect(provider.reap()).rejects.toThrow(SandboxUnavailableError);
  });

  it("that hangs meets a deadline", async () => {
    await fakeEngine(() => {});
    const engine = await Engine.fromEnvironment();
    const call = engine.call(
      (docker, abortSignal) => dial(docker, { path: "/", abortSignal }),
      0.05,
    );
    await expect(call).rejects.toThrow(SandboxUnavailableError);
  });

  it("is asked once to pull a missing image, and its refusal is passed on", async () => {
    const pulls: string[] = [];
    await fakeEngine(({ url = "" }, response) => {
      if (url.endsWith("/json")) return void response.writeHead(404).end("{}");
      if (url.startsWith("/images/create")) pulls.push(url);
      response.end('{"status":"Pulling"}\r\n{"error":"manifest unknown"}\r\n');
    });
    const provider = await dockerProvider();
    const outcomes = await Promise.allSettled([openIn(provider), openIn(provider)]);
    const reason = { name: UnusableTaskError.name, message: expect.stringContaining("manifest") };
    expect(outcomes).toMatchObject([{ reason }, { reason }]);
    expect(pulls).toEqual(["/images/create?fromImage=python&tag=3.12-slim"]);
  });

  it("that dies during a pull is no task's fault", async () => {
    await fakeEngine(({ url = "" }, response) => {
      if (url.endsWith("/json")) response.writeHead(404).end("{}");
      else response.write('{"status":"Pulling"}\r\n', () => response.destroy());
    });
    await expect(openIn(await dockerProvider())).rejects.toThrow(SandboxUnavailableError);
  });
});
