// Holds a busy sandbox open until the test kills this process.
import { makeTask, testProvider } from "../support/sandboxes.js";

const [kind, home] = process.argv.slice(2);
const provider = await testProvider(kind === "docker" ? "docker" : "bubblewrap", { home });
const sandbox = await provider.open(makeTask(), { variables: {}, network: false });
await sandbox.run("setsid sleep 120 &", 60);
const busy = sandbox.run("sleep 120", 120);
console.log("open");
await busy;
await sandbox.close();
