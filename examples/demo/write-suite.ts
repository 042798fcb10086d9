import { writeSuite } from "./suite.js";

const [directory, ...extra] = process.argv.slice(2);

if (!directory || directory.startsWith("-") || extra.length > 0) {
  console.error("Usage: write-suite.js DIR");
  process.exit(2);
}
await writeSuite(directory);
