// A worker that runs no workflows. It shows what it was given as a digest, so no key is written.
import { createHash } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectToSupervisor } from "../../dist/src/service/worker-link.js";

const link = await connectToSupervisor();
const asked = (name) => existsSync(join(link.home, name));
if (asked("crash")) throw new Error("the stand-in was told to crash");

function showVariables() {
  const variables = JSON.stringify(link.variablesFor("run") ?? null);
  const digest = createHash("sha256").update(variables).digest("hex");
  writeFileSync(join(link.home, `variables-${process.pid}`), digest);
}
showVariables();
process.on("SIGUSR2", showVariables);

// Blocks the event loop for good.
process.on("SIGWINCH", () => {
  writeFileSync(join(link.home, "frozen"), "");
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
});

link.reportActivity(asked("busy"));
setInterval(() => link.reportActivity(asked("busy")), 50);
link.ready();

await link.stopRequested;
writeFileSync(join(link.home, "stopped-gracefully"), "");
process.exit(0);
