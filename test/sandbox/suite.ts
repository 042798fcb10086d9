import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { type FileTree, textFile } from "../../src/domain/files.js";
import {
  type OpenOptions,
  type Sandbox,
  type SandboxKind,
  type SandboxProvider,
  TooLargeError,
} from "../../src/sandbox/sandbox.js";
import {
  makeTask,
  type TaskOverrides,
  type TestProvider,
  testProvider,
} from "../support/sandboxes.js";

export const SECONDS = 60;
const PATIENCE = { timeout: 30_000, interval: 50 };

export async function openIn(
  provider: SandboxProvider,
  task: TaskOverrides = {},
  options: Partial<OpenOptions> = {},
): Promise<Sandbox> {
  const sandbox = await provider.open(makeTask(task), {
    variables: {},
    network: false,
    ...options,
  });
  onTestFinished(() => sandbox.close());
  return sandbox;
}

export async function outputOf(sandbox: Sandbox, command: string): Promise<string> {
  return (await sandbox.run(command, SECONDS)).output;
}

/** A loopback listener of the test's own, and a command that says whether it can reach it. */
export async function listenerProbe(): Promise<string> {
  const server = createServer((socket) => socket.end()).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  return `(: </dev/tcp/127.0.0.1/${port}) 2>/dev/null && echo reached || echo refused`;
}

/** What a provider has made outside its sandboxes, and how much of that still runs. */
export type Traces = (provider: TestProvider) => Promise<{ kept: number; running: number }>;

export function describeSandbox(kind: SandboxKind, tracesOf: Traces): void {
  let provider: TestProvider;
  beforeAll(async () => {
    provider = await testProvider(kind, { memoryMb: 256, processes: 64 });
  });
  afterAll(() => provider?.dispose());
  const open = (task?: TaskOverrides, options?: Partial<OpenOptions>) =>
    openIn(provider, task, options);
  const isLimited = async (name: string) =>
    !(await provider.describeLimits()).some((line) => line.startsWith(`${name}: not limited`));

  describe("the shell", () => {
    it("keeps its directory, variables and functions", async () => {
      const sandbox = await open({}, { variables: { GIVEN: "it's\ngiven" } });
      await sandbox.run("cd /tmp; export A=é; b=2; f() { echo $PWD $A $b; }", SECONDS);
      expect(await outputOf(sandbox, 'f; printenv GIVEN >&2; cat; echo "$PAGER"')).toBe(
        "/tmp é 2\nit's\ngiven\ncat\n",
      );
    });

    it("survives whatever a command does to it", async () => {
      const sandbox = await open();
      const cases: [command: string, exitCode: number, output?: string][] = [
        ["", 0, ""],
        ["echo bye; exit 3", 3, "bye\n"],
        ["set -e; false; echo no", 1, ""],
        ["set -u; echo $nothing", 127],
        ["exec >/dev/null 2>&1; echo lost", 0, ""],
        ["exec 3>a 4>a 5>a 10>a 11>a 12>a <&-", 0, ""],
        ["exec echo replaced", 0, "replaced\n"],
        ["kill -9 $$", 137, ""],
        ["kill -9 -1", 137, ""],
        ["kill -9 1; kill -INT 1; kill 1; kill -STOP 1; kill -HUP 1", 0, ""],
        ["kill 0", 143, ""],
        ["if then", 2],
        ["echo 'open", 2],
        ["echo $(", 2],
        ["cat <<END\nunfinished", 0],
        ["break", 0, ""],
        ["printf 'a\\0b\\377'", 0, "a\uFFFDb\uFFFD"],
        ["echo a\0b", 0, "ab\n"],
        [`text=${"é".repeat(500_000)}; echo \${#text}; unset text`, 0, "500000\n"],
        ["sleep 100 &", 0, ""],
        ["IFS=x; PATH=/nowhere; read() { :; }; printf() { :; }; set -C; ls", 127],
      ];
      for (const [command, exitCode, output] of cases) {
        const name = command.slice(0, 40);
        const result = await sandbox.run(command, SECONDS);
        expect(result, name).toMatchObject({ exitCode, ...(output !== undefined && { output }) });
        expect(await outputOf(sandbox, "echo usable"), name).toBe("usable\n");
      }
    });

    it("survives the loss of every file that it can delete from its directories", async () => {
      const sandbox = await open();
      await sandbox.run("rm -rf /app /tmp ~; exit", SECONDS);
      expect(await outputOf(sandbox, "echo usable")).toBe("usable\n");
      expect(await sandbox.download("/app")).toEqual([]);
    });

    it("keeps a background job alive and its output out of later steps", async () => {
      const sandbox = await open();
      await sandbox.run(
        "(until [ -e go ]; do sleep 0.01; done; seq 100000 && touch finished) &",
        SECONDS,
      );
      expect(await outputOf(sandbox, "touch go; wait; ls")).toBe("finished\ngo\n");
    });

    it("moves files intact while a background job floods its output", async () => {
      const sandbox = await open();
      await sandbox.run("yes &", SECONDS);
      await sandbox.upload("/app", [textFile("a", "text")]);
      expect(await sandbox.download("/app")).toEqual([textFile("a", "text")]);
      expect(await outputOf(sandbox, "jobs -r | wc -l")).toBe("1\n");
    });

    it("gives the same output in two sandboxes", async () => {
      const look = async () => {
        const sandbox = await open({ files: { environment: [textFile("a", "")] } });
        return outputOf(sandbox, "uname -n; env; ls -l a; echo ~; missing; set | grep -a pawl");
      };
      expect(await look()).toBe(await look());
    });

    it("says what each command changed", async () => {
      const sandbox = await open();
      await sandbox.upload("/app", [textFile("a", "1"), textFile(".git/index", "1")]);
      const cases: [command: string, changedDisk: boolean, changedShell: boolean][] = [
        ["cd /app && cat a | wc -c; echo $RANDOM; false", false, false],
        ["printf 2 >a", true, false],
        ["printf 3 >a", true, false],
        ["chmod +x a", true, false],
        ["rm a", true, false],
        ["mkdir /tmp/d", true, false],
        ["touch ~/a", true, false],
        ["rm $(mktemp)", false, false],
        ["mkdir __pycache__; touch __pycache__/a.pyc .git/index", false, false],
        ["cd /tmp", false, true],
        ["a=1", false, true],
        ["export a", false, true],
        ["f() { :; }", false, true],
        ["set -o pipefail", false, true],
        ["shopt -s nullglob", false, true],
        ["umask 077", false, true],
        ["sleep 100 &", false, true],
        ["ls", false, false],
        ["kill $!; wait", false, true],
      ];
      for (const [command, changedDisk, changedShell] of cases) {
        const result = await sandbox.run(command, SECONDS);
        expect(result, command).toMatchObject({ changedDisk, changedShell });
      }
    });
  });

  describe("limits", () => {
    it("end a command's processes at the timeout, and keep output, files and directory", async () => {
      const sandbox = await open();
      await sandbox.run("cd /tmp", SECONDS);
      const command = "(setsid sleep 100 &); trap '' TERM; echo so far | tee kept; sleep 100";
      const result = await sandbox.run(command, 1);
      expect(result).toMatchObject({ output: "so far\n", exitCode: 124, timedOut: true });
      expect(await outputOf(sandbox, "cat kept; grep -l sleep /proc/*/comm")).toBe("so far\n");
    });

    it("spare a server that an earlier command started", async () => {
      const sandbox = await open();
      const serve = "while read -r word <in; do seq 50000; /bin/echo $word >out; done";
      await sandbox.run(`mkfifo in out; (${serve}) &`, SECONDS);
      for (const command of ["sleep 100", "exit 1", "sleep 100"]) {
        await sandbox.run(command, 0.5);
        expect(await outputOf(sandbox, "echo up >in; cat out"), command).toBe("up\n");
      }
      expect(await outputOf(sandbox, "grep -ls sleep /proc/*/comm")).toBe("");
    });

    it("say so when earlier processes cannot be spared", async () => {
      const sandbox = await open();
      await sandbox.run("mkfifo go; (: <go; exec 3>/proc/1/fd/5; sleep 100) &", SECONDS);
      const { output } = await sandbox.run(": >go; sleep 100", 2);
      expect(output).toContain("no earlier background process");
    });

    it("keep the head and tail of long output", async () => {
      const sandbox = await open();
      const { output, truncated } = await sandbox.run("echo first; seq 900000; echo last", SECONDS);
      expect(truncated).toBe(true);
      expect(output).toMatch(/^first\n1\n.*bytes left out.*900000\nlast\n$/s);
      expect(output.length).toBeLessThanOrEqual(2 ** 20);
      const endless = await sandbox.run("yes", 0.5);
      expect(endless.timedOut).toBe(true);
      expect(endless.output.length).toBeLessThanOrEqual(2 ** 20);
    });

    it("stop a memory hog, at the task's own limit", async () => {
      const sandbox = await open({ memoryMb: 64, cpus: 1 });
      const hog = await sandbox.run(`python3 -c 'b"x" * (150 << 20)'`, SECONDS);
      expect(hog.exitCode).not.toBe(0);
      expect((await sandbox.run(`python3 -c 'b"x" * (5 << 20)'`, SECONDS)).exitCode).toBe(0);
    });

    it("stop a flood of processes exactly when they claim to", async () => {
      const sandbox = await open();
      const flood = [
        "import os, time",
        "try:",
        "  for _ in range(100):",
        "    if os.fork() == 0: time.sleep(60); os._exit(0)",
        "except OSError: print('refused')",
      ].join("\n");
      const output = await outputOf(sandbox, `python3 -c "${flood}"`);
      expect(output.startsWith("refused")).toBe(await isLimited("processes"));
      expect(await outputOf(sandbox, "/bin/echo usable")).toBe("usable\n");
    });

    it("outlast a fork bomb in the background", async () => {
      const sandbox = await open();
      await sandbox.run(
        "b() { if (($1)); then b $(($1 - 1)) | b $(($1 - 1)); else sleep 2; fi; }",
        5,
      );
      await sandbox.run("b 6 &", 1);
      await sandbox.run("sleep 0.3", 1);
      await sandbox.upload("/app", [textFile("a", "usable")]);
      expect(await outputOf(sandbox, "cat a")).toBe("usable");
    });
  });

  describe("files", () => {
    const tree: FileTree = [
      { kind: "file", path: "binary", mode: 0o755, content: Buffer.alloc(3_000_001, "\0\n\xff") },
      { kind: "directory", path: "d", mode: 0o755 },
      textFile(`d/é ${"n".repeat(150)}`, "text"),
      { kind: "symlink", path: "link", target: "/etc/passwd" },
    ];
    const comparable = (files: FileTree) =>
      files.map((entry) =>
        entry.kind === "file" ? { ...entry, content: entry.content.toString("base64") } : entry,
      );

    it("start as the task's environment, without its tests or solution", async () => {
      const secret = [textFile("secret", "")];
      const files = { environment: tree, tests: secret, solution: secret };
      const sandbox = await open({ workdir: "/usr/src/my app", files });
      expect(await outputOf(sandbox, "pwd; ls -d /tests /solution 2>/dev/null")).toBe(
        "/usr/src/my app\n",
      );
      expect(comparable(await sandbox.download(sandbox.workdir))).toEqual(comparable(tree));
    });

    it("are read back only where they changed", async () => {
      const environment = ["same", "edited", "gone", "dir/inner", "-dash\né"].map((path) =>
        textFile(path, "old"),
      );
      const sandbox = await open({ files: { environment } });
      const edits =
        "printf new >edited; touch -r same edited; rm gone; mv dir moved; printf x >>./-dash*";
      await sandbox.run(edits, SECONDS);
      const { touched, untouched } = await sandbox.readWorkdir();
      expect(untouched).toEqual(["same"]);
      expect(touched.map(({ path, content }) => [path, content?.toString()])).toEqual([
        ["-dash\né", "oldx"],
        ["edited", "new"],
        ["moved", undefined],
        ["moved/inner", "old"],
      ]);

      await sandbox.run("chmod 0 moved", SECONDS);
      const locked = await sandbox.readWorkdir();
      expect(locked.touched.map(({ path }) => path)).toContain("moved/inner");
    });

    it("go to any directory, and an empty tree makes one", async () => {
      const uploads = { "/tests": [textFile("a", "1")], "/logs/verifier": [] };
      const sandbox = await open({}, { uploads });
      await sandbox.upload("/tests", [textFile("deep/b", "2")]);
      await sandbox.run("cat /tests/a /tests/deep/b >/logs/verifier/out", SECONDS);
      expect(await sandbox.download("/logs/verifier")).toEqual([textFile("out", "12")]);
      expect(await outputOf(sandbox, "[ /tests/deep/b -nt /tests/a ] && echo newer")).toBe(
        "newer\n",
      );
    });

    it("are not read through a link, and a missing directory is empty", async () => {
      const sandbox = await open();
      await sandbox.run("ln -s /etc /tmp/link", SECONDS);
      expect(await sandbox.download("/tmp/link")).toEqual([]);
      expect(await sandbox.download("/missing")).toEqual([]);
    });

    it("still move after a command locks or blocks their directory", async () => {
      const sandbox = await open();
      await sandbox.run("mkdir d; echo x >d/a; mkfifo pipe; chmod 0 d/a d; touch /tests", SECONDS);
      expect((await sandbox.download("/app")).map(({ path }) => path)).toEqual(["d", "d/a"]);
      await sandbox.upload("/app/d", [textFile("b", "b")]);
      await sandbox.upload("/tests", [textFile("c", "c")]);
      expect(await outputOf(sandbox, "cat d/b /tests/c")).toBe("bc");
    });

    it("are refused when too large, and the sandbox goes on", async () => {
      const sandbox = await open();
      await sandbox.run("truncate -s 100G hole", SECONDS);
      await expect(sandbox.download("/app")).rejects.toThrow(TooLargeError);
      expect(await outputOf(sandbox, "ls")).toBe("hole\n");
    });
  });

  describe("isolation", () => {
    it("leaves only a loopback of the sandbox's own", async () => {
      const sandbox = await open();
      expect(await outputOf(sandbox, await listenerProbe())).toBe("refused\n");
      const serve = `import socket as s; l = s.create_server(("localhost", 0)); s.create_connection(l.getsockname())`;
      expect(await sandbox.run(`python3 -c '${serve}'`, SECONDS)).toMatchObject({ exitCode: 0 });
    });

    it("hides the host's variables and files, and other sandboxes", async () => {
      vi.stubEnv("PAWL_CANARY", "canary");
      onTestFinished(() => void vi.unstubAllEnvs());
      const [sandbox, other] = await Promise.all([open(), open()]);
      await other.run("touch /tmp/other ~/other /app/other", SECONDS);
      const paths = `${provider.home} ${process.cwd()}/package.json /tmp/other ~/other /app/other`;
      expect(await outputOf(sandbox, `ls -d ${paths} 2>/dev/null`)).toBe("");
      const environments = await outputOf(sandbox, "env; cat /proc/[0-9]*/environ");
      expect(environments).toContain("PYTHONDONTWRITEBYTECODE=1");
      expect(environments).not.toContain("canary");
    });

    it("grants no way to gain privileges", async () => {
      const status = await outputOf(await open(), "cat /proc/self/status");
      expect(status).toMatch(/NoNewPrivs:\s1/);
      expect(status).toMatch(kind === "docker" ? /CapEff:\s0+4fb\n/ : /CapEff:\s0+\n/);
    });
  });

  describe("the end", () => {
    it("comes during a command, and leaves nothing", async () => {
      const sandbox = await open();
      await sandbox.run("setsid sleep 100 &", SECONDS);
      const running = expect(sandbox.run("sleep 100", SECONDS)).rejects.toThrow("closed");
      expect(await tracesOf(provider)).toEqual({ kept: 1, running: 1 });
      await Promise.all([sandbox.close(), sandbox.close(), running]);
      expect(await tracesOf(provider)).toEqual({ kept: 0, running: 0 });
      await expect(sandbox.download("/app")).rejects.toThrow("closed");
    });

    it("comes with an abort, even while opening", async () => {
      const controller = new AbortController();
      const sandbox = await open({}, { signal: controller.signal });
      const outcomes = Promise.allSettled([
        sandbox.run("sleep 100", SECONDS),
        open({}, { signal: controller.signal }),
      ]);
      controller.abort(new Error("paused"));
      const rejected = { status: "rejected", reason: { message: "paused" } };
      expect(await outcomes).toMatchObject([rejected, rejected]);
      await expect.poll(() => tracesOf(provider), PATIENCE).toEqual({ kept: 0, running: 0 });
    });

    it("comes when the owner is killed, and reaping spares the living", async () => {
      const script = fileURLToPath(new URL("sandbox-owner.ts", import.meta.url));
      const owner = spawn(process.execPath, ["--import", "tsx", script, kind, provider.home], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      onTestFinished(() => void owner.kill("SIGKILL"));
      await once(owner.stdout, "data");
      const mine = await open();
      await provider.reap();
      expect(await tracesOf(provider)).toEqual({ kept: 2, running: 2 });

      owner.kill("SIGKILL");
      await once(owner, "exit");
      await expect.poll(() => tracesOf(provider), PATIENCE).toMatchObject({ running: 1 });
      await provider.reap();
      expect(await tracesOf(provider)).toEqual({ kept: 1, running: 1 });
      expect(await outputOf(mine, "echo alive")).toBe("alive\n");
    });
  });
}
