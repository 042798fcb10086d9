/** The files that a harness's text names, and which of them belong to it. */
import { posix } from "node:path";

/** With a dot or a slash in it. */
const WORD = /(?<![\p{L}\d_$./+-])[\p{L}\d_$+-]{0,200}[./][\p{L}\d_./+-]{0,400}/gu;
const PROSE = /\.(md|mdx|mdc|markdown|rst|adoc|txt)$/i;
/** Text by its ending, and still a part of how the project is built. */
const BUILD_TEXT = /(^|\/)(CMakeLists|constraints|[^/]*requirements[^/]*)\.txt$/i;
/** It tells of every fix that an old task asks for. */
const HISTORY = /(^|\/)(change(log|s)|history|news|release[-_]?notes)[^/]*$/i;
const SOURCE_FOLDER = /(^|\/)(src|lib|app|pkg|internal|tests?|__tests__|testdata|fixtures)\//;
const SCRIPT = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php)$|(^|\/)(scripts?|hooks)\/[^/.]+$/;

/** Where projects keep what they run, and not what they ship. */
const SCRIPT_FOLDER = /(^|\/)(scripts?|hooks|tools|bin|\.[^/.]+)\//;
/** The first word of a command, and the first after an interpreter. */
const RUNS = [
  /(?:^|[;&|(])\s*([^\s;&|)]+)/g,
  /\b(?:python3?|node|bash|sh|bun|tsx|run|ruby|perl|php|source)\s+(?=(?:-\S+\s+)*([^\s;&|)]+))/g,
];
const ENTERS = /\bcd\s+([^\s;&|)]+)/g;
const LOADS = /\b(?:import|from|require(?:_relative)?)[\s("']+(?:\.\/?)?([\w./-]+)/g;
const MODULE_ENDINGS = ["", ".py", "/__init__.py", ".js", ".mjs", ".ts", ".rb"];

/** Each path that the text may mean, from the root and from the folder of its own file. */
export function pathsNamedIn(text: string, file: string): Set<string> {
  const paths = new Set<string>();
  for (const word of new Set(text.match(WORD))) {
    // A variable at the start stands for the root.
    const name = word.replace(/^(\$\w+)?\/*/, "").replace(/[./]+$/, "");
    if (name === "") continue;
    paths.add(posix.normalize(name)).add(posix.join(posix.dirname(file), name));
  }
  return paths;
}

/** Words for the agent to read, as against the project's own files, which are each task's. */
export function isPage(path: string): boolean {
  return (
    PROSE.test(path) &&
    !BUILD_TEXT.test(path) &&
    !HISTORY.test(path) &&
    !(path.endsWith(".txt") && SOURCE_FOLDER.test(path))
  );
}

/** Whether an imported file is a part of the harness. Code and manifests stay the task's. */
export function isImportable(path: string): boolean {
  const isNote = /(^|\/)(\.[^/]+\/|docs?\/|\.\w*rules$|(README|CONTRIBUTING|RULES|STYLE)$)/.test(
    path,
  );
  return isPage(path) || (isNote && !path.startsWith(".github/workflows/"));
}

function isScript(path: string): boolean {
  return SCRIPT.test(path) && !SOURCE_FOLDER.test(path);
}

/** The scripts that a hook's or a server's command runs. Code that it merely checks is the task's. */
export function scriptsRunBy(command: string): string[] {
  const captured = (pattern: RegExp): string =>
    [...command.matchAll(pattern)].map(([, word]) => word).join(" ");
  const folders = ["", ...pathsNamedIn(captured(ENTERS).replace(/\S+/g, "$&/"), "")];
  const named = (text: string): string[] =>
    folders.flatMap((folder) => [...pathsNamedIn(text, posix.join(folder, "_"))]);
  return [
    ...named(RUNS.map(captured).join(" ")),
    ...named(command).filter((path) => SCRIPT_FOLDER.test(path)),
  ].filter(isScript);
}

/** The scripts and modules that a script may use. One at the top has the project's code for neighbours. */
export function helpersOf(script: string, text: string): string[] {
  const directory = posix.dirname(script);
  const modules = [...text.matchAll(LOADS)].flatMap(([, name = ""]) =>
    MODULE_ENDINGS.map((ending) =>
      posix.join(directory, (ending.endsWith(".py") ? name.replaceAll(".", "/") : name) + ending),
    ),
  );
  return [...modules, ...pathsNamedIn(text, script)].filter(
    (path) =>
      SCRIPT_FOLDER.test(path) &&
      (isScript(path) ||
        (SCRIPT.test(path) && directory !== "." && path.startsWith(`${directory}/`))),
  );
}
