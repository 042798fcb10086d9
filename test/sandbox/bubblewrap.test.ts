import { execFileSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { InputError } from "../../src/domain/errors.js";
import { textFile } from "../../src/domain/files.js";
import { TooLargeError, UnusableTaskError } from "../../src/sandbox/sandbox.js";
import { type ProviderOverrides, testProvider } from "../support/sandboxes.js";
import { describeCheckpoints } from "./checkpoints.js";
import { describeSandbox, listenerProbe, openIn, outputOf } from "./suite.js";

const seenOwners = new Set<string>();
const seenProcesses = new Set<string>();

function childrenOf(pid: string): string[] {
  try {
    return readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
  } catch {
    return [];
  }
}

function isFirstInItsNamespace(pid: string): boolean {
  try {
    return /^State:\s[^Z].*^NSpid:(\t\d+)+\t1$/ms.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

// A sandbox's processes cannot outlive its first, which is a grandchild of the owner.
describeSandbox("bubblewrap", async ({ home }) => {
  const records = readdirSync(join(home, "sandboxes"));
  for (const name of records) seenOwners.add(name.split("-")[1] ?? "");
  for (const pid of [...seenOwners].flatMap(childrenOf).flatMap(childrenOf)) seenProcesses.add(pid);
  return { kept: records.length, running: [...seenProcesses].filter(isFirstInItsNamespace).length };
});

describeCheckpoints("bubblewrap");

async function providerWith(overrides: ProviderOverrides = {}) {
  const provider = await testProvider("bubblewrap", overrides);
  onTestFinished(provider.dispose);
  return provider;
}

function folderOf(files: Record<string, string>): string {
  const root = mkdtempSync(join(tmpdir(), "pawl-toolchain-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: 0o755 });
  }
  return root;
}

describe("bubblewrap", () => {
  it("binds a toolchain read-only, without the hidden paths in it", async () => {
    const root = folderOf({
      "real/bin/greet": "#!/bin/sh\necho hello",
      "real/tasks/a/test.sh": "secret",
      "real/key": "secret",
      "real/home/store": "secret",
    });
    const link = join(root, "link");
    symlinkSync("real", link);
    const hidden = ["real/tasks", "link/tasks/a", "real/key", "none"].map((at) => join(root, at));
    const home = join(root, "real/home");
    const sandbox = await openIn(await providerWith({ toolchains: [link], hidden, home }));
    expect(await outputOf(sandbox, `greet; grep -rs secret ${root}`)).toBe("hello\n");
    expect(await outputOf(sandbox, `touch ${link}/new`)).toContain("Read-only");
    expect(await outputOf(sandbox, "[ -w /usr ] || [ -e /etc/shadow ] || echo safe")).toBe(
      "safe\n",
    );
  });

  it("names a toolchain that is missing", async () => {
    const home = folderOf({});
    await expect(providerWith({ home, toolchains: [join(home, "none")] })).rejects.toThrow(
      InputError,
    );
  });

  it("shares the network only when asked", async () => {
    const sandbox = await openIn(await providerWith(), {}, { network: true });
    expect(await outputOf(sandbox, await listenerProbe())).toBe("reached\n");
  });

  it("goes on when its disk is full", async () => {
    const sandbox = await openIn(await providerWith({ memoryMb: 64 }));
    expect(await outputOf(sandbox, "head -c 50M /dev/zero >full")).toContain("No space left");
    await expect(sandbox.upload("/app", [textFile("a", "a")])).rejects.toThrow(TooLargeError);
    expect(await outputOf(sandbox, "rm full; echo usable")).toBe("usable\n");
  });

  it("passes on no descriptor that Pawl inherited", () => {
    const script = `
      import { makeTask, testProvider } from "./test/support/sandboxes.ts";
      const provider = await testProvider("bubblewrap");
      const sandbox = await provider.open(makeTask(), { variables: {}, network: false });
      console.log((await sandbox.run("ls /proc/1/fd /proc/$$/fd", 60)).output);
      await sandbox.close();
      provider.dispose();`;
    const node = [process.execPath, "--import", "tsx", "--input-type=module", "-e", script];
    const listing = execFileSync("bash", ["-c", 'exec "$@" 200<package.json', "bash", ...node]);
    expect(String(listing)).toContain("/proc/1/fd");
    expect(String(listing)).not.toContain("200");
  });

  it("says that images need Docker", async () => {
    const provider = await providerWith();
    for (const environment of [
      { kind: "image", image: "any" },
      { kind: "dockerfile", buildTimeoutSeconds: 1 },
    ] as const) {
      const opening = openIn(provider, { environment });
      await expect(opening).rejects.toThrow(UnusableTaskError);
      await expect(opening).rejects.toThrow("needs Docker");
    }
  });
});
