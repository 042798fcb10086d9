// Runs after tsc: bundles the dashboard's page and the report's renderer with their libraries, so
// that an installed Pawl needs none of those. It also bundles the program that `status` and `preview` run.
import { readFile, rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const shared = {
  absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
  outbase: "src",
  outdir: "dist/src",
  bundle: true,
  minify: true,
  format: "esm",
  jsx: "automatic",
  logLevel: "warning",
};
const page = ["main.tsx", "page.css", "index.html", "icon.svg"];

/** What those load, of many small modules. The other dependencies stay where they are. */
const AT_START = ["zod", "kysely", "diff", "log-update", "commander", "tar-stream", "yaml"];
const { dependencies } = JSON.parse(await readFile(new URL("../package.json", import.meta.url)));
await rm(new URL("../dist/src/cli/bundled", import.meta.url), { recursive: true, force: true });

await Promise.all([
  build({
    ...shared,
    entryPoints: ["src/cli/main.ts"],
    outbase: "src/cli",
    outdir: "dist/src/cli/bundled",
    platform: "node",
    splitting: true,
    keepNames: true,
    banner: {
      js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
    },
    external: [
      ...Object.keys(dependencies).filter((name) => !AT_START.includes(name)),
      "../dashboard/*",
      "../report/*",
    ],
  }),
  build({
    ...shared,
    entryPoints: page.map((file) => `src/dashboard/web/${file}`),
    loader: { ".html": "copy", ".svg": "copy" },
  }),
  // It takes the place of what tsc made of the same file.
  build({
    ...shared,
    entryPoints: ["src/report/html.tsx", "src/report/report.css"],
    external: ["node:*"],
  }),
]);
