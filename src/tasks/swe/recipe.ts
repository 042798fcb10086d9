/** Where each kind of row keeps its image, its repository and the way to run its tests. */
import { parsePatch } from "diff";
import { messageOf } from "../../domain/errors.js";
import { END_MARKER, EXIT_MARKER, START_MARKER } from "../../grading/swe/resolution.js";
import { quote } from "../../system/shell.js";
import { UnsupportedError } from "../unsupported.js";
import { classicRecipe, testArgument } from "./classic.js";
import type { SweRow } from "./row.js";

export const TESTBED = "/testbed";
export const CONDA_ROOTS = ["/opt/miniconda3", "/opt/conda"];

const DATA_FILE = /(\.(json|png|txt|md|jpe?g|pkl|ya?ml|toml)|csv)$/;
const GIT_HEADER = /^(diff --git|rename (from|to)|(new|deleted) file mode) .*/gm;

export type Recipe = {
  image: string;
  workdir: string;
  parser: string;
  ignoreDurations: boolean;
  /** The lines of a script that adds the hidden tests, and runs them between the markers. */
  evaluation: string[];
};

export function recipeOf(row: SweRow): Recipe {
  const { eval_script: script, install_config: config } = row;
  const named = row.image ?? row.image_name ?? row.docker_image;
  const onTestbed = (namespace: string): Omit<Recipe, "parser" | "evaluation"> => ({
    image: named ?? conventionalImage(namespace, row.instance_id),
    workdir: TESTBED,
    ignoreDurations: false,
  });

  if (script) {
    const parser = row.log_parser ?? lacks("log_parser");
    return { ...onTestbed("swebench"), parser, evaluation: notingExit(script.split("\n")) };
  }
  if (!config) {
    const { parser, prepare, test } =
      classicRecipe(row.repo, row.version ?? lacks("eval_script, install_config or version")) ??
      lacks(`eval_script or install_config, and Pawl knows no test command for ${row.repo}`);
    const evaluation = notingExit(inConda(row, prepare, [test]));
    return { ...onTestbed("swebench"), parser, evaluation };
  }

  const tests = config.test_cmd?.length ? config.test_cmd : lacks("install_config.test_cmd");
  if (config.base_image_name || named?.includes("swerebenchv2/")) {
    return {
      image: named ?? lacks("image_name"),
      workdir: `/${row.repo.split("/")[1]}`,
      parser: config.log_parser ?? lacks("install_config.log_parser"),
      ignoreDurations: true,
      evaluation: withHiddenTests(row, tests),
    };
  }
  const prepare = [...(config.eval_commands ?? []), ...(config.install ?? [])];
  return {
    ...onTestbed("swerebench"),
    parser: config.log_parser ?? "parse_log_pytest",
    evaluation: inConda(row, prepare, tests),
  };
}

function lacks(what: string): never {
  throw new UnsupportedError(`it has no ${what}`);
}

function conventionalImage(namespace: string, id: string): string {
  if (!/^[\w.-]+$/.test(id)) lacks("image, and its id cannot be part of an image's name");
  return `${namespace}/sweb.eval.x86_64.${id.toLowerCase().replaceAll("__", "_1776_")}:latest`;
}

/** Python rows give a runner, which is pointed at the files of the test patch. */
function inConda(row: SweRow, prepare: readonly string[], tests: readonly string[]): string[] {
  const files = patchedFiles(row.test_patch)
    .flatMap(({ after }) => (after === undefined || DATA_FILE.test(after) ? [] : after))
    .map((path) => quote(testArgument(row.repo, path)));
  return [
    `for conda in ${CONDA_ROOTS.join(" ")}; do`,
    '  [ -e "$conda/bin/activate" ] && source "$conda/bin/activate" && conda activate testbed && break',
    "done",
    ...prepare,
    `cd ${TESTBED}`,
    ...withHiddenTests(row, [[tests.join("\n").trim(), ...files].join(" ")]),
  ];
}

function withHiddenTests(row: SweRow, tests: readonly string[]): string[] {
  const paths = patchedFiles(row.test_patch).flatMap(({ before, after }) => [before, after]);
  const touched = [...new Set(paths)].flatMap((path) => (path === undefined ? [] : quote(path)));
  const restore = [
    `for path in ${touched.join(" ")}; do`,
    '  rm -rf -- "$path"',
    `  git --literal-pathspecs checkout -q ${row.base_commit} -- "$path" 2>/dev/null`,
    "done",
    'apply() { git apply --whitespace=nowarn "$@" /tests/test.patch; }',
    "apply || apply --recount --ignore-space-change || { echo 'The test patch does not apply.'; exit 1; }",
  ];
  return [
    ...(touched.length > 0 ? restore : []),
    `: '${START_MARKER}'`,
    ...tests,
    `: '${END_MARKER}'`,
  ];
}

/** SWE-bench also weighs the runner's exit status, which SWE-rebench does not. */
function notingExit(lines: readonly string[]): string[] {
  const end = lines.findIndex((line) => line.includes(END_MARKER));
  if (end < 0) lacks(`"${END_MARKER}" in its eval_script`);
  return lines.toSpliced(end, 1, "status=$?", lines[end] ?? "", `echo "${EXIT_MARKER}: $status"`);
}

function patchedFiles(patch: string): { before: string | undefined; after: string | undefined }[] {
  const pathOf = (name: string | undefined, absent: boolean | undefined): string | undefined =>
    absent || name === "/dev/null" ? undefined : name?.replace(/^[ab]\//, "");
  try {
    // Headers are enough, and the hunks of real rows do not always have the lengths that they state.
    return parsePatch(patch.match(GIT_HEADER)?.join("\n") ?? patch).map((file) => ({
      before: pathOf(file.oldFileName, file.isCreate),
      after: pathOf(file.newFileName, file.isDelete),
    }));
  } catch (error) {
    throw new UnsupportedError(`its test_patch is not a patch: ${messageOf(error)}`);
  }
}
