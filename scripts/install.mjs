// Installs the locked dependencies, unless they are already in place.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modifiedAt("node_modules/.package-lock.json") < modifiedAt("package-lock.json")) {
  console.error("Installing dependencies. This happens once.");
  execFileSync("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], {
    // Standard output is kept for the command that was asked for.
    stdio: ["ignore", process.stderr, process.stderr],
  });
}
