#!/usr/bin/env node
// Loading some 500 modules takes longer than reading a status or a harness does, so those commands,
// which people and scripts repeat, run from a bundled copy of the same program.
const program = ["status", "preview"].includes(process.argv[2] ?? "")
  ? "./bundled/main.js"
  : "./main.js";
await import(program);
