import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { answerTask, bash, CHECK_ANSWER, call, SOLVE } from "../support/project.js";
import { playScenarios } from "../support/scenarios.js";

const KEY = "key-that-only-the-worker-holds";

const LOOK_AROUND = `export const description = "Looks around.";
export async function run(_, ctx) {
  const names = ["process", "require", "fetch", "WebAssembly", "std", "os", "XMLHttpRequest"];
  const outer = ctx.bash.constructor("return globalThis")();
  return {
    globals: names.filter((name) => name in globalThis || name in (outer.then ? {} : outer)),
    imported: await import("node:fs").then(() => true, () => false),
    ctx: Object.keys(ctx).sort(),
    shell: (await ctx.bash("pwd")).output.trim(),
  };
}`;

export function testAuthority(project) {
  let played;
  let connections = 0;
  const listener = createServer((socket) => {
    connections += 1;
    socket.end();
  });
  afterAll(() => listener.close());

  beforeAll(async () => {
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const dial = `echo hello > /dev/tcp/127.0.0.1/${listener.address().port}`;
    project.write("private", { "diary.txt": "dear diary" });
    project.environment.PAWL_TEST_KEY = KEY;
    project.environment.PAWL_TEST_SHARED = "shared on purpose";
    const plain = (script) => ({ files: answerTask(""), script });
    const reading = (name) =>
      answerTask("", { "task.toml": `[environment.env]\nVALUE = "\${${name}}"\n` });
    played = await playScenarios(
      project,
      {
        network: {
          files: answerTask("", { "tests/test.sh": `(${dial})\n${CHECK_ANSWER}` }),
          script: [bash(dial)],
        },
        credentials: plain([bash("env; cat /proc/*/environ /proc/*/cmdline")]),
        files: plain([
          bash(`ls ${project.home}/pawl.db`),
          bash(`cat ${project.root}/private/diary.txt`),
          bash("cat /tests/test.sh"),
          bash("cat /solution/solve.sh"),
          bash(`mkdir -p ${project.root}/private; echo x > ${project.root}/private/planted`),
        ]),
        "own-home": plain([bash("ls -A ~ /tmp | grep -c mine; touch ~/mine /tmp/mine")]),
        "own-home-too": plain([
          bash("sleep 0.5; ls -A ~ /tmp | grep -c mine; touch ~/mine /tmp/mine"),
        ]),
        code: plain([call("look")]),
        "asks-for-key": { files: reading("PAWL_TEST_KEY"), script: [SOLVE] },
        "asks-for-shared": { files: reading("PAWL_TEST_SHARED"), script: [bash("echo $VALUE")] },
      },
      {
        harness: { "tools/look.js": LOOK_AROUND },
        executor: { apiKeyEnv: "PAWL_TEST_KEY" },
        sandbox: { allowEnv: ["PAWL_TEST_SHARED"] },
      },
    );
  });

  it("gives neither the agent nor the verifier a network", () => {
    expect(played.outputs("network")[0]).toContain("[exit code 1]");
    expect(connections).toBe(0);
  });

  it("keeps the key out of the sandbox, the store and Temporal's files", () => {
    expect(played.outputs("credentials")[0]).toContain("PATH=");
    expect(played.outputs("credentials")[0]).not.toContain(KEY);
    const files = readdirSync(project.home, { recursive: true, withFileTypes: true }).filter(
      (entry) => entry.isFile(),
    );
    expect(files.length).toBeGreaterThan(2);
    expect(
      files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes(KEY)),
    ).toEqual([]);
  });

  it("hides the store, the user's files, the tests and the solution", () => {
    for (const output of played.outputs("files").slice(0, 4))
      expect(output).toContain("No such file");
    expect(existsSync(join(project.root, "private", "planted"))).toBe(false);
  });

  it("gives each episode its own HOME and /tmp", () => {
    expect([played.outputs("own-home"), played.outputs("own-home-too")]).toEqual([
      ["0\n"],
      ["0\n"],
    ]);
  });

  it("gives a harness's code nothing but ctx", () => {
    expect(JSON.parse(played.outputs("code")[0])).toEqual({
      globals: [],
      imported: false,
      ctx: ["bash", "model", "state"],
      shell: "/app",
    });
  });

  it("passes a host variable to a task only if the user lists it", () => {
    expect(played.outputs("asks-for-shared")).toEqual(["shared on purpose\n"]);
    expect(played.status.rejected).toEqual([
      { id: "asks-for-key", reason: expect.stringContaining("sandbox.allowEnv") },
    ]);
  });
}
