/** Draws episodes that solve a project, with varied length, order and style. */
import { uniformInt } from "pure-rand/distribution/uniformInt";
import type { Random } from "../../src/search/random.js";
import { interleaved, pick, times } from "./draws.js";
import {
  BUILD,
  changeReturn,
  changeRow,
  definition,
  fileOf,
  install,
  substitution,
  TABLE_SOURCE,
} from "./project-task.js";
import type { Bug, Project } from "./projects.js";

/** Steps that start and end in the project's root, so that anything may come between two moves. */
export type Move = {
  commands: readonly string[];
  /** Absent if the task is solved without this move. */
  purpose?: Bug | "row" | "build" | "install";
  /** The same commands, but for one that is plausibly wrong. */
  botched?: readonly string[];
};

const TEST_RUN = "PYTHONPATH=. python3 tests/test_visible.py";
const MAX_ASIDES = 40;

function fix(project: Project, bug: Bug, random: Random): Move {
  const file = fileOf(project, bug);
  const styles: ((to: string) => string[])[] = [
    (to) => [changeReturn(file, bug.buggy, to)],
    (to) => [`cd ${project.name}`, changeReturn(`${bug.module}.py`, bug.buggy, to), "cd /app"],
    (to) => [
      `sed ${substitution(`return ${bug.buggy}`, `return ${to}`)} ${file} > /tmp/${bug.module}.new`,
      `mv /tmp/${bug.module}.new ${file}`,
    ],
    (to) => [
      `python3 - <<'END'
source = open("${file}").read()
open("${file}", "w").write(source.replace('return ${bug.buggy}\\n', 'return ${to}\\n'))
END`,
    ],
  ];
  if (project.bugs.filter(({ module }) => module === bug.module).length === 1)
    styles.push((to) => [`cat > ${file} <<'END'\n${definition(bug, to)}END`]);
  const style = pick(styles, random);
  return { purpose: bug, commands: style(bug.right), botched: style(bug.wrong) };
}

/** A mistake that the agent puts right itself, and so is not the fault. */
function fixAtSecondTry(project: Project, bug: Bug): Move {
  const file = fileOf(project, bug);
  const first = changeReturn(file, bug.buggy, bug.wrong);
  return { purpose: bug, commands: [first, TEST_RUN, changeReturn(file, bug.wrong, bug.right)] };
}

function aside(project: Project, index: number, random: Random): Move {
  const file = fileOf(project, pick([...project.bugs, ...project.sound], random));
  const reads = [
    [`cat ${file}`],
    [`grep -rn return ${project.name} --include='*.py'`],
    [`diff legacy/${file} ${file}`],
    [`cat README.md ${TABLE_SOURCE}`],
    ["ls -R"],
    ["cat setup.py"],
  ];
  const shellChanges = [
    ["cd docs", "cat changes.md", "cd /app"],
    [`export LOG_LEVEL=${index}`],
    ["export BUILD_JOBS=2 PAGER=cat"],
  ];
  const writes = [
    [`echo '- Change ${index}.' >> docs/changes.md`],
    [`echo '# Reviewed, pass ${index}.' >> ${file}`],
    [`cp ${file} /tmp/copy_${index}.py`],
    [`mkdir -p scratch && echo 'print(${index})' > scratch/try_${index}.py`],
    ["sed -i 's/jobs = .*/jobs = 2/' build.cfg"],
  ];
  const group = pick(
    [reads, reads, reads, reads, [[TEST_RUN]], shellChanges, writes, writes],
    random,
  );
  return { commands: pick(group, random) };
}

export function passingEpisode(project: Project, random: Random): Move[] {
  const { bugs, row } = project;
  const stumblesAt = uniformInt(random, 0, 3 * bugs.length - 1);
  const fixes = bugs.map((bug, at) =>
    at === stumblesAt ? fixAtSecondTry(project, bug) : fix(project, bug, random),
  );
  const rebuild: Move[] = [
    {
      purpose: "row",
      commands: [changeRow(project, row.right)],
      botched: [changeRow(project, row.wrong)],
    },
    { purpose: "build", commands: [BUILD] },
    { purpose: "install", commands: [install(project)] },
  ];
  const asides = times(uniformInt(random, 2, MAX_ASIDES), (at) => aside(project, at, random));
  return interleaved([rebuild, ...[...fixes, ...asides].map((move) => [move])], random);
}
