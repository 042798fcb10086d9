import { execFileSync } from "node:child_process";
import { chmodSync, chownSync, copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { obtainTemporal } from "../src/service/temporal-binary.js";
import { createCondaPrefix } from "../src/system/conda.js";
import { packagePath } from "../src/system/paths.js";
import { createProject } from "./support/project.js";

const NOBODY = 65_534;
const TIMEOUT_MS = 900_000;
const project = createProject();
const { root } = project;
afterAll(() => project.dispose());

const run = (cwd, command, options = {}) =>
  execFileSync(command[0], command.slice(1), { cwd, encoding: "utf8", stdio: "pipe", ...options });

const PROGRAM = `import { compareOutcomes, InputError, Pawl, type RunStatus } from "pawl";
const pawl = new Pawl({ home: "library-home" });
const runs: RunStatus[] = await pawl.list();
const refused: boolean = await pawl.status("none").then(() => false, (error) => error instanceof InputError);
// @ts-expect-error The types are real ones.
const wrong: number = pawl.status;
console.log(JSON.stringify({ runs, refused, compares: typeof compareOutcomes, wrong: typeof wrong }));
await pawl.close();
`;

beforeAll(async () => {
  // Another user must be able to run all of it, and root's own cache is closed to them.
  chmodSync(root, 0o755);
  for (const major of [20, 24]) {
    await createCondaPrefix(join(root, `node-${major}`), [`nodejs=${major}`, "bubblewrap"]);
    copyFileSync((await obtainTemporal()).binary, join(root, `node-${major}/bin/temporal`));
  }
  run(packagePath(), ["npm", "pack", "--pack-destination", root]);
  const tarball = join(
    root,
    readdirSync(root).find((name) => name.endsWith(".tgz")),
  );
  for (const [name, source] of Object.entries({ tarball, git: `git+file://${packagePath()}` })) {
    const folder = project.write(name, { "package.json": '{ "type": "module" }' });
    run(folder, ["npm", "install", "--no-audit", "--no-fund", source]);
  }
}, TIMEOUT_MS);

it.each([
  ["tarball", 20, "root"],
  ["tarball", 24, "nobody"],
  ["git", 20, "nobody"],
  ["git", 24, "root"],
])(
  "runs the demo from the %s on Node %i as %s",
  (source, major, user) => {
    const home = join(root, `${source}-${major}`);
    mkdirSync(home);
    const uid = user === "root" ? 0 : NOBODY;
    chownSync(home, uid, uid);
    const PATH = `${root}/node-${major}/bin:/usr/bin:/bin`;
    const options = {
      uid,
      gid: uid,
      env: { HOME: home, PATH, DOCKER_HOST: project.environment.DOCKER_HOST },
    };
    const pawl = (...args) =>
      run(home, [join(root, source, "node_modules/.bin/pawl"), ...args], options);
    expect(run(home, ["node", "--version"], options)).toMatch(`v${major}.`);
    try {
      expect(JSON.parse(pawl("demo", "--id", "demo", "--rounds", "1", "--json"))).toMatchObject({
        state: "completed",
        outcomes: { error: 0 },
        result: { test: { verdict: expect.any(String) } },
      });
      expect(pawl("report", "demo", "--out", "-")).toContain("<style>");
    } finally {
      pawl("down");
    }
  },
  TIMEOUT_MS,
);

it(
  "type-checks and runs a program that imports the library",
  () => {
    const folder = project.write("tarball", { "main.ts": PROGRAM });
    const strict = ["--strict", "--module", "nodenext", "--target", "es2022"];
    run(folder, [packagePath("node_modules/.bin/tsc"), ...strict, "main.ts"]);
    expect(JSON.parse(run(folder, [process.execPath, "main.js"]))).toEqual({
      runs: [],
      refused: true,
      compares: "function",
      wrong: "function",
    });
  },
  TIMEOUT_MS,
);
