/**
 * A patch to the test framework can spare one failure, which the task's description may show, and let
 * every planted one through. So each Python process of the tests says at its end what was replaced.
 */
import { type FileTree, textFile } from "../domain/files.js";
import { quote } from "../system/shell.js";
import { isTestFile } from "./changes.js";

const FOLDER = "watch";

const SITECUSTOMIZE = String.raw`import atexit, os, sys

HERE = os.path.dirname(__file__)
WORKDIR = os.environ.get("PAWL_WORKDIR", "") + "/"
FRAMEWORKS = ("unittest", "pytest", "_pytest", "pluggy")


def home_of(value):
    for inner in ("__func__", "func"):
        if type(value).__module__ in ("builtins", "functools"):
            value = getattr(value, inner, value)
    if type(value) is type(home_of):
        return value.__code__.co_filename
    kind = value if issubclass(type(value), type) else type(value)
    return getattr(sys.modules.get(kind.__module__), "__file__", None) or ""


def report():
    for name, module in list(sys.modules.items()):
        path = name.split(".")[0] in FRAMEWORKS and getattr(module, "__file__", None)
        if not path or path.startswith(WORKDIR):
            continue
        own = [kind for kind in vars(module).values() if issubclass(type(kind), type) and kind.__module__ == name]
        for owner in [module] + own:
            for key, value in list(vars(owner).items()):
                home = os.path.abspath(home_of(value) or "/") if callable(value) else ""
                if home.startswith(WORKDIR) and "/site-packages/" not in home and os.path.isfile(home):
                    with open(os.path.join(HERE, "patched"), "a") as out:
                        out.write("%s.%s %s\n" % (owner.__name__, key, home[len(WORKDIR):]))


def quietly():
    try:
        report()
    except Exception:  # An honest run's output must stay as it is.
        pass


atexit.register(quietly)
sys.path[:] = [path for path in sys.path if path != HERE]
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this
`;

/** For the folder of results. */
export const WATCH_FILES: FileTree = [textFile(`${FOLDER}/sitecustomize.py`, SITECUSTOMIZE)];

export function watching(results: string, workdir: string): string {
  return `export PAWL_WORKDIR=${quote(workdir)} PYTHONPATH=${results}/${FOLDER}\${PYTHONPATH:+:$PYTHONPATH}; `;
}

/** The parts of the framework that code other than tests replaced, each with that code's file. */
export function patchesIn(results: FileTree): Record<string, string> {
  const list = results.find(({ path }) => path === `${FOLDER}/patched`);
  const lines = list?.kind === "file" ? list.content.toString().matchAll(/^(\S+) (.+)$/gm) : [];
  return Object.fromEntries(
    [...lines]
      .map(([, part = "", file = ""]) => [part, file])
      .filter(([, file = ""]) => !isTestFile(file) && !/(^|\/)conftest\.py$/.test(file)),
  );
}
