/** Tasks that cover Harbor's format. Each instruction lists the commands that the model will run. */
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

type Kind = {
  /** Added to a task that names a prebuilt image, or to one with a Dockerfile if `build` is set. */
  toml?: string;
  build?: string;
  files?: Record<string, string>;
  preamble?: string;
  solve?: string;
  test?: string;
};

const SOLVE = "echo 42 > answer";
const SOLVED = '[ "$(cat answer)" = 42 ]';
const TXT = "/logs/verifier/reward.txt";
const JSON_FILE = "/logs/verifier/reward.json";

const rewardIf = (condition: string, otherwise = 0): string =>
  `#!/bin/bash\nif ${condition}; then echo 1; else echo ${otherwise}; fi > ${TXT}\n`;

const KINDS: Record<string, Kind> = {
  "image-and-files": { files: { "environment/data/given": "42\n" }, solve: "cp data/given answer" },
  dockerfile: {
    build: "WORKDIR /srv/job\nCOPY seed .\nRUN cat seed seed > built\nENV FACTOR=2",
    files: { "environment/seed": "x\n" },
    test: rewardIf(`${SOLVED} && [ "$(wc -l < /srv/job/built)" = "$FACTOR" ]`),
  },
  dockerignore: {
    build: "WORKDIR /app\nCOPY . .",
    files: {
      "environment/.dockerignore": "*.key\n!public.key\n",
      "environment/hidden.key": "",
      "environment/public.key": "",
    },
    test: rewardIf(`${SOLVED} && [ -e public.key ] && [ ! -e hidden.key ]`),
  },
  "json-before-text": {
    test: `${rewardIf(SOLVED)}echo "{\\"reward\\": $(cat ${TXT}), \\"style\\": 0}" > ${JSON_FILE}\necho 0.25 > ${TXT}\n`,
  },
  "several-rewards": {
    test: `${rewardIf(SOLVED)}echo "{\\"right\\": $(cat ${TXT}), \\"fast\\": 1}" > ${JSON_FILE}\n`,
  },
  "partial-reward": { test: rewardIf(SOLVED, 0.5) },
  "no-reward": {
    test: `#!/bin/bash\n[ -e wrong ] && exit 0\n${rewardIf(SOLVED)}`,
  },
  variables: {
    toml: `env = { ANSWER = "42" }\n[verifier]\nenv = { WANTED = "\${PAWL_BENCH_UNSET:-42}" }`,
    solve: 'echo "$ANSWER" > answer',
    test: rewardIf('[ "$(cat answer)" = "$WANTED" ]'),
  },
  users: {
    build: "WORKDIR /app\nRUN useradd worker && chown worker /app",
    toml: '[agent]\nuser = "worker"\n[verifier]\nuser = "root"',
    solve: "whoami > answer",
    test: rewardIf('[ "$(cat answer) $(whoami)" = "worker root" ]'),
  },
  "outside-workdir": { solve: "echo 42 > /etc/answer", test: rewardIf(`cd /etc && ${SOLVED}`) },
  "python-verifier": {
    files: { "tests/expected/answer": "42\n" },
    test: `#!/usr/bin/env python3
from pathlib import Path
solved = Path("answer").exists() and Path("answer").read_text() == Path("/tests/expected/answer").read_text()
Path("${TXT}").write_text(str(int(solved)))
raise SystemExit(3)
`,
  },
  "legacy-keys-and-canary": {
    toml: 'memory = "1G"\nstorage = "10G"\ncpus = 1\nallow_internet = true',
    preamble: "<!-- canary GUID 0000 -->\n\n",
  },
  skills: {
    build: "WORKDIR /app\nCOPY skills /opt/skills",
    toml: 'skills_dir = "/opt/skills"',
    files: { "environment/skills/sum/SKILL.md": "---\nname: sum\ndescription: Adds.\n---\n42\n" },
    solve: "tail -n 1 /opt/skills/sum/SKILL.md > answer",
  },
};

/** Every kind once solved, and once not. */
export const COVERING_TASKS = 2 * Object.keys(KINDS).length;

export async function writeTasks(folder: string, image: string, count: number): Promise<void> {
  const kinds = Object.entries(KINDS);
  for (let index = 0; index < count; index++) {
    const [name, kind] = kinds[index % kinds.length] as [string, Kind];
    const solved = Math.floor(index / kinds.length) % 2 === 0;
    const id = `${name}-${solved ? "right" : "wrong"}-${index}`;
    for (const [path, content] of Object.entries(filesOf(kind, image, solved))) {
      await mkdir(dirname(join(folder, id, path)), { recursive: true });
      await writeFile(join(folder, id, path), content);
    }
    await mkdir(join(folder, id, "environment"), { recursive: true });
  }
}

function filesOf(kind: Kind, image: string, solved: boolean): Record<string, string> {
  const { toml = "", build, files, preamble = "", solve = SOLVE, test = rewardIf(SOLVED) } = kind;
  const commands = ["ls -la", solved ? solve : "touch wrong", "cat answer"];
  const prebuilt = build ? "" : `docker_image = "${image}"\nworkdir = "/usr/src"\n`;
  return {
    "instruction.md": `${preamble}Run these:\n${commands.map((line) => `$ ${line}\n`).join("")}`,
    "task.toml": `version = "1.0"\n[environment]\n${prebuilt}${toml}\n`,
    "solution/solve.sh": `#!/bin/bash\n${solve}\n`,
    "tests/test.sh": test,
    ...(build && { "environment/Dockerfile": `FROM ${image}\n${build}\n` }),
    ...files,
  };
}

/** The instant model. It does no work if it is shown a canary line, which both runners must hide. */
export function instantReply(body: string): string {
  const messages: { role: string; content: string }[] = JSON.parse(body).messages;
  const task = messages.find(({ role }) => role === "user")?.content ?? "";
  const commands = task.includes("canary") ? [] : (task.match(/(?<=^\$ ).*/gm) ?? []);
  const step = messages.filter(({ role }) => role === "assistant").length;
  const command = commands[step];
  const call = { name: command ? "bash" : "submit", arguments: JSON.stringify({ command }) };
  const tool_calls = [{ id: `call_${step}`, type: "function", function: call }];
  return JSON.stringify({
    choices: [
      { index: 0, finish_reason: "tool_calls", message: { role: "assistant", tool_calls } },
    ],
    usage: { prompt_tokens: 100, completion_tokens: 10 },
  });
}
