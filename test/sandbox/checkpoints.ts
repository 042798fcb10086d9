import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { textFile } from "../../src/domain/files.js";
import { hashBytes } from "../../src/domain/hash.js";
import { Checkpoints, type Pieces } from "../../src/sandbox/checkpoints.js";
import type { OpenOptions, Sandbox, SandboxKind } from "../../src/sandbox/sandbox.js";
import { StateLostError } from "../../src/sandbox/sandbox.js";
import { type TestProvider, testProvider } from "../support/sandboxes.js";
import { openIn, outputOf, SECONDS } from "./suite.js";

export function piecesInMemory(): Pieces & { stored: Map<string, Buffer> } {
  const stored = new Map<string, Buffer>();
  return {
    stored,
    async put(content) {
      stored.set(hashBytes(content), content);
      return hashBytes(content);
    },
    get: async (hash) => stored.get(hash),
  };
}

const FILES = `cd /; find /app /tmp ~ /var/tmp /dev/shm -mindepth 1 \\( -type d -printf '%p %m %T@\\n' \\
  -o -printf '%p %y %m %n %s %T@ %l\\n' -type f -exec md5sum {} + \\) | grep -av '^/tmp/home ' | sort`;

export function describeCheckpoints(kind: SandboxKind): void {
  let provider: TestProvider;
  beforeAll(async () => {
    provider = await testProvider(kind);
  });
  afterAll(() => provider?.dispose());
  const environment = ["kept", "edited", "deleted", "becomes-folder"].map((at) => textFile(at, at));

  async function open(pieces: Pieces, options: Partial<OpenOptions> = {}, limit?: number) {
    const sandbox = await openIn(provider, { files: { environment } }, options);
    return { sandbox, checkpoints: await Checkpoints.begin(sandbox, pieces, { limit }) };
  }

  async function restored(pieces: Pieces, id: string, options?: Partial<OpenOptions>) {
    const opened = await open(pieces, options);
    await opened.checkpoints.restore(id);
    return opened;
  }

  async function succeed(sandbox: Sandbox, command: string): Promise<void> {
    expect(await sandbox.run(command, SECONDS)).toMatchObject({ exitCode: 0, output: "" });
  }

  describe("checkpoints", () => {
    const users = kind === "docker" ? ["nobody"] : ["agent"];
    it.each(users)("bring back files with their modes, times and links (user %s)", async (user) => {
      const pieces = piecesInMemory();
      let { sandbox, checkpoints } = await open(pieces, { user });
      const steps = [
        "echo $RANDOM >>edited; rm deleted becomes-folder; mkdir -p becomes-folder/a; ln edited twin",
        "echo x >$(mktemp -d)/f; date +%N | tee ~/.note /var/tmp/v >/dev/shm/s; mkfifo pipe; ln -s /etc link",
        "head -c 3000000 /dev/urandom >big; touch -- $'odd \\n\\xff\\\\n*' é -x; chmod 4751 big",
        "mkdir -p ro/in; echo 1 >ro/in/f; echo 1 >ro/old; chmod -R a-w ro; mkdir __pycache__; : >__pycache__/c",
        "sed -i 1d twin; rm link; mkdir link; : >link/passwd; mv becomes-folder moved; touch -d 2001-02-03 kept",
        "chmod u+w ro ro/in/f; rm -f ro/old; echo 2 | tee ro/new >ro/in/f; chmod a-w ro ro/in/f",
      ];
      for (const [index, step] of steps.entries()) {
        await succeed(sandbox, step);
        const id = await checkpoints.take({ quick: true });
        if (index % 3 !== 2) continue;
        const files = await outputOf(sandbox, `(${FILES})`);
        ({ sandbox, checkpoints } = await restored(pieces, id, { user }));
        expect(await outputOf(sandbox, `(${FILES})`)).toBe(files);
      }
    });

    it("store nothing for a step that changes nothing, and never the task's variables", async () => {
      const pieces = piecesInMemory();
      const { sandbox, checkpoints } = await open(pieces, { variables: { KEY: "sk-secret" } });
      await succeed(sandbox, "export A=1");
      const id = await checkpoints.take();
      await sandbox.run("cat kept; ls -la", SECONDS);
      expect(await checkpoints.take()).toBe(id);
      expect([...pieces.stored.keys()]).toEqual([id]);
      expect(pieces.stored.get(id)?.toString()).not.toContain("sk-secret");
    });

    it("bring back the shell", async () => {
      const pieces = piecesInMemory();
      const options = { variables: { GIVEN: "a", DROPPED: "b" } };
      const { sandbox, checkpoints } = await open(pieces, options);
      await succeed(
        sandbox,
        `shopt -s extglob; pushd /usr >/dev/null; cd $(mktemp -d); export A=$'é\\n"\\'declare -x B\\n'
        unset DROPPED; declare -A map=([k)]=v); list=(1 "2 3"); declare -ri n=4; declare -n ref=list
        f() { case $1 in @(a|b)) echo "$A";; esac; }; export -f f; alias l='ls -l'; trap 'echo bye' USR1
        umask 027; ulimit -Sn 99; set -- "x y" z; set -uo pipefail`,
      );
      const show = `pwd; dirs; echo $OLDPWD $GIVEN \${DROPPED-gone} $- "$1"; bash -O extglob -c 'f a'
        declare -p map list n ref; alias; trap; umask; ulimit -n; shopt -p; set +o`;
      const copy = await restored(pieces, await checkpoints.take(), options);
      expect(await outputOf(copy.sandbox, show)).toBe(await outputOf(sandbox, show));
    });

    it("are taken while a command runs and prints", async () => {
      const pieces = piecesInMemory();
      const { sandbox, checkpoints } = await open(pieces);
      let heard = "";
      const command =
        "echo early >a; for ((n = 1; n <= 100; n++)); do /bin/echo $n; done; sleep 600";
      const running = sandbox.run(`bash -c '${command}'`, SECONDS, undefined, (data) => {
        heard += data;
      });
      running.catch(() => {});
      await vi.waitUntil(() => heard !== "", { timeout: 30_000, interval: 1 });
      let id = await checkpoints.take();
      while (!heard.includes("80\n")) id = await checkpoints.take({ quick: true });
      const numbers = Array.from({ length: 80 }, (_, index) => `${index + 1}\n`).join("");
      expect(heard.slice(0, numbers.length)).toBe(numbers);
      expect(await outputOf((await restored(pieces, id)).sandbox, "cat a")).toBe("early\n");
    });

    it("leave out what is too large, and say so unless it is gone again", async () => {
      const pieces = piecesInMemory();
      const { sandbox, checkpoints } = await open(pieces, {}, 2 ** 20);
      await succeed(sandbox, "mkdir out; head -c 2000000 /dev/zero >out/big; echo small >small");
      const partial = await checkpoints.take();
      await succeed(sandbox, "rm -r out");
      const whole = await checkpoints.take();
      await expect(restored(pieces, partial)).rejects.toThrow(/\/app\/out\/big .* too large/);
      expect(await outputOf((await restored(pieces, whole)).sandbox, "cat small")).toBe("small\n");
      await expect(restored(piecesInMemory(), whole)).rejects.toThrow(StateLostError);
    });

    it("hold what was installed or deleted elsewhere", async () => {
      const pieces = piecesInMemory();
      const first = await open(pieces);
      await succeed(
        first.sandbox,
        "mkdir -p /opt/x; echo $RANDOM | tee /opt/x/{a,b} >>/etc/group; rm /etc/passwd",
      );
      const second = await restored(pieces, await first.checkpoints.take());
      await succeed(second.sandbox, "rm /opt/x/b");
      const third = await restored(pieces, await second.checkpoints.take());
      await succeed(first.sandbox, "rm /opt/x/b");
      const show = "cat /opt/x/* /etc/group /etc/passwd";
      expect(await outputOf(third.sandbox, show)).toBe(await outputOf(first.sandbox, show));
    });
  });
}
