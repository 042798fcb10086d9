import { afterAll, expect, it } from "vitest";
import { diffHarnesses } from "../../src/harness/diff.js";
import { readHarnessFolder } from "../../src/harness/folder.js";
import { loadHarness } from "../../src/harness/load.js";
import { createProject } from "../support/project.js";

const project = createProject();
afterAll(() => project.dispose());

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
  await expect(readHarnessFolder(project.write("other", { "README.md": "" }))).rejects.toThrow(
    "no harness here",
  );
  const folder = project.write("latin", { "AGENTS.md": Buffer.from("caf\xe9", "latin1") });
  await expect(readHarnessFolder(folder)).rejects.toThrow("AGENTS.md: this is not UTF-8");
});

it.each([
  [{ "skills/a/SKILL.md": "No front matter." }, "skills/a/SKILL.md: it must begin with"],
  [{ "skills/a/SKILL.md": "---\nname: b\ndescription: B.\n---\n" }, "differs from its folder's"],
  [{ "skills/a/SKILL.md": "---\nname: a\ndescription: [\n---\n" }, /skills\/a\/SKILL.md: .*line 3/],
  [{ "skills/a/notes.txt": "" }, "skills/a/ has no SKILL.md"],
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
