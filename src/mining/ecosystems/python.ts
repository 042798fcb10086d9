import { DEPENDENCIES } from "../../sandbox/dependencies.js";
import type { Ecosystem } from "./ecosystem.js";

const INSTALL = `for file in requirements*.txt {test,dev}[-_]requirements.txt requirements/{base,dev,test,tests}.txt tests/requirements.txt; do
  if [ -f "$file" ] && [[ $file != *doc* ]]; then pip install -r "$file"; fi
done
if [ -f setup.py ] || grep -qsE '^\\[(project|build-system)]' pyproject.toml; then
  SETUPTOOLS_SCM_PRETEND_VERSION=999 pip install --editable '.[test,tests,testing,dev]'
fi
for group in $(sed -n '/^\\[dependency-groups]/,/^\\[/p' pyproject.toml 2>/dev/null | grep -oE '^(test|tests|dev)\\b'); do
  pip install 'pip>=25.1'
  pip install --group "$group"
done`;

// An editable install keeps a copy of the README, which may be that of a later commit.
const FORGET_README = `for link in ${DEPENDENCIES}/lib/*/site-packages/*.dist-info/direct_url.json; do
  if grep -qs '"editable": *true' "$link"; then sed -i '/^$/q' "\${link%/*}/METADATA"; fi
done`;

export const python: Ecosystem = {
  language: "python",
  programs: ["python3"],
  markers: [],
  source: /\.pyi?$/,
  test: /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/,
  manifest:
    /^(pyproject\.toml|setup\.(py|cfg)|(tests\/)?[^/]*requirements[^/]*\.txt|requirements\/.*\.txt)$/,
  declarations: [/^\s*(async )?(def|class) (?<name>\w+)/, /^(?<name>[A-Za-z_]\w*)(: [^=]+)? = /],
  registry: {
    variables: /^(PIP|UV)_/,
    files: ["/etc/pip.conf", "~/.pip/pip.conf", "~/.config/pip/pip.conf"],
  },
  setup: {
    before: `python3 -m venv ${DEPENDENCIES}
export VIRTUAL_ENV=${DEPENDENCIES} UV_PROJECT_ENVIRONMENT=${DEPENDENCIES}
hash -r`,
    install: INSTALL,
    after: `[ -x ${DEPENDENCIES}/bin/pytest ] || pip install pytest\n${FORGET_README}`,
  },
  variables: { VIRTUAL_ENV: DEPENDENCIES, PYTHONPATH: "/app/src:/app" },
  beforeTests: "export PYTEST_ADDOPTS='-rfEpx --continue-on-collection-errors' COLUMNS=300",
  testCommand: () => "python -m pytest {tests}",
};
