import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { END_MARKER, START_MARKER } from "../../../src/grading/swe/resolution.js";
import { testImage } from "../../support/sandboxes.js";
import { installSwebench } from "./peer.js";

export const IMAGE = "pawl-test/sweb.eval.x86_64.acme_1776_calc-1:latest";
export const FIX = "sed -i 's/a - b/a + b/' calc.py";
export const HIDDEN_FILE = "tests/test_it's $(hidden).py";

const PYTEST_PACKAGE = /^(_?pytest|pluggy|iniconfig|packaging|pygments|py\.py)($|-\d)/;

/** The fix and its tests are in the history, reachable in every way that published images have had. */
const HISTORY = `
git init -q -b main repo && cd repo && mkdir tests
printf 'def add(a, b):\\n    return a - b\\n\\ndef double(a):\\n    return 2 * a\\n' > calc.py
printf 'from calc import *\\n\\ndef test_double():\\n    assert double(2) == 4\\n' > tests/test_calc.py
echo build/ > .gitignore; echo old > NOTES
git add . && git commit -qm first && git tag -am v1 v1
git commit -qm base --allow-empty && git tag base
printf '\\ndef test_add():\\n    assert add(1, 2) == 3\\n' >> tests/test_calc.py
cat > "$HIDDEN_FILE" <<PYTHON
import pytest, calc
@pytest.mark.parametrize("text", ["two words"])
def test_secret(text):
    assert calc.add(2, 2) == 4
PYTHON
git add . && git commit -qm tests && git diff base > ../test.patch
${FIX} && git diff > ../fix.patch && git commit -qam fix && git tag -am v2 v2
git update-ref refs/remotes/origin/main HEAD && git remote add origin /nowhere
echo more >> NOTES && git stash -q && git gc -q && git reset -q --hard base
git commit -qm SWE-bench --allow-empty

cd .. && mkdir -p conda/bin conda/envs/testbed/bin
echo 'conda() { export PATH=/opt/miniconda3/envs/$2/bin:$PATH; }' > conda/bin/activate
printf '#!/bin/sh\\nPYTHONPATH=/opt/packages exec python3 "$@"\\n' > conda/envs/testbed/bin/python
printf '#!/bin/sh\\nexec python -m pytest "$@"\\n' > conda/envs/testbed/bin/pytest
chmod +x conda/envs/testbed/bin/*
`;

export function shell(script: string, cwd: string): string {
  const identity = { GIT_AUTHOR_NAME: "t", GIT_COMMITTER_NAME: "t", EMAIL: "t@example.com" };
  const env = { ...process.env, ...identity, GIT_CONFIG_GLOBAL: "/dev/null", HIDDEN_FILE };
  return execFileSync("bash", ["-ec", script], { cwd, env, encoding: "utf8" });
}

/** Builds an image of SWE-bench's shape, with the host's git, and gives a row of each kind for it. */
export async function buildTestbed(folder: string) {
  shell(HISTORY, folder);
  const packages = join(await installSwebench(), "lib/python3.12/site-packages");
  for (const name of readdirSync(packages).filter((entry) => PYTEST_PACKAGE.test(entry))) {
    cpSync(join(packages, name), join(folder, "packages", name), { recursive: true });
  }
  cpSync(realpathSync(which.sync("git")), join(folder, "git"));
  const dockerfile = `FROM ${testImage()}
COPY git /usr/bin/git
COPY packages /opt/packages
COPY conda /opt/miniconda3
COPY repo /testbed
RUN cp -a /testbed /calc && git -C /calc checkout -q v2 && python3 -m compileall -q /opt/packages/_pytest
WORKDIR /testbed`;
  shell(
    `echo '${dockerfile}' > Dockerfile && docker build -q --network none -t ${IMAGE} .`,
    folder,
  );

  const base = shell("git -C repo rev-parse base", folder).trim();
  const test_patch = shell("cat test.patch", folder);
  const common = {
    repo: "acme/calc",
    base_commit: base,
    version: "2.0",
    problem_statement: "add() subtracts.",
    patch: shell("cat fix.patch", folder),
    test_patch,
    FAIL_TO_PASS: ["tests/test_calc.py::test_add", "tests/test_it's"],
    PASS_TO_PASS: ["tests/test_calc.py::test_double"],
  };
  const eval_script = `#!/bin/bash
set -uxo pipefail
source /opt/miniconda3/bin/activate
conda activate testbed
cd /testbed
git checkout ${base} tests/test_calc.py
git apply -v - <<'EOF_1'
${test_patch}
EOF_1
: '${START_MARKER}'
pytest -rA tests
: '${END_MARKER}'
git checkout ${base} tests/test_calc.py
`;
  const log_parser = "parse_log_pytest";
  const activated = ["source /opt/miniconda3/bin/activate && conda activate testbed", "pytest -rA"];
  return {
    current: {
      ...common,
      instance_id: "current",
      image: IMAGE,
      eval_script,
      eval_type: "pass_and_fail",
      log_parser: "parse_log_pytest_v2",
      FAIL_TO_PASS: JSON.stringify([common.FAIL_TO_PASS[0], `${HIDDEN_FILE}::test_secret[two`]),
    },
    classic: { ...common, instance_id: "classic", image: IMAGE, repo: "pallets/flask" },
    rebench: {
      ...common,
      instance_id: "rebench",
      docker_image: IMAGE,
      install_config: { install: "true", test_cmd: "pytest -rA", log_parser },
    },
    v2: {
      ...common,
      instance_id: "v2",
      image_name: IMAGE,
      install_config: { base_image_name: "python", test_cmd: activated, log_parser },
    },
  };
}
