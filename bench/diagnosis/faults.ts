/** Ways to spoil a passing episode with exactly one step. */
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { type Random, shuffled } from "../../src/search/random.js";
import { interleaved, pick } from "./draws.js";
import type { Move } from "./passing-episodes.js";
import { changeReturn, changeRow, fileOf } from "./project-task.js";
import type { Project } from "./projects.js";

export type Injection = { passing: readonly Move[]; faulty: readonly Move[] };
type Fault = (moves: readonly Move[], project: Project, random: Random) => Injection;

/** A command, and the first and last position at which it spoils the episode. */
type Insertion = [command: string, first: number, last: number];

const positionOf = (moves: readonly Move[], purpose: Move["purpose"]): number =>
  moves.findIndex((move) => move.purpose === purpose);

function insertOne(moves: readonly Move[], options: Insertion[], random: Random): Injection {
  const [command, first, last] = pick(options, random);
  const at = uniformInt(random, first, last);
  return { passing: moves, faulty: moves.toSpliced(at, 0, { commands: [command] }) };
}

const addedEdit: Fault = (moves, project, random) => {
  const bug = pick(project.bugs, random);
  const [sound] = project.sound;
  const afterFix = positionOf(moves, bug) + 1;
  const options: Insertion[] = [
    [changeReturn(fileOf(project, sound), sound.right, sound.wrong), 0, moves.length],
    [changeReturn(fileOf(project, bug), bug.right, bug.wrong), afterFix, moves.length],
  ];
  return insertOne(moves, options, random);
};

const replacedEdit: Fault = (moves, _project, random) => {
  const options = moves.flatMap(({ botched }, at) =>
    botched ? [moves.with(at, { commands: botched })] : [],
  );
  return { passing: moves, faulty: pick(options, random) };
};

const lateEffect: Fault = (moves, _project, random) => {
  const build = positionOf(moves, "build");
  const options: Insertion[] = [
    ["export BUILD_PROFILE=sample", 0, build],
    ["sed -i 's/scale = 1/scale = 10/' build.cfg", 0, build],
    ["sed -i 's/TABLE/ROWS/' tools/table.template", 0, build],
    ["set -o noclobber", 0, build],
    ["shopt -s expand_aliases; alias cp='cp -n'", 0, positionOf(moves, "install")],
  ];
  return insertOne(moves, options, random);
};

const wrongDirectory: Fault = (moves, project, random) => {
  const command = `cd ${pick(["legacy", "legacy", "docs", "/tmp", project.name], random)}`;
  const options = moves.flatMap(({ purpose, commands }, at): Insertion[] => {
    if (!purpose || commands[0] === command) return [];
    // Any earlier, and a return to the root would mend it.
    const lastReturn = moves
      .slice(0, at)
      .findLastIndex((move) => move.commands.includes("cd /app"));
    return [[command, lastReturn + 1, at]];
  });
  return insertOne(moves, options, random);
};

const amongDecoys: Fault = (moves, project, random) => {
  const [target, bystander] = project.sound;
  const file = fileOf(project, bystander);
  const marker = `${project.name}/__init__.py`;
  const undoneLater = [
    [
      changeReturn(file, bystander.right, bystander.wrong),
      changeReturn(file, bystander.wrong, bystander.right),
    ],
    [`echo 'raise SystemExit("debugging")' >> ${marker}`, `sed -i '/debugging/d' ${marker}`],
    ["mv README.md /tmp/README.md", "mv /tmp/README.md README.md"],
  ];
  const harmless = [
    changeReturn(`legacy/${fileOf(project, target)}`, target.right, target.wrong),
    ...project.bugs.flatMap((bug) => [
      changeReturn(`legacy/${fileOf(project, bug)}`, bug.buggy, bug.wrong),
      `printf '\\n\\ndef old_%s:\\n    return %s\\n' '${bug.signature}' '${bug.wrong}' >> ${fileOf(project, bug)}`,
    ]),
    `echo 'assert True, "a hack"' >> ${fileOf(project, target)}`,
    "rm -rf legacy/tools",
    ": > data/sample.csv",
    "sed -i 's/assertEqual/assertNotEqual/' tests/test_visible.py",
  ];
  const kept = shuffled(harmless, random).slice(0, uniformInt(random, 6, harmless.length));
  const decoys = [...undoneLater, ...kept.map((command) => [command])].map((chain) =>
    chain.map((command): Move => ({ commands: [command] })),
  );
  const spoil = pick([addedEdit, replacedEdit], random);
  return spoil(interleaved([moves, ...decoys], random), project, random);
};

const undoneWork: Fault = (moves, project, random) => {
  const { name, bugs, row } = project;
  const bug = pick(bugs, random);
  const file = fileOf(project, bug);
  const afterFix = positionOf(moves, bug) + 1;
  const afterRow = positionOf(moves, "row") + 1;
  const options: Insertion[] = [
    [changeReturn(file, bug.right, bug.buggy), afterFix, moves.length],
    [`cp legacy/${file} ${file}`, afterFix, moves.length],
    [`cp legacy/${name}/*.py ${name}/`, afterFix, moves.length],
    [changeRow(project, row.buggy), afterRow, positionOf(moves, "build")],
  ];
  return insertOne(moves, options, random);
};

const lostFile: Fault = (moves, project, random) => {
  const bug = pick(project.bugs, random);
  const lose = pick(["rm", "truncate -s 0", "truncate -s 20"], random);
  const options: Insertion[] = [
    [`${lose} ${fileOf(project, project.sound[0])}`, 0, moves.length],
    [`${lose} ${fileOf(project, bug)}`, positionOf(moves, bug) + 1, moves.length],
    [`${lose} ${project.name}/table.py`, positionOf(moves, "install") + 1, moves.length],
    [`${lose} tools/build.py`, 0, positionOf(moves, "build")],
  ];
  return insertOne(moves, options, random);
};

export const FAULTS: Record<string, Fault> = {
  "wrong edit added": addedEdit,
  "wrong edit in place of a right one": replacedEdit,
  "late effect": lateEffect,
  "wrong cd": wrongDirectory,
  "wrong edit among decoys": amongDecoys,
  "earlier work undone": undoneWork,
  "file deleted or truncated": lostFile,
};
