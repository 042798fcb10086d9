import { uniformInt } from "pure-rand/distribution/uniformInt";
import type { Grade } from "../../src/domain/episode.js";
import type { Entry } from "../../src/domain/journal.js";
import { NO_USAGE } from "../../src/domain/messages.js";
import type { Random } from "../../src/search/random.js";
import { pick, times } from "../diagnosis/draws.js";

const MODULES = ["parser", "session", "router", "models", "cache", "schema", "writer", "cli"];
const ERRORS = ["AssertionError", "KeyError", "TypeError", "ValueError"];
export const USAGE = { ...NO_USAGE, inputTokens: 9000, outputTokens: 200 };

function step(random: Random): Entry[] {
  const file = `src/${pick(MODULES, random)}.py`;
  const line = uniformInt(random, 1, 400);
  const [command, lines] = pick<[string, number]>(
    [
      [`sed -n '${line},${line + 30}p' ${file}`, 30],
      [`grep -rn "def load" ${file}`, 3],
      [`sed -i '${line}s/None/default/' ${file}`, 0],
      [`python -m pytest -q tests/test_${pick(MODULES, random)}.py`, 8],
    ],
    random,
  );
  const output = times(lines, (index) => `    value_${line + index} = load(options, key)\n`).join(
    "",
  );
  const call = { name: "bash", args: { command } };
  const hook: Entry[] = [
    { kind: "code", file: "hooks.js", name: "turnEnd", clock: 0, randomSeed: 0 },
    { kind: "return", value: "Run the tests before you submit." },
  ];
  return [
    {
      kind: "model",
      seed: line,
      reply: {
        content: `The trouble may be near line ${line} of ${file}, so I will look there next.`,
        toolCalls: [{ id: `call_${line}`, ...call }],
        truncated: false,
      },
      usage: USAGE,
      durationMs: 2400,
    },
    {
      kind: "command",
      command,
      output,
      timeoutSeconds: 60,
      exitCode: 0,
      timedOut: false,
      truncated: false,
      changedDisk: lines === 0,
      changedShell: false,
      durationMs: 40 * lines,
    },
    { kind: "tool", ...call, output, blocked: false },
    ...(line % 12 === 0 ? hook : []),
  ];
}

export function inventJournal(steps: number, random: Random): Entry[] {
  return times(steps, () => step(random)).flat();
}

export function inventGrade(passes: boolean, random: Random): Grade {
  const tests = times(12, (index) => `tests/test_${pick(MODULES, random)}.py::test_case_${index}`);
  const failedTests = tests.splice(0, passes ? 0 : 2);
  return {
    outcome: passes ? "pass" : "fail",
    reward: Number(passes),
    passedTests: tests,
    failedTests,
    errors: passes ? [] : [`${pick(ERRORS, random)}: expected another value`],
    log: tests.map((name) => `PASSED ${name}\n`).join(""),
  };
}
