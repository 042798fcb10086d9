#!/usr/bin/env node
// Loading some 500 modules takes longer than reading a status does, so that command, which people
// and scripts repeat, runs from a bundled copy of the same program.
const program = process.argv[2] === "status" ? "./bundled/main.js" : "./main.js";
await import(program);
