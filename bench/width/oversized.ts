/** Input just past each limit that the manual states for a file, and far past where that is cheap to make. */
import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";

const GIGABYTE = 2 ** 30;
const EXECUTOR = "executor: { model: openai-compatible/none, baseUrl: 'http://127.0.0.1:9/v1' }\n";

/** A number stands for a sparse file of that many bytes. */
type Files = Record<string, string | Buffer | number>;
export type Oversized = { args: string[]; files(): Files };

const times = (count: number, file: (index: number) => [string, string | number]): Files =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => file(index)));

const task = (folder: string): Files => ({
  [`${folder}/instruction.md`]: "Do it.",
  [`${folder}/task.toml`]: "",
  [`${folder}/tests/test.sh`]: "true",
});

const inTasks = (files: () => Files, path = "tasks"): Oversized => ({
  args: ["tasks", "check", path],
  files: () => ({ ...task("tasks/a"), ...files() }),
});

const inProject = (args: string[], files: () => Files, settings = ""): Oversized => ({
  args,
  files: () => ({
    ...task("tasks/a"),
    "harness/AGENTS.md": "Be brief.",
    "pawl.yaml": `tasks: tasks\nharness: harness\n${EXECUTOR}${settings}`,
    ...files(),
  }),
});

export function row(index: number): string {
  const code = { prompt: `def f${index}():\n`, canonical_solution: "    return 1\n" };
  const test = `def check(candidate):\n    assert candidate() == 1\n`;
  return `${JSON.stringify({ task_id: `row/${index}`, ...code, entry_point: `f${index}`, test })}\n`;
}

const GRADER = "output: a\nfailsWhen: a\ndetectors: { a: { failure: a, script: echo clean } }";
const laughs = Array.from(
  { length: 30 },
  (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`,
);

export const OVERSIZED: Record<string, Oversized> = {
  "pawl.yaml of 4 GB": inProject(["eval"], () => ({ "pawl.yaml": 4 * GIGABYTE })),
  "pawl.yaml without end": inProject(["eval", "--config", "/dev/zero"], () => ({})),
  "pawl.yaml whose aliases expand": inProject(["eval"], () => ({
    "pawl.yaml": ["a0: &a0 x", ...laughs].join("\n"),
  })),
  "pawl.yaml nested 100,000 deep": inProject(["eval"], () => ({
    "pawl.yaml": `note: ${"[".repeat(100_000)}`,
  })),
  "1,001 rounds": inProject(["eval"], () => ({}), "rounds: 1001"),
  "20,001 rows": inTasks(
    () => ({ "rows.jsonl": Array.from({ length: 20_001 }, (_, n) => row(n)).join("") }),
    "rows.jsonl",
  ),
  "rows of 4 GB": inTasks(() => ({ "rows.jsonl": 4 * GIGABYTE }), "rows.jsonl"),
  "rows that decompress to 4 GB": inTasks(
    () => ({
      "rows.jsonl.gz": Buffer.concat(Array(256).fill(gzipSync(Buffer.alloc(2 ** 24, " ")))),
    }),
    "rows.jsonl.gz",
  ),
  "20,001 task folders": inTasks(() => times(20_000, (n) => [`tasks/${n}/task.toml`, ""])),
  "an instruction of 4 GB": inTasks(() => ({ "tasks/a/instruction.md": 4 * GIGABYTE })),
  "a task's files of 4 GB": inTasks(() => ({ "tasks/a/environment/big": 4 * GIGABYTE })),
  "a task of 50,001 files": inTasks(() => times(50_001, (n) => [`tasks/a/environment/${n}`, ""])),
  "a suite of 2.5 GB": inTasks(() =>
    Object.assign(
      {},
      ...Array.from({ length: 10 }, (_, n) => ({
        ...task(`tasks/${n}`),
        [`tasks/${n}/environment/big`]: GIGABYTE / 4 - 100,
      })),
    ),
  ),
  "a harness of 4 GB": inProject(["eval"], () => ({ "harness/AGENTS.md": 4 * GIGABYTE })),
  "a harness of 10,001 files": inProject(["eval"], () =>
    times(10_001, (n) => [`harness/skills/a/${n}.md`, "a"]),
  ),
  "a trajectory of 4 GB": inProject(["import", "big.json"], () => ({ "big.json": 4 * GIGABYTE })),
  "a design of 4 GB": inProject(["experiment", "big.yaml"], () => ({ "big.yaml": 4 * GIGABYTE })),
  "a specification of 4 GB": inProject(["build", "big.md"], () => ({ "big.md": 4 * GIGABYTE })),
  "a grader of 4 GB": inProject(
    ["grader", "check"],
    () => ({ "g.yaml": 4 * GIGABYTE }),
    "grader: { file: g.yaml }",
  ),
  "anchors of 4 GB": inProject(
    ["grader", "check"],
    () => ({ "g.yaml": GRADER, "anchors.jsonl": 4 * GIGABYTE }),
    "grader: { file: g.yaml }",
  ),
};

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "number" ? "" : content);
    if (typeof content === "number") truncateSync(path, content);
  }
}
