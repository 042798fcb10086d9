/** Classic SWE-bench rows hold no commands. These are the ones that `swebench` 4.1.0 looks up. */

export type ClassicRecipe = { parser: string; prepare: string[]; test: string };

const EDITABLE = "python -m pip install -e .";
const PYTEST = "pytest -rA";
const UTF8_LOCALE = "export LANG=en_US.UTF-8 LC_ALL=en_US.UTF-8 LANGUAGE=en_US:en";

const recipe = (parser: string, install = EDITABLE, test = PYTEST): ClassicRecipe => ({
  parser: `parse_log_${parser}`,
  prepare: [install],
  test,
});

function django(version: string): ClassicRecipe {
  const settings = version === "1.9" ? "" : " --settings=test_sqlite --parallel 1";
  const base = recipe("django", EDITABLE, `./tests/runtests.py --verbosity 2${settings}`);
  if (/^1\.[4-6]$/.test(version)) return { ...base, prepare: ["python setup.py install"] };
  if (/^[12]\./.test(version)) {
    return {
      ...base,
      prepare: [`${UTF8_LOCALE} PYTHONIOENCODING=utf8`, "python setup.py install"],
    };
  }
  const locale = ["sed -i '/en_US.UTF-8/s/^# //g' /etc/locale.gen && locale-gen", UTF8_LOCALE];
  return version.startsWith("3.") ? { ...base, prepare: [...locale, EDITABLE] } : base;
}

function matplotlibInstall(version: string): string {
  if (/^[12]\./.test(version)) return "python setup.py build; python setup.py install";
  const meson = /^3\.[89]$/.test(version);
  return meson ? 'python -m pip install --no-build-isolation -e ".[dev]"' : EDITABLE;
}

const RECIPES: Record<string, (version: string) => ClassicRecipe> = {
  "astropy/astropy": (version) =>
    recipe(
      "astropy",
      `${EDITABLE}[test] --verbose`,
      /^[01]\./.test(version) ? `${PYTEST} -vv -o console_output_style=classic --tb=no` : PYTEST,
    ),
  "django/django": django,
  "marshmallow-code/marshmallow": () => recipe("marshmallow", `${EDITABLE}[dev]`),
  "matplotlib/matplotlib": (version) => recipe("matplotlib", matplotlibInstall(version)),
  "mwaskom/seaborn": (version) =>
    recipe("seaborn", version === "0.11" ? EDITABLE : `${EDITABLE}[dev]`, "pytest --no-header -rA"),
  "pallets/flask": () => recipe("flask"),
  "psf/requests": () => recipe("requests", "python -m pip install ."),
  "pvlib/pvlib-python": () => recipe("pvlib", `${EDITABLE}[all]`),
  "pydata/xarray": () => recipe("xarray"),
  "pydicom/pydicom": () => recipe("pydicom"),
  "pylint-dev/astroid": () => recipe("astroid"),
  "pylint-dev/pylint": () => recipe("pylint"),
  "pytest-dev/pytest": () => recipe("pytest"),
  "pyvista/pyvista": () => recipe("pyvista"),
  "scikit-learn/scikit-learn": () =>
    recipe("scikit", "python -m pip install -v --no-use-pep517 --no-build-isolation -e ."),
  "sphinx-doc/sphinx": () =>
    recipe("sphinx", `${EDITABLE}[test]`, "tox --current-env -epy39 -v --"),
  "sqlfluff/sqlfluff": () => recipe("sqlfluff"),
  "sympy/sympy": () =>
    recipe(
      "sympy",
      EDITABLE,
      "PYTHONWARNINGS='ignore::UserWarning,ignore::SyntaxWarning' bin/test -C --verbose",
    ),
};

export function classicRecipe(repository: string, version: string): ClassicRecipe | undefined {
  return RECIPES[repository.toLowerCase()]?.(version);
}

/** Django's runner takes modules below `tests/`, where the others take paths. */
export function testArgument(repository: string, path: string): string {
  if (repository.toLowerCase() !== "django/django") return path;
  return path.replace(/^tests\/|\.py$/g, "").replaceAll("/", ".");
}
