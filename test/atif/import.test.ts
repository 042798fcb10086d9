import { truncate } from "node:fs/promises";
import { tmpdir } from "node:os";
import { describe, expect, it } from "vitest";
import { readAtif } from "../../src/atif/import.js";
import { InputError } from "../../src/domain/errors.js";
import {
  commandsOf,
  type ForeignCall,
  importCalls,
  importJson,
  only,
  trajectory,
  withFile,
} from "./fixtures.js";

const minimal = trajectory([{ source: "user", message: "Do it." }]);

describe("the file", () => {
  it.each([0, 1, 2, 3, 4, 5, 6, 7, 8])("may be version 1.%i", async (minor) => {
    const imported = await importJson({ ...minimal, schema_version: `ATIF-v1.${minor}`, new: 1 });
    expect(imported.instruction).toBe("Do it.");
  });

  it("may have a byte-order mark and CRLF", async () => {
    const text = `\uFEFF${JSON.stringify(minimal, null, 2).replaceAll("\n", "\r\n")}`;
    expect(await withFile(text, readAtif)).toEqual(await importJson(minimal));
  });

  it("has its parts flattened, and its copied context and nulls ignored", async () => {
    const image = { type: "image", source: { media_type: "image/png", path: "a.png" } };
    const imported = await importJson(
      trajectory([
        { message: "Earlier.", is_copied_context: true },
        { source: "user", message: [{ type: "text", text: "See:" }, image] },
        { message: "Seen.", model_name: "m", tool_calls: null, metrics: null, extra: { seed: "" } },
        { source: "user", message: "Thanks." },
      ]),
    );
    expect(imported).toMatchObject({
      model: "m",
      instruction: "See:\n[image: a.png]",
      journal: [{ kind: "model", reply: { content: "Seen." } }],
    });
  });

  const json = JSON.stringify;
  const badCall = { tool_calls: [{ tool_call_id: "c", function_name: "f", arguments: "{}" }] };
  it.each([
    ["", /this is not JSON/],
    [json(minimal).slice(0, -5), /this is not JSON/],
    [Uint8Array.of(0xff, 0xfe, 0x7b), /this is not UTF-8/],
    ["[]", /expected object/],
    ['{"schema_version":"ATIF-v2.0"}\r\n{"step_id":1}\r\n', /this is NDJSON, as in ATIF v2/],
    [json({ ...minimal, schema_version: "ATIF-v1.9" }), /schema_version: this is "ATIF-v1.9"/],
    [json({ ...minimal, agent: {} }), /agent\.name: /],
    [json(trajectory([])), /steps: /],
    [json(trajectory([{}, { step_id: 3 }])), /step 2: step_id: this is 3, so steps are missing/],
    [
      json(
        trajectory([
          { observation: { results: [{ subagent_trajectory_ref: [{ trajectory_id: "x" }] }] } },
        ]),
      ),
      /step 1: subagent_trajectory_ref: "x" has no/,
    ],
    [json(trajectory([{}, badCall])), /step 2: tool_calls\.0\.arguments: /],
    [json(trajectory([{ message: 3 }])), /step 1: message: expected a string or a list/],
    [json(trajectory([{ extra: { pawl_entries: [{}] } }])), /step 1: extra\.pawl_entries\.0/],
  ])("is refused with the place and the cause (%#)", async (content, cause) => {
    const error = await withFile(content, readAtif).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(/t\.json: /);
    expect(error.message).toMatch(cause);
  });

  it("is refused if missing, a folder or too large", async () => {
    await expect(readAtif("/no/such.json")).rejects.toThrow("/no/such.json: no such file");
    await expect(readAtif(tmpdir())).rejects.toThrow("directory");
    const huge = withFile("", (path) => truncate(path, 2 ** 28 + 1).then(() => readAtif(path)));
    await expect(huge).rejects.toThrow("over the limit of 256 MB");
  });
});

describe("shell calls", () => {
  it.each<[...ForeignCall, number]>([
    ["bash", { command: "make" }, "<returncode>2</returncode>", 2],
    ["bash", { command: "make" }, '{\n  "returncode": 3,\n  "output": ""\n}', 3],
    ["bash_command", { keystrokes: "make\n" }, "Exit code 9", 0],
    ["execute_bash", { command: "make" }, "no\n[Command finished with exit code 4]", 4],
    ["Bash", { command: "make" }, "Exit code 5\nno\n\n[error] tool reported failure", 5],
    ["exec_command", { cmd: "make" }, "Wall time: 1 seconds\nProcess exited with code 6\n", 6],
    ["shell", { command: ["bash", "-lc", "make"] }, "done", 0],
  ])("%s becomes bash (%#)", async (name, args, output, exitCode) => {
    const { journal } = await importCalls([[name, args, output]]);
    expect(journal).toMatchObject([
      { kind: "model" },
      { kind: "command", exitCode, timeoutSeconds: 120, changedDisk: true, changedShell: true },
      { kind: "tool", name: "bash", args: { command: "make" }, output, blocked: false },
    ]);
  });

  it.each([
    [["ec", "ho a", "Enter"], ["echo a"]],
    [
      ["a\nb", "c\n"],
      ["a", "bc"],
    ],
    [["rm -r x", "C-c", "ls\n"], ["ls"]],
    [
      ["", "\n", "git log\n", "q", "ls\n", "never entered"],
      ["git log", "ls"],
    ],
    [["cat <<'E' >f\n", "x\n", "E\n"], ["cat <<'E' >f\nx\nE"]],
    [["a \\\n", "b\n"], ["a \\\nb"]],
    [["echo $((1 << n))\n"], ["echo $((1 << n))"]],
  ])("keystrokes %j run %j", async (typed, commands) => {
    const imported = await importCalls(typed.map((keystrokes) => ["bash_command", { keystrokes }]));
    expect(commandsOf(imported)).toEqual(commands);
    expect(only("tool", imported.journal)).toHaveLength(typed.length);
    expect(imported.unreplayable).toEqual([]);
  });

  it("takes results by id, else in order, else as the last call's", async () => {
    const tool_calls = ["a", "b"].map((id) => ({
      tool_call_id: id,
      function_name: "bash",
      arguments: { command: id },
    }));
    const { journal } = await importJson(
      trajectory(
        [
          [{ source_call_id: "b", content: "B", extra: { exit_code: 7 } }, { content: "A" }],
          [{ content: "A" }, { content: "B" }],
          [{ content: "both" }],
        ].map((results) => ({
          tool_calls,
          observation: { results },
          extra: { tool_call_details: { a: { metadata: { exit_code: 1 } } } },
        })),
      ),
    );
    const results = only("command", journal).map((entry) => `${entry.output}:${entry.exitCode}`);
    expect(results).toEqual(["A:1", "B:7", "A:1", "B:0", ":1", "both:0"]);
  });
});

describe("calls with no command", () => {
  it.each<ForeignCall>([
    ["finish", {}],
    ["Grep", { pattern: "x" }],
    ["write_stdin", { chars: "" }],
    ["execute_bash", { command: "C-c", is_input: "true" }],
    ["Write", { file_path: "f", content: "" }, "<tool_use_error>Read it first.</tool_use_error>"],
    ["str_replace_editor", { command: "create", path: "f", file_text: "" }, "ERROR:\nIt exists."],
  ])("%s changed nothing", async (...call) => {
    expect(await importCalls([call])).toMatchObject({
      journal: [{ kind: "model" }, { kind: "tool" }],
      unreplayable: [],
    });
  });

  it.each<ForeignCall>([
    ["execute_ipython_cell", { code: "1" }],
    ["constructor", {}],
    ["bash", { command: 3 }],
    ["bash_command", { keystrokes: "C-d" }],
    ["bash_command", { keystrokes: "\u001b:wq\n" }],
    ["bash_command", { keystrokes: "cat <<EOF\n" }],
    ["execute_bash", { command: "y", is_input: "true" }],
    ["shell", { command: ["apply_patch", "*** Begin Patch"] }],
    ["str_replace_editor", { command: "undo_edit", path: "f" }],
    ["Write", { file_path: "f", content: "\0" }],
  ])("%s is unreplayable (%#)", async (...call) => {
    const imported = await importCalls([call, call]);
    expect(imported.unreplayable).toEqual([call[0]]);
    expect(commandsOf(imported)).toEqual([]);
    expect(only("tool", imported.journal)).toHaveLength(2);
  });
});
