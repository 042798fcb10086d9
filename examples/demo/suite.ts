import { cp, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { packagePath } from "../../src/system/paths.js";
import { loadCatalog } from "./catalog.js";
import { taskFiles } from "./task-files.js";

/** Writes `tasks/` and `harness/` under the directory, over any earlier copy. */
export async function writeSuite(directory: string): Promise<void> {
  for (const task of loadCatalog()) {
    for (const [name, text] of Object.entries(taskFiles(task))) {
      const path = join(directory, "tasks", task.id, name);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text, { mode: name.endsWith(".sh") ? 0o755 : 0o644 });
    }
  }
  await cp(packagePath("examples", "demo", "harness"), join(directory, "harness"), {
    recursive: true,
  });
}
