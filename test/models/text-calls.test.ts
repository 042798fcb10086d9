import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import type { ToolSpec } from "../../src/domain/messages.js";
import { splitFences } from "../../src/models/fences.js";
import { readTextCalls, writeTextCalls } from "../../src/models/text-calls.js";
import { assistant, BASH, bash, REQUEST, result, SUBMIT, scripted, user } from "./fixtures.js";

const READ: ToolSpec = {
  name: "read",
  description: "Reads files.",
  parameters: {
    type: "object",
    properties: {
      paths: { type: "array", items: { type: "string" } },
      mode: { enum: ["all", "head"], description: "how much" },
    },
    required: ["paths"],
  },
};
const TOOLS = [BASH, SUBMIT, READ];

const read = (content: string, truncated = false, tools = TOOLS) =>
  readTextCalls({ content, toolCalls: [], truncated }, tools);

describe("reading", () => {
  it.each([
    ["each shell tag", "```bash\na\n```\n```sh\nb\n```\n```Shell title\nc\n```", ["a", "b", "c"]],
    ["CRLF", "```bash\r\na\r\nb\r\n```\r\n", ["a\nb"]],
    ["an indented block", "1. Run:\n     ```bash\n     if a\n       b\n     ```", ["if a\n  b"]],
    ["a longer fence", "````bash\necho '\n```\n'\n````", ["echo '\n```\n'"]],
    ["tildes", "~~~bash\na\n~~~", ["a"]],
    ["a fence deep in a string", "```bash\necho '\n    ```\n'\n```", ["echo '\n    ```\n'"]],
    [
      "a heredoc that holds fences",
      "```bash\ncat <<'EOF' >a.md\n```sh\nrm x\n```\nEOF\n```\n```bash\nb\n```",
      ["cat <<'EOF' >a.md\n```sh\nrm x\n```\nEOF", "b"],
    ],
    ["two heredocs", "```sh\nc <<A <<-B\nA\n```\n\tB\n```", ["c <<A <<-B\nA\n```\n\tB"]],
    ["a shift", "```bash\necho $((1 << n))\n```", ["echo $((1 << n))"]],
    ["a here-string", "```bash\ncat <<<done\n```\ndone", ["cat <<<done"]],
    ["a block quoted in another", "````markdown\n```bash\na\n```\n````", []],
    ["inline code", "```bash ls``` lists files", []],
    ["an untagged or empty block", "```\na\n```\n```bash\n\n```", []],
    ["a block that never closes", "```bash\nrm -rf build", []],
  ])("handles %s", (_name, content, commands) => {
    expect(read(content).toolCalls.map(({ args }) => args.command)).toEqual(commands);
  });

  it("takes JSON for other tools, and leaves other languages in the content", () => {
    const python = "```python\nprint(1)\n```";
    const reply = read(
      `See:\n${python}\n\`\`\`read\n{"paths": []}\n\`\`\`\n\`\`\`read\n{a\n\`\`\`\n\`\`\`submit\n\`\`\``,
    );
    expect(reply.content).toBe(`See:\n${python}`);
    expect(reply.toolCalls).toEqual([
      { id: "", name: "read", args: { paths: [] } },
      { id: "", name: "read", args: {}, malformed: "{a" },
      { id: "", name: "submit", args: {} },
    ]);
  });

  it("runs no shell block when no bash tool is offered", () => {
    expect(read("```bash\nls\n```", false, [SUBMIT]).toolCalls).toEqual([]);
  });

  it("never runs part of a block, wherever the output limit cuts it", () => {
    const commands = ["ls", "cat <<EOF\n```\ntext\n```\nEOF\nrm -r build/old"];
    const whole = commands.map((command) => `\`\`\`bash\n${command}\n\`\`\``).join("\n");
    for (let length = 0; length < whole.length; length++) {
      const found = read(whole.slice(0, length), true).toolCalls.map(({ args }) => args.command);
      expect(found).toEqual(length < "```bash\nls\n```".length ? [] : ["ls"]);
    }
  });
});

describe("writing", () => {
  it("shows a call once when its block is still in the content", () => {
    expect(writeTextCalls("Look.\n```sh\nls\n```", [bash("hook_1_0", "ls")])).toBe(
      "Look.\n\n```bash\nls\n```",
    );
  });

  it("keeps a block that was cut off after the calls", () => {
    const original = "Look.\n\n```bash\nls\n```\n\n```bash\nrm";
    const { content, toolCalls } = read(original, true);
    expect(writeTextCalls(content, toolCalls)).toBe(original);
  });
});

describe("properties", () => {
  const pieces = ["```", "````", "~~~", "bash", "read", "\n", "\n", " ", "`", "{}", "ls", "'"];
  const noise = (...more: string[]) =>
    fc
      .array(fc.constantFrom(...pieces, ...more), { maxLength: 40, size: "max" })
      .map((parts) => parts.join(""));

  it("reads back the calls that it wrote", () => {
    const command = fc.oneof(
      noise(),
      noise().map((body) => `cat <<'END'\n${body}\nEND`),
    );
    const call = fc.oneof(
      command.filter((text) => text.trim() !== "").map((text) => bash("", text)),
      noise("\r", "<<A").map((path) => ({ id: "", name: "read", args: { paths: [path] } })),
      fc.constant({ id: "", name: "submit", args: {} }),
    );
    const prose = fc.constantFrom("", "Look.", "See:\n```python\nx = 1\n```");
    fc.assert(
      fc.property(prose, fc.array(call), (content, toolCalls) => {
        expect(read(writeTextCalls(content, toolCalls))).toEqual({
          content,
          toolCalls,
          truncated: false,
        });
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it("never throws, and loses no text", () => {
    const text = fc.oneof(noise("<<A", "A", "\r\n", "<<'"), fc.string({ unit: "binary" }));
    fc.assert(
      fc.property(text, fc.boolean(), (content, truncated) => {
        const sources = splitFences(content, truncated).map(({ source }) => source);
        expect(sources.join("\n")).toBe(content.replaceAll("\r\n", "\n"));
        expect(read(content, truncated).truncated).toBe(truncated);
      }),
      { seed: 2, numRuns: 500 },
    );
  });

  it("looks at each line a bounded number of times", () => {
    fc.assert(
      fc.property(noise("```bash\n", "<<A", "<<B\n", "A"), (unit) => {
        const content = `${unit}\n`.repeat(100);
        // Every look at a line starts by trimming it.
        const spies = [vi.spyOn(String.prototype, "trim"), vi.spyOn(String.prototype, "trimStart")];
        splitFences(content);
        const looks = spies.reduce((sum, spy) => sum + spy.mock.calls.length, 0);
        vi.restoreAllMocks();
        expect(looks).toBeGreaterThan(0);
        expect(looks).toBeLessThanOrEqual(4 * content.split("\n").length);
      }),
      { seed: 3, numRuns: 50 },
    );
  });

  it.each(["`", " ", "<<'", "<< ", "<<A ", "\n```bash\n<<A\n```"])(
    "gets through megabytes of %j",
    (unit) => {
      const content = `\`\`\`bash\nx${unit.repeat(2_000_000 / unit.length)}x\n`;
      expect(splitFences(content).at(0)?.source.startsWith("```bash")).toBe(true);
    },
  );
});

it("carries a conversation through a server that is offered no tools", async () => {
  const { server, model } = await scripted(
    () => ({
      content: "<think>\n```bash\nno\n```\n</think>Now:\n```bash\npwd\n```\n```submit\n```",
    }),
    { toolCalls: "text", extraBody: { tool_choice: "required" } },
  );
  const messages = [
    ...REQUEST.messages,
    assistant("First.", bash("a", "ls"), bash("hook_1_1", "id")),
    result("a", "file"),
    result("hook_1_1", ""),
    user("Last turn."),
  ];
  const { reply } = await model.complete({ messages, tools: TOOLS, seed: 1 });

  expect(reply).toMatchObject({
    content: "Now:",
    toolCalls: [{ name: "bash", args: { command: "pwd" } }, { name: "submit" }],
  });
  expect(new Set(reply.toolCalls.map(({ id }) => id).filter(Boolean)).size).toBe(2);
  const [sent] = server.requests;
  expect(Object.keys(sent?.body ?? {}).filter((key) => key.startsWith("tool"))).toEqual([]);
  expect(sent?.messages[0]?.content).toMatch(/^Be brief\.\n\nbash: Runs a command\./);
  expect(sent?.messages[0]?.content).toContain(
    '- read {"paths": [string], "mode"?: "all"|"head" (how much)}: Reads files.',
  );
  expect(sent?.messages.slice(1)).toEqual([
    { role: "user", content: "List the files." },
    { role: "assistant", content: "First.\n\n```bash\nls\n```\n\n```bash\nid\n```" },
    { role: "user", content: "Output of bash:\nfile\n\nOutput of bash:\n(empty)\n\nLast turn." },
  ]);
});
