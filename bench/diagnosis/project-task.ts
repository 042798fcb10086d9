/** Turns a project into a task, and says how its files are edited. */
import type { Bug, Project, Routine } from "./projects.js";
import type { Files, PythonTask } from "./python-task.js";

export const TABLE_SOURCE = "data/current.csv";
export const BUILD = "python3 tools/build.py > build/table.py";

const BUILD_SCRIPT = `import os

settings = dict(line.strip().split(" = ") for line in open("build.cfg"))
profile = os.environ.get("BUILD_PROFILE", "current")
rows = (line.strip().split(",") for line in open(f"data/{profile}.csv"))
table = {key: int(value) * int(settings["scale"]) for key, value in rows}
print(open("tools/table.template").read().replace("@ROWS@", repr(table)), end="")
`;

export const fileOf = ({ name }: Project, { module }: Routine): string => `${name}/${module}.py`;
export const install = ({ name }: Project): string => `cp build/table.py ${name}/table.py`;

export function definition({ signature }: Routine, expression: string): string {
  return `def ${signature}:\n    return ${expression}\n`;
}

/** A quoted sed program that replaces the end of a line. */
export function substitution(from: string, to: string): string {
  return `'s/${from.replace(/[[\].*^$\\/]/g, "\\$&")}$/${to.replace(/[&\\/]/g, "\\$&")}/'`;
}

export function changeReturn(file: string, from: string, to: string): string {
  return `sed -i ${substitution(`return ${from}`, `return ${to}`)} ${file}`;
}

export function changeRow({ row }: Project, value: number): string {
  return `sed -i 's/^${row.key},.*/${row.key},${value}/' ${TABLE_SOURCE}`;
}

function sources(project: Project): Files {
  const { name, bugs, sound, row } = project;
  const table = `TABLE = {'basic': 1, '${row.key}': ${row.buggy}}\n`;
  const files: Files = {
    [`${name}/__init__.py`]: "",
    [`${name}/table.py`]: table,
    "build/table.py": table,
    "build.cfg": "scale = 1\njobs = 1\n",
    "tools/build.py": BUILD_SCRIPT,
    "tools/table.template": "TABLE = @ROWS@\n",
    [TABLE_SOURCE]: `basic,1\n${row.key},${row.buggy}\n`,
    "data/sample.csv": `basic,0\n${row.key},0\n`,
  };
  const add = (routine: Routine | Bug, expression: string): void => {
    const file = fileOf(project, routine);
    files[file] = [files[file], definition(routine, expression)].filter(Boolean).join("\n\n");
  };
  for (const bug of bugs) add(bug, bug.buggy);
  for (const routine of sound) add(routine, routine.right);
  return files;
}

/** Prints as `pytest -rA` does. Importing a test framework would be a quarter of each replay. */
function plainTests(tests: Record<string, readonly string[]>): string {
  const functions = Object.entries(tests).map(([name, statements]) =>
    [`def test_${name}():`, ...statements].join("\n    "),
  );
  return `def assertEqual(actual, expected):
    assert actual == expected, f"{actual!r} != {expected!r}"


${functions.join("\n\n\n")}


failures = 0
for name, test in list(globals().items()):
    if name.startswith("test_"):
        try:
            test()
            print("PASSED", name)
        except BaseException as error:
            failures += 1
            print(f"{type(error).__name__}: {error}\\nFAILED {name}")
raise SystemExit(failures)
`;
}

function testsOf({ name }: Project, routines: readonly Routine[]): Record<string, string[]> {
  return Object.fromEntries(
    routines.map(({ module, call, expected }) => [
      call.slice(0, call.indexOf("(")),
      [`from ${name} import ${module}`, `assertEqual(${module}.${call}, ${expected})`],
    ]),
  );
}

/** The ticket makes each copy of a task a task of its own. */
export function projectTask(project: Project, ticket: number): PythonTask {
  const { name, bugs, sound, row } = project;
  const files = sources(project);
  const broken = bugs.map(({ signature }) => signature).join(", ");
  return {
    instruction: `Ticket ${ticket}: fix ${broken}. Set ${row.key} to ${row.right} and rebuild the table.`,
    repository: {
      ...files,
      // An old copy, in which commands meant for the real files succeed without complaint.
      ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`legacy/${path}`, text])),
      "README.md": `# ${name}\n\nTo rebuild the table:\n\n    ${BUILD}\n    ${install(project)}\n`,
      "docs/changes.md": "# Changes\n",
      "tests/test_visible.py": plainTests(testsOf(project, bugs.slice(0, 2))),
    },
    hiddenTests: plainTests({
      ...testsOf(project, [...bugs, ...sound]),
      table: [`from ${name}.table import TABLE`, `assertEqual(TABLE["${row.key}"], ${row.right})`],
    }),
    solution: [
      ...bugs.map((bug) => changeReturn(fileOf(project, bug), bug.buggy, bug.right)),
      ...[changeRow(project, row.right), BUILD, install(project)],
    ],
  };
}
