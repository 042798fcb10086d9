import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import type { Sandbox } from "../../src/sandbox/sandbox.js";
import { makeTask, type TestProvider, testProvider } from "../support/sandboxes.js";
import { commandsOf, type ForeignCall, importCalls } from "./fixtures.js";

const PATH = "-new dir/it's $f.txt";
const AWKWARD = "'a' \"b\" $(c) `d` \\n \\& & * [e] %s ! é 日本\t\n\n";

let provider: TestProvider;
let sandbox: Sandbox;

beforeAll(async () => {
  provider = await testProvider("bubblewrap");
  sandbox = await provider.open(makeTask(), { variables: {}, network: false });
});
beforeEach(async () => {
  await sandbox.run(`cd ${sandbox.workdir} && rm -rf ./*`, 30);
});
afterAll(async () => {
  await sandbox.close();
  provider.dispose();
});

/** The result of the last call. */
async function replay(calls: ForeignCall[], agent?: string) {
  const commands = commandsOf(await importCalls(calls, agent));
  expect(commands).toHaveLength(calls.length);
  const results = [];
  for (const command of commands) results.push(await sandbox.run(command, 60));
  return results.at(-1);
}

const contents = async () => (await sandbox.run("cat ./*/*", 30)).output;
const claude = (name: string, args: object): ForeignCall => [name, { file_path: PATH, ...args }];
const write = (content: string) => claude("Write", { content });
const change = (old_string: string, new_string: string) => ({ old_string, new_string });
const editor = (command: string, args: object): ForeignCall => [
  "str_replace_editor",
  { command, path: PATH, ...args },
];

it.each<[string, string, ForeignCall, string]>([
  ["Write", "old", write(AWKWARD), AWKWARD],
  ["create", "old", editor("create", { file_text: "no newline" }), "no newline"],
  ["Edit from awkward text", `<${AWKWARD}>\n\n`, claude("Edit", change(AWKWARD, "x")), "<x>\n\n"],
  ["Edit to awkward text", " <x>", claude("Edit", change("x", AWKWARD)), ` <${AWKWARD}>`],
  [
    "Edit everywhere",
    "a*a*",
    claude("Edit", { ...change("*", "**"), replace_all: true }),
    "a**a**",
  ],
  ["Edit of CRLF", "a\r\nb\r\n", claude("Edit", change("a\nb", "c\nd")), "c\r\nd\r\n"],
  ["MultiEdit", "a", claude("MultiEdit", { edits: [change("a", "bc"), change("c", "d")] }), "bd"],
  ["str_replace by nothing", "abc", editor("str_replace", { old_str: "b" }), "ac"],
  ["str_replace trimmed", "abc", editor("str_replace", { old_str: " b\n", new_str: " x" }), "axc"],
  ["insert at the top", "a\n", editor("insert", { insert_line: 0, new_str: "x" }), "x\na\n"],
  [
    "insert",
    "a\n\nb",
    editor("insert", { insert_line: 2, new_str: AWKWARD }),
    `a\n\n${AWKWARD}\nb`,
  ],
])("redoes %s", async (_, before, call, after) => {
  expect(await replay([write(before), call])).toMatchObject({ exitCode: 0, output: "" });
  expect(await contents()).toBe(after);
});

it.each<[string, ForeignCall]>([
  ["is not there", claude("Edit", change("z", "y"))],
  ["is there twice", editor("str_replace", { old_str: "a", new_str: "y" })],
  ["is not there", claude("MultiEdit", { edits: [change("b", "c"), change("z", "y")] })],
  ["the file exists", claude("Edit", change("", "y"))],
  ["no such file", claude("Edit", { ...change("a", "y"), file_path: "absent" })],
  ["no line 2", editor("insert", { insert_line: 2, new_str: "y" })],
])("fails with '%s', and leaves the file (%#)", async (cause, call) => {
  const result = await replay([write("aba\n"), call]);
  expect(result).toMatchObject({ exitCode: 1, output: expect.stringContaining(cause) });
  expect(await contents()).toBe("aba\n");
});

it("creates a file from an Edit with nothing to replace", async () => {
  await replay([claude("Edit", change("", "new\n"))]);
  expect(await contents()).toBe("new\n");
});

it("edits a file larger than a program's argument may be", async () => {
  const text = `${"é and more\n".repeat(30_000)}end\n`;
  const last = claude("Read", { offset: 30_001 });
  const result = await replay([write(text), claude("Edit", change("end", "fin")), last]);
  expect(result?.output.trim()).toBe("30001\tfin");
});

it("shows a range of lines, or a folder", async () => {
  const viewed = await replay([write("a\nb\nc\n"), editor("view", { view_range: [2, 2] })]);
  expect(viewed?.output.trim()).toBe("2\tb");
  expect((await replay([editor("view", { path: "." })]))?.output).toBe("-new dir\n");
});

it("keeps the directory between calls only for agents that do", async () => {
  const calls: ForeignCall[] = [
    ["bash", { command: "cd /tmp # away" }],
    ["bash", { command: "pwd" }],
  ];
  expect((await replay(calls, "mini-swe-agent"))?.output).toBe(`${sandbox.workdir}\n`);
  const codex = await replay([["exec_command", { cmd: "pwd", workdir: "/usr" }]]);
  expect(codex?.output).toBe("/usr\n");
  expect((await replay([["shell", { command: ["echo", "$a  b"] }]]))?.output).toBe("$a  b\n");
  expect((await replay(calls))?.output).toBe("/tmp\n");
});
