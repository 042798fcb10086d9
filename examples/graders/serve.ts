import { startSimulatedModels } from "../demo/server.js";
import { exampleModels, writeProjects } from "./projects.js";

const [directory, ...extra] = process.argv.slice(2);
if (!directory || directory.startsWith("-") || extra.length > 0) {
  console.error("Usage: serve.js DIR");
  process.exit(2);
}
const { baseUrl } = await startSimulatedModels({ models: exampleModels() });
await writeProjects(directory, baseUrl);
console.log(
  `Wrote code, sql and reports in ${directory}. Their simulated models are at ${baseUrl}.`,
);
