// Runs after tsc: bundles the workflows, so that no worker has to, and makes the CLI executable.
import { chmod, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";

const root = fileURLToPath(new URL("..", import.meta.url));
const INLINE_MAP = "//# sourceMappingURL=data:application/json;charset=utf-8;base64,";

/** The worker needs the source map, so its build paths are made relative instead of dropping it. */
function withoutBuildPaths(bundle) {
  const mapStart = bundle.lastIndexOf(INLINE_MAP);
  if (mapStart === -1) throw new Error("The workflow bundle has no inline source map.");
  const map = Buffer.from(bundle.slice(mapStart + INLINE_MAP.length), "base64").toString();
  const relativeMap = map.replaceAll(root, "");
  return bundle.slice(0, mapStart) + INLINE_MAP + Buffer.from(relativeMap).toString("base64");
}

const { code } = await bundleWorkflowCode({
  workflowsPath: join(root, "dist/src/workflows/index.js"),
  logger: new DefaultLogger("WARN"),
});

// A running service may restart its worker at any moment, and must not find half a bundle.
const bundlePath = join(root, "dist/workflows.js");
await writeFile(`${bundlePath}.${process.pid}`, withoutBuildPaths(code));
await rename(`${bundlePath}.${process.pid}`, bundlePath);
for (const file of ["launch.js", "main.js"]) await chmod(join(root, "dist/src/cli", file), 0o755);
