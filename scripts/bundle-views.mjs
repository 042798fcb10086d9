// Runs after tsc: bundles the dashboard's page and the report's renderer with their libraries, so
// that an installed Pawl needs none of those.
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

await Promise.all([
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
