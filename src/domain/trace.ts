import type { Entry, EntryOf } from "./journal.js";

export type Command = Omit<EntryOf<"command">, "kind">;

type Shown = Pick<Command, "output" | "exitCode">;

/** One tool call, with every command run since the call before it, a hook's included. */
export type Step = {
  /** From 1. */
  number: number;
  /** The shell command, or else the tool's name and arguments. */
  label: string;
  /** What the model was shown. */
  output: string;
  commands: Command[];
};

export function labelOf({ name, args }: Pick<EntryOf<"tool">, "name" | "args">): string {
  return name === "bash" && typeof args.command === "string"
    ? args.command
    : `${name} ${JSON.stringify(args)}`;
}

export function stepsOf(journal: readonly Entry[]): Step[] {
  const steps: Step[] = [];
  let commands: Command[] = [];
  for (const entry of journal) {
    if (entry.kind === "command") commands.push(entry);
    if (entry.kind !== "tool") continue;
    steps.push({ number: steps.length + 1, label: labelOf(entry), output: entry.output, commands });
    commands = [];
  }
  // Hooks can run commands after the last call, or in an episode that has none.
  if (commands.length > 0 && steps.length === 0)
    steps.push({ number: 1, label: "(hooks)", output: "", commands: [] });
  steps.at(-1)?.commands.push(...commands);
  return steps;
}

export function changedAnything({ changedDisk, changedShell }: Command): boolean {
  return changedDisk || changedShell;
}

export function commandsOf(journal: readonly Entry[]): Command[] {
  return journal.filter((entry) => entry.kind === "command");
}

/** Durations, and times of day. */
const TIMING = /\d+\.\d+|\b\d+ ?m?s\b|\b\d\d:\d\d(:\d\d)?/g;

/** Whether two runs of a command told the model the same, timings aside. */
export function showsTheSame(...runs: [Shown, Shown]): boolean {
  const [a, b] = runs.map(({ exitCode, output }) => `${exitCode} ${output.replace(TIMING, "#")}`);
  return a === b;
}

export function hasEffect({ commands }: Step): boolean {
  return commands.some(changedAnything);
}

export function editsFiles({ commands }: Step): boolean {
  return commands.some(({ changedDisk }) => changedDisk);
}

const NOT_FOUND = 127;
const NO_TESTS = /^Ran 0 tests|no tests ran in|No module named pytest|^No tests found/m;

/** A test runner, a build or a script, at the start of a command. */
const CHECK =
  /(?:^|[;&|(\n])\s*(?:(?:\w+=\S*|timeout \S+|time|npx|uv run)\s+)*(?:\S*\/)?(?:pytest|tox|nox|jest|vitest|mocha|tsc|make|ctest|mvn|gradlew?|rspec|phpunit|(?:npm|pnpm|yarn) (?:run|test)|(?:go|cargo|dotnet) (?:test|run|build|check|vet)|(?:python[\d.]*|node|bash|sh|ruby|perl) +(?:-[A-Za-z] +)*(?:-m +(?!pip)\w+|--test|[\w./-]+\.\w+)|[\w-]+\.(?:sh|py))(?=\s|$|[;&|)])/;
const INLINE_PROGRAM = /\b(?:python[\d.]*|node) +(?:-[ce]\b|-? *<<)/;

/** The command without the bodies of its here-documents, which are data. */
export function withoutHeredocs(command: string): string {
  let closer: string | undefined;
  return command
    .split("\n")
    .filter((line) => {
      const inside = closer !== undefined;
      if (!inside) closer = /(?<!<)<<-?\s*['"]?(\w+)/.exec(line)?.[1];
      else if (line.trim() === closer) closer = undefined;
      return !inside;
    })
    .join("\n");
}

function isCheck({ command, output, exitCode, changedDisk }: Command): boolean {
  if (exitCode === NOT_FOUND || NO_TESTS.test(output)) return false;
  const text = withoutHeredocs(command).slice(0, 10_000);
  // An inline program that writes is how agents edit; one that does not is how they try things.
  return CHECK.test(text) || (!changedDisk && INLINE_PROGRAM.test(text));
}

/** Whether tests, a build or the code itself ran after the last edit. False if there was none. */
export function checkedAfterLastEdit(steps: readonly Step[]): boolean {
  const commands = steps.flatMap((step) => step.commands);
  const lastEdit = commands.findLastIndex((command) => command.changedDisk && !isCheck(command));
  const edited = commands.some(({ changedDisk }) => changedDisk);
  return edited && commands.slice(lastEdit + 1).some(isCheck);
}
