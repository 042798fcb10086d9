import type { Work } from "../domain/episode.js";
import {
  type Command,
  checkedAfterLastEdit,
  editsFiles,
  hasEffect,
  type Step,
  withoutHeredocs,
} from "../domain/trace.js";

export const FRICTION = {
  interpreter: "wrong interpreter",
  missing: "missing command",
  network: "attempt to use the network",
  cut: "cut-off output",
  repeated: "repeated command",
  unchanged: "finished with no change",
  unchecked: "finished with no check after the last edit",
} as const;

/** `example` is a command or a program's name. */
export type Friction = { kind: (typeof FRICTION)[keyof typeof FRICTION]; example?: string };

const EXAMPLE_CHARACTERS = 80;
const NOT_FOUND = /^\S+: (?:line \d+: |\d+: )?([\w.+-]{1,60}): (?:command )?not found$/m;
const INTERPRETER = /^(python|pip|node|ruby|java|pytest)[\d.]*$/;
const OTHER_INTERPRETER =
  /^\S*python[\d.]*: No module named (?!pip\b)|\/python[\d.]*: No such file|bad interpreter|requires Python|Unsupported class file/m;
const DOWNLOAD =
  /\b(?:pip[\d.]*|npm|pnpm|yarn|apt(?:-get)?|conda|gem|cargo|uv)(?: -\S+)* (?:install|add|update|i)\b|\b(?:curl|wget) (?![^\n]*(?:localhost|127\.0\.0\.1))|\bgit (?:clone|fetch|pull)\b|\bgo (?:get|mod download)\b/;
const NO_NETWORK =
  /Temporary failure in name resolution|Network is unreachable|Could not resolve host|EAI_AGAIN|ENOTFOUND/;

/** Mechanical trouble in an episode, read from its journal with no model call. */
export function frictionIn(steps: readonly Step[], work: Work | undefined): Friction[] {
  const found = steps.flatMap(({ commands }) => commands.flatMap(frictionOf));
  let sinceChange = new Set<string>();
  for (const step of steps.filter(({ commands }) => commands.length > 0)) {
    const example = exampleOf(step.label);
    if (/\n\[\d+ characters cut\]\n/.test(step.output)) found.push({ kind: FRICTION.cut, example });
    if (sinceChange.has(step.label)) found.push({ kind: FRICTION.repeated, example });
    if (hasEffect(step)) sinceChange = new Set();
    sinceChange.add(step.label);
  }
  const changedNothing = work?.changes ? work.changedFiles.length === 0 : !steps.some(editsFiles);
  if (changedNothing) found.push({ kind: FRICTION.unchanged });
  else if (!checkedAfterLastEdit(steps)) found.push({ kind: FRICTION.unchecked });
  return found;
}

function frictionOf({ command, output, exitCode }: Command): Friction[] {
  const example = exampleOf(command);
  const downloads = exitCode !== 0 && DOWNLOAD.test(withoutHeredocs(command).slice(0, 10_000));
  if (downloads || NO_NETWORK.test(output)) return [{ kind: FRICTION.network, example }];
  const program = NOT_FOUND.exec(output)?.[1];
  if (program)
    return [
      {
        kind: INTERPRETER.test(program) ? FRICTION.interpreter : FRICTION.missing,
        example: program,
      },
    ];
  return OTHER_INTERPRETER.test(output) ? [{ kind: FRICTION.interpreter, example }] : [];
}

function exampleOf(command: string): string {
  return command.split("\n", 1).join().slice(0, EXAMPLE_CHARACTERS);
}
