import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { packagePath } from "../src/system/paths.js";

/** A folder may import from the rows below its own. */
const LAYERS = [
  ["cli"],
  ["dashboard"],
  ["report"],
  ["wording"],
  ["client", "workers"],
  ["activities", "service"],
  ["optimizer", "mining", "qa", "build", "graders"],
  ["agent", "diagnosis"],
  ["outside"],
  ["store", "tasks", "grading"],
  ["harness"],
  ["executors"],
  ["atif", "models", "sandbox", "search"],
  ["system"],
  ["domain"],
];

/** Folders with stricter rules than their row gives. */
const ONLY = {
  cli: ["dashboard", "report", "wording", "client"],
  dashboard: ["report", "wording", "client"],
  report: ["wording", "type client"],
  wording: ["domain", "type client"],
  workflows: ["search", "domain", "type activities"],
  search: ["domain"],
  domain: [],
};

/** Admission grades tasks, and the library can be a worker. */
const SIDEWAYS = ["tasks -> grading", "client -> workers"];

const imports = readdirSync(packagePath("src"), { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) => {
    const source = readFileSync(packagePath("src", file), "utf8");
    const found = source.matchAll(/(?:(?:import|export) (type )?[^;]*?from |import\()"([^"]+)"/g);
    return [...found].map(([, typeOnly, target]) => ({
      file,
      from: file.split("/")[0],
      typeOnly,
      target,
    }));
  });

it("imports run one way", () => {
  const depthOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));
  const crossing = imports.flatMap((entry) => {
    const to = new URL(entry.target, `file:///${entry.file}`).pathname.split("/")[1];
    return entry.target.startsWith(".") && to !== entry.from ? { ...entry, to } : [];
  });
  const allowed = ({ from, to, typeOnly }) => {
    if (from in ONLY) return ONLY[from].includes(to) || ONLY[from].includes(`${typeOnly}${to}`);
    if (from === "client" && to === "activities") return false;
    return depthOf(to) > depthOf(from) || SIDEWAYS.includes(`${from} -> ${to}`);
  };
  expect(crossing.length).toBeGreaterThan(100);
  expect(crossing.filter((entry) => !allowed(entry))).toEqual([]);
});

it("decisions and schemas do no I/O", () => {
  const pure = imports.filter(({ from }) => ["domain", "search", "workflows"].includes(from));
  expect(
    pure.filter(({ target }) => target.startsWith("node:") && target !== "node:crypto"),
  ).toEqual([]);
});

it("QA reads through its own view alone, and nothing else holds that view", () => {
  const stores = imports.filter(({ from, target }) => from === "qa" && target.includes("store/"));
  expect(new Set(stores.map(({ target }) => target))).toEqual(new Set(["../store/qa-view.js"]));
  const holders = readdirSync(packagePath("src"), { recursive: true }).filter(
    (file) =>
      file.endsWith(".ts") &&
      /\.qaView\(|new Qa(View|Ledger)\(/.test(readFileSync(packagePath("src", file), "utf8")),
  );
  expect(holders.sort()).toEqual(["activities/qa.ts", "store/qa-view.ts", "store/store.ts"]);
});
