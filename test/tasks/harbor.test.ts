import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/domain/errors.js";
import { textFile } from "../../src/domain/files.js";
import { MAX_TASKS, type Task, taskSettingsSchema } from "../../src/domain/task.js";
import { MAX_TEXT_BYTES, MAX_TREE_BYTES } from "../../src/domain/task-limits.js";
import { loadTasks } from "../../src/tasks/load.js";
import { splitByDate } from "../../src/tasks/split-by-date.js";
import { listTree, readListed } from "../../src/tasks/tree.js";
import { type Files, folderOf, textIn } from "./folders.js";

const MINIMAL = {
  "instruction.md": "Greet the café.\nBriefly.\n",
  "tests/test.sh": "#!/bin/bash\ntrue\n",
};

function under(id: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`${id}/${path}`, text]));
}

async function loadOne(files: Files): Promise<Task> {
  const { tasks, rejected } = await loadTasks(folderOf(under("a", files)));
  expect(rejected).toEqual([]);
  return tasks[0] as Task;
}

async function expectInputError(path: string, message: RegExp): Promise<void> {
  const loading = loadTasks(path);
  await expect(loading).rejects.toThrow(InputError);
  await expect(loading).rejects.toThrow(message);
}

describe("settings", () => {
  test("an instruction and a test script are enough", async () => {
    expect(await loadOne(MINIMAL)).toStrictEqual({
      id: "a",
      family: "a",
      instruction: "Greet the café.\nBriefly.",
      environment: { kind: "files" },
      variables: {},
      agent: {},
      verifier: { timeoutSeconds: 600, variables: {} },
      solution: { variables: {} },
      files: {
        environment: [],
        tests: [textFile("test.sh", MINIMAL["tests/test.sh"], 0o755)],
        solution: [],
      },
    });
  });

  test("task.toml is read, and its unknown keys are ignored", async () => {
    const toml = `
      schema_version = "1.4"
      future = { anything = 1 }
      metadata = { repo = "org/repo", tags = ["x"] }
      agent = { timeout_sec = 90.5, user = 1000 }
      solution.env.MODE = "fast"
      [Verifier]
      Timeout_Sec = 30
      user = "root"
      env = { Key = "\${KEY:-none}" }
      [environment]
      build_timeout_sec = 120
      cpus = 0.5
      memory = "1.5G"
      gpus = 0
      mcp_servers = []
      workdir = "/srv"
      env = { PORT = 80 }`;
    const task = await loadOne({
      ...MINIMAL,
      "task.toml": toml,
      "environment/Dockerfile": "FROM x\n",
    });
    expect(taskSettingsSchema.parse(task)).toEqual({
      id: "a",
      family: "org/repo",
      repository: "org/repo",
      instruction: expect.any(String),
      environment: { kind: "dockerfile", buildTimeoutSeconds: 120 },
      workdir: "/srv",
      cpus: 0.5,
      memoryMb: 1536,
      variables: { PORT: "80" },
      agent: { timeoutSeconds: 90.5, user: "1000" },
      verifier: { timeoutSeconds: 30, user: "root", variables: { Key: `\${KEY:-none}` } },
      solution: { variables: { MODE: "fast" } },
    });
  });

  test("an image wins over a Dockerfile, whose context is then left out", async () => {
    const toml = 'environment.docker_image = "python:3"';
    const task = await loadOne({
      ...MINIMAL,
      "task.toml": toml,
      "environment/Dockerfile": "FROM x",
    });
    expect(task.environment).toEqual({ kind: "image", image: "python:3" });
    expect(task.files.environment).toEqual([]);
  });

  test("an image with no Dockerfile keeps its files, and canary lines are hidden", async () => {
    const task = await loadOne({
      ...MINIMAL,
      "instruction.md": "<!-- Canary 1 -->\r\n# canary 2\r\n\r\nFeed the canary.",
      "task.toml": 'environment.docker_image = "python:3"\nmetadata.language = ["go", "c"]',
      "environment/given": "x",
    });
    expect(task.instruction).toBe("Feed the canary.");
    expect(task.files.environment).toEqual([textFile("given", "x")]);
  });

  test("skills are found where a SkillsBench Dockerfile copies them", async () => {
    const dockerfile = "FROM x\r\nCOPY skills /root/.claude/skills\r\nCOPY skills /b\r\n";
    const task = await loadOne({ ...MINIMAL, "environment/Dockerfile": dockerfile });
    expect(task.skillsDirectory).toBe("/root/.claude/skills");
  });

  test.each([
    ['environment.mcp_servers = [{ name = "m", transport = "stdio" }]', /0\.command: missing/],
    ["[agent]\ntimeout_sec = = 3", /a\/task\.toml, line 2, column \d+: /],
    ['verifier.timeout_sec = "soon"', /a\/task\.toml: verifier\.timeout_sec: .*expected number/],
    ['environment.memory = "lots"', /environment\.memory: expected a size/],
    ['environment.workdir = "app"', /environment\.workdir: expected an absolute path/],
    ["[agent]\nuser = 1\nUser = 2", /agent\.user: given twice/],
  ])("a malformed task.toml is named with the place and cause: %j", async (toml, message) => {
    await expectInputError(folderOf(under("a", { ...MINIMAL, "task.toml": toml })), message);
  });
});

describe("rejections", () => {
  const withToml = (toml: string): Files => ({ ...MINIMAL, "task.toml": toml });

  test.each<[string, Files]>([
    ["tests/test.sh", { "instruction.md": "Do it." }],
    ["instruction.md", { ...MINIMAL, "instruction.md": " \n" }],
    ["limit of 1 MB", { ...MINIMAL, "instruction.md": "x".repeat(MAX_TEXT_BYTES + 1) }],
    ["tests is not a folder", { "instruction.md": "Do it.", tests: "" }],
    ["docker-compose", { ...MINIMAL, "environment/docker-compose.yaml": "" }],
    ["several steps", { "task.toml": '[[steps]]\nname = "one"' }],
    ["GPUs", withToml("environment.gpus = 1")],
    ["TPU", withToml('environment.tpu = { type = "v4" }')],
    ["other than Linux", withToml('environment.os = "windows"')],
    [".harborignore", { ...MINIMAL, "tests/.harborignore": "" }],
    ['reached over sse, not stdio ("m")', withToml('[[environment.mcp_servers]]\nname = "m"')],
    ["healthcheck", withToml('environment.healthcheck.command = "true"')],
    ["separate verifier", withToml('verifier.environment_mode = "separate"')],
    ["separate verifier", withToml("[verifier.environment]")],
  ])("one task is rejected for %s, and the others load", async (cause, files) => {
    const { tasks, rejected } = await loadTasks(
      folderOf({ ...under("bad", files), ...under("good", MINIMAL) }),
    );
    expect(tasks.map(({ id }) => id)).toEqual(["good"]);
    expect(rejected).toEqual([{ id: "bad", reason: expect.stringContaining(cause) }]);
  });

  test("a folder over the size limit is rejected", async () => {
    const root = folderOf({ ...MINIMAL, "environment/big": "" });
    truncateSync(join(root, "environment/big"), MAX_TREE_BYTES + 1);
    expect((await loadTasks(root)).rejected[0]?.reason).toMatch(
      /environment holds more than.*256 MB/,
    );
  });

  test("a named pipe is rejected without being opened", async () => {
    const root = folderOf(MINIMAL);
    execFileSync("mkfifo", [join(root, "tests/pipe")]);
    expect((await loadTasks(root)).rejected[0]?.reason).toMatch(/pipe is not a file/);
  });
});

describe("suites", () => {
  test("tasks come in code-point order, and hidden folders and loose files are skipped", async () => {
    const ids = ["B", "a10", "a2", "é", "ｚ", "😀"];
    const files = Object.assign(
      { "README.md": "", ".git/HEAD": "" },
      ...ids.map((id) => under(id.normalize("NFD"), MINIMAL)),
    );
    const { tasks, rejected } = await loadTasks(folderOf(files));
    expect(tasks.map(({ id }) => id)).toEqual(ids);
    expect(rejected).toEqual([]);
  });

  test("one task's folder is a suite of one", async () => {
    const { tasks } = await loadTasks(`${folderOf(under("only", MINIMAL))}/only/`);
    expect(tasks.map(({ id }) => id)).toEqual(["only"]);
  });

  test("a missing path, an empty suite and duplicate ids are refused", async () => {
    await expectInputError(join(folderOf({}), "absent"), /absent: no such file or folder/);
    await expectInputError(folderOf({ "docs/notes.md": "" }), /no tasks in it/);
    await expectInputError(
      folderOf({ ...under("a", MINIMAL), ...under("a ", MINIMAL) }),
      /same id, "a"/,
    );
  });

  test("too many tasks are refused", async () => {
    const root = folderOf({});
    const task = folderOf(MINIMAL);
    for (let index = 0; index <= MAX_TASKS; index++) symlinkSync(task, join(root, String(index)));
    await expectInputError(root, /20001 tasks, and the limit is 20000/);
  });

  test("a suite over the size limit is refused", async () => {
    const ids = [..."abcdefghi"];
    const root = folderOf(
      Object.assign({}, ...ids.map((id) => under(id, { ...MINIMAL, "environment/big": "" }))),
    );
    for (const id of ids) truncateSync(join(root, id, "environment/big"), MAX_TREE_BYTES);
    await expectInputError(root, /limit of 2048 MB in all/);
  });
});

describe("files as people save them", () => {
  test("Windows line ends, byte-order marks and other letter case give the same task", async () => {
    const clean = {
      ...MINIMAL,
      "task.toml": "[agent]\ntimeout_sec = 5\n",
      "solution/solve.sh": "echo é\n",
      "environment/Dockerfile": "FROM x\nRUN true\n",
    };
    const saved = Object.fromEntries(
      Object.entries(clean).map(([path, text]) => [
        path.toUpperCase(),
        `\uFEFF${text.replaceAll("\n", "\r\n")}`,
      ]),
    );
    expect(await loadOne(saved)).toEqual(await loadOne(clean));
  });

  test("other scripts are made runnable, and data stays exact", async () => {
    const { files } = await loadOne({
      ...MINIMAL,
      "tests/lib/more.sh": "\uFEFFecho à\r\n",
      "tests/expected.csv": "\uFEFFa\r\n",
      "tests/installer.sh": "exit\n\0\r\n",
    });
    expect(files.tests).toContainEqual(textFile("lib/more.sh", "echo à\n", 0o755));
    expect(textIn(files.tests, "expected.csv")).toBe("\uFEFFa\r\n");
    expect(textIn(files.tests, "installer.sh")).toBe("exit\n\0\r\n");
  });

  test.each(["instruction.md", "task.toml", "tests/test.sh"])(
    "%s in UTF-16 is named",
    async (path) => {
      const files = { ...MINIMAL, [path]: Buffer.from("\uFEFF# text", "utf16le") };
      await expectInputError(folderOf(files), new RegExp(`${path}: this is not UTF-8`));
    },
  );
});

describe("links and modes", () => {
  test("a tree keeps links and empty folders, and has two modes", async () => {
    const root = folderOf({ "bin/run": "r", secret: "s" });
    chmodSync(join(root, "bin/run"), 0o700);
    chmodSync(join(root, "secret"), 0o600);
    mkdirSync(join(root, "empty"), 0o700);
    const outside = folderOf({ private: "p" });
    symlinkSync(outside, join(root, "out"));
    expect(readListed(listTree(root))).toEqual([
      { kind: "directory", path: "bin", mode: 0o755 },
      textFile("bin/run", "r", 0o755),
      { kind: "directory", path: "empty", mode: 0o755 },
      { kind: "symlink", path: "out", target: outside },
      textFile("secret", "s"),
    ]);
  });

  test.each(["instruction.md", "tests", "tests/test.sh"])(
    "%s is not followed out of the task",
    async (path) => {
      const root = folderOf(MINIMAL);
      rmSync(join(root, path), { recursive: true });
      symlinkSync(join(folderOf(MINIMAL), path), join(root, path));
      expect((await loadTasks(root)).rejected[0]?.reason).toContain(`${path} is a link`);
    },
  );

  test("a suite may link to tasks, and an instruction to another file of its task", async () => {
    const task = folderOf({ "README.md": "Read me.", "tests/test.sh": "true" });
    symlinkSync("README.md", join(task, "instruction.md"));
    const suite = folderOf({});
    symlinkSync(task, join(suite, "linked"));
    expect((await loadTasks(suite)).tasks).toMatchObject([
      { id: "linked", instruction: "Read me." },
    ]);
  });
});

test.each([
  ...["March 3, 2026", "Mar. 3rd 2026", "3 March 2026", "03-Mar-2026", "20260303", "2026/3/3"].map(
    (date) => [`metadata.created_at = "${date}"`, "03T00:00"],
  ),
  ['metadata.created_at = "2026-03"', "01T00:00"],
  ["metadata.created_at = 20260303", "03T00:00"],
  ["metadata.created_at = 2026-03-03T14:30:00", "03T14:30"],
  ['metadata.createdAt = "March 3, 2026 at 2:30 PM"', "03T14:30"],
  ['metadata.created = "Tue, 03 Mar 2026 14:30:00 GMT"', "03T14:30"],
  ['metadata.date = "Tue Mar  3 16:30:00 2026 +0200"', "03T14:30"],
  ['task.created_at = "2026-03-03 09:30:00 -05"', "03T14:30"],
  ['created_at = "20260303T143000Z"', "03T14:30"],
])("reads the date in %s", async (toml, expected) => {
  const task = await loadOne({ ...MINIMAL, "task.toml": toml });
  expect(task.createdAt).toBe(`2026-03-${expected}:00.000Z`);
});

test.each(["03/04/2026", "2026-02-30", "2026-00-03", "Smarch 3, 2026", "2026-03-03 12:00 EST"])(
  "a split by date names a created_at of %s",
  async (date) => {
    const task = await loadOne({ ...MINIMAL, "task.toml": `metadata.created_at = "${date}"` });
    const sizes = { by: "date", unit: "tasks", train: 1, validation: 1, test: 1 };
    expect(() => splitByDate([task], sizes)).toThrow(`created_at of "a" is "${date}"`);
  },
);
