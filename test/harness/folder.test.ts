import { afterAll, expect, it } from "vitest";
import { diffHarnesses } from "../../src/harness/diff.js";
import { loadHarness } from "../../src/harness/load.js";
import { createProject } from "../support/project.js";
import { read, skill } from "./reading.js";

const project = createProject();
afterAll(() => project.dispose());

async function readHarnessFolder(folder) {
  const { files, strays } = await read(folder);
  return { files, ignored: strays.map(({ path }) => path) };
}

const SKILL = "---\nname: café\ndescription: Makes coffee.\n---\nBoil.\n";
const CLEAN = {
  "AGENTS.md": "One.\nTwo.\n",
  "skills/café/SKILL.md": SKILL,
  "skills/café/brew.sh": "echo\n",
};

it("reads a harness saved on Windows as it reads a clean one", async () => {
  const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const folder = project.write("windows", {
    "Agents.MD": windows(CLEAN["AGENTS.md"]),
    "Skills/café/skill.md": windows(SKILL),
    "Skills/café/brew.sh": windows("echo\n"),
  });
  expect((await readHarnessFolder(folder)).files).toEqual(CLEAN);
});

it("takes only a harness's parts from a repository, and names near misses", async () => {
  const folder = project.write("repository", {
    ...CLEAN,
    ".env": "KEY=1",
    "src/main.js": "",
    "hooks.ts": "",
    "tools/build.py": "",
  });
  expect(await readHarnessFolder(folder)).toEqual({
    files: CLEAN,
    ignored: ["hooks.ts", "tools/build.py"],
  });
});

it("refuses a folder with no harness, and text that is not UTF-8", async () => {
  const harness = project.write("other", { "README.md": "" });
  await expect(project.pawl.eval({ tasks: "none", harness })).rejects.toThrow("no harness here");
  const folder = project.write("latin", { "AGENTS.md": Buffer.from("caf\xe9", "latin1") });
  await expect(readHarnessFolder(folder)).rejects.toThrow("AGENTS.md: this is not UTF-8");
});

it.each(["pawl", "claude-code", "codex"])(
  "names UTF-16 as the cause, in the %s layout",
  async (layout) => {
    const folder = project.write("wide", { "AGENTS.md": Buffer.from("Be brief.\n", "utf16le") });
    await expect(read(folder, "builtin", layout)).rejects.toThrow(/AGENTS\.md: .*UTF-16/);
  },
);

it("takes skills as people write them", async () => {
  const image = Buffer.from([0x89, 0x50, 0, 0xff]);
  const folder = project.write("loose", {
    "skills/bare/SKILL.md": "# Bare title\n\nNo front matter.",
    "skills/bare/logo.png": image,
    "skills/colon/SKILL.md": skill(
      "name: other\ndescription: Use when: asked\nargument-hint: [a] [b]",
    ),
    "skills/long/SKILL.md": skill(`description: ${"x".repeat(1100)}`),
    "skills/manual/SKILL.md": skill("description: By hand.\ndisable-model-invocation: true"),
    "skills/shared/notes.txt": "For all.",
  });
  const { skills, furnishings } = await loadHarness((await read(folder)).files);
  expect(skills.map(({ name, description }) => [name, description])).toEqual([
    ["bare", "Bare title"],
    ["colon", "Use when: asked"],
    ["long", "x".repeat(1100)],
  ]);
  expect(furnishings().uploads["/skills"]).toMatchObject([
    { path: "bare/logo.png", content: image },
    { path: "shared/notes.txt" },
  ]);
});

it.each([
  [{ "tools/bash.js": "" }, "built-in tool"],
  [{ "tools/a.js": "export const description = 'A.';" }, "export a function run"],
  [{ "tools/a.js": "export function run() {}" }, "tools/a.js: description"],
  [{ "hooks.js": "\nexport function turnEnd( {" }, /does not load: SyntaxError.*hooks.js:2/],
  [{ "hooks.js": "import fs from 'node:fs';" }, "no imports"],
  [{ "hooks.js": "module.exports = {};" }, "ES module"],
  [{ "hooks.js": "for (;;) {}" }, "hooks.js does not load: it ran"],
])("refuses %j", async (files, message) => {
  await expect(loadHarness(files)).rejects.toThrow(message);
});

it("shows added, changed and deleted files in a diff", () => {
  const diff = diffHarnesses(
    { "AGENTS.md": "a\n", "hooks.js": "h\n" },
    { "AGENTS.md": "b\n", "notes.md": "n\n" },
  );
  expect(diff.split("\n").filter((line) => /^[-+]/.test(line))).toEqual([
    ...["--- a/AGENTS.md", "+++ b/AGENTS.md", "-a", "+b"],
    ...["--- a/hooks.js", "+++ /dev/null", "-h"],
    ...["--- /dev/null", "+++ b/notes.md", "+n"],
  ]);
});

it("takes an A-Evolve workspace as a harness, and names what it cannot use", async () => {
  const workspace = {
    "manifest.yaml": "name: seed\n",
    "prompts/system.md": "Be exact.\n",
    "prompts/fragments/style.md": "Be brief.\n",
    "memory/episodic.jsonl": '{"content": "Check twice."}\n\n{"task": 1}\n',
    "skills/café/SKILL.md": SKILL,
    "skills/_drafts/idea.md": "Later.",
    "tools/registry.yaml": "tools: []\n",
    "harness.py": "",
  };
  expect(await readHarnessFolder(project.write("workspace", workspace))).toEqual({
    files: {
      "AGENTS.md": "Be exact.\n\nBe brief.\n",
      "notes.md": '- Check twice.\n- {"task":1}\n',
      "skills/café/SKILL.md": SKILL,
    },
    ignored: ["harness.py", "skills/_drafts/idea.md", "tools/registry.yaml"],
  });
  const broken = project.write("workspace", { "memory/more.jsonl": "{}\n{" });
  await expect(readHarnessFolder(broken)).rejects.toThrow(
    "memory/more.jsonl:2: this line is not JSON",
  );
});
