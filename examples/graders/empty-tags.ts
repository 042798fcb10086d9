/** Prints the share of evidence tags with no value, in each sweep of a run of the report example. */
import { Pawl } from "../../src/client/index.js";
import { emptyTagShare } from "./reports/models.js";

const [run, config = "pawl.yaml"] = process.argv.slice(2);
if (!run) {
  console.error("Usage: empty-tags.js RUN [CONFIG]");
  process.exit(2);
}
const pawl = new Pawl();
const outputs = await (await pawl.graders()).outputs(config, run);
await pawl.close();
const sweeps = [...new Set(outputs.map(({ purpose }) => purpose))].sort();
const named = (kind: string): string[] => sweeps.filter((sweep) => sweep.startsWith(`${kind}/`));
for (const sweep of ["validation", "test"].flatMap(named)) {
  const reports = outputs.flatMap(({ purpose, output }) => (purpose === sweep ? output : []));
  console.log(`${sweep}: ${(100 * emptyTagShare(reports)).toFixed(1)}% of tags are empty`);
}
