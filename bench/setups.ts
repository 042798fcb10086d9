/**
 * For each repository that is named, and each program: whether its set-up loads, whether the first
 * request under Pawl is the program's own, and whether `preview` foretold its rules and skills.
 */
import { basename, delimiter, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { diffLines } from "diff";
import { Pawl, type Preview } from "../src/client/index.js";
import { messageOf } from "../src/domain/errors.js";
import { verbatimLines } from "../src/outside/preflight.js";
import { KEY_VARIABLE, runBothWays, type Trial } from "./setups/both-ways.js";
import { type Agent, DIRECT } from "./setups/direct.js";
import { installPrograms } from "./setups/programs.js";
import { withScratchHome } from "./support.js";

const SHOWN_LINES = 12;
const RULES_HEADING =
  /^(?:Contents of|Instructions from:|--- Context from:) \/app\/(.+?)(?: \(| ---$|$)/gm;

type Result = {
  repository: string;
  agent: Agent;
  loads: boolean;
  matches: boolean;
  foretold: boolean;
  problems: string[];
};

async function tryOne(trial: Trial): Promise<Result> {
  const { pawl, agent, repository } = trial;
  const result = {
    repository: basename(repository),
    agent,
    loads: false,
    matches: false,
    foretold: false,
  };
  try {
    const config = { tasks: join(trial.scratch, "tasks"), harness: repository, layout: agent };
    const preview = await pawl.preview(config, { agent });
    result.loads = true;
    const {
      direct: [own = ""],
      underPawl: [given = ""],
    } = await runBothWays(trial);
    const differences = diffLines(own, given).flatMap(({ added, removed, value }) =>
      added || removed
        ? value
            .trimEnd()
            .split("\n")
            .map((line) => `${added ? "+" : "-"} ${line.slice(0, 200)}`)
        : [],
    );
    const surprises = surprisesIn(own, preview);
    const problems = [...differences.slice(0, SHOWN_LINES), ...surprises];
    return {
      ...result,
      matches: own !== "" && own === given,
      foretold: surprises.length === 0,
      problems,
    };
  } catch (error) {
    return { ...result, problems: [messageOf(error)] };
  }
}

/** Where the program's own request disagrees with the preview. */
function surprisesIn(request: string, { rules, files, skills }: Preview): string[] {
  const holds = (text: string): boolean =>
    request.includes(JSON.stringify(text).slice(1, -1).replaceAll("\\n", "\n"));
  const sent = [...request.matchAll(RULES_HEADING)].map(([, path]) => path);
  const known = files.filter(
    ({ arrives, why }) => arrives === "start" || why?.includes("project's own file"),
  );
  return [
    ...rules
      .filter(({ text }) => !verbatimLines(text).every(holds))
      .map(({ path }) => `not sent: ${path}`),
    ...sent
      .filter((path) => ![...known, ...rules].some((file) => file.path === path))
      .map((path) => `not foretold: ${path}`),
    ...files.flatMap(({ path }) => {
      const name = /^\.\w+\/skills\/(.+)\/SKILL\.md$/.exec(path)?.[1];
      const isListed = new RegExp(
        `^- ${name}\\b(?!-)|\\(file: r\\d+/${name}/SKILL|<location>/app/.*/${name}/SKILL`,
        "m",
      ).test(request);
      return name && isListed !== skills.some((skill) => skill.path.endsWith(`/${name}/SKILL.md`))
        ? `skill ${isListed ? "" : "not "}listed: ${path}`
        : [];
    }),
  ];
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { json: { type: "boolean" }, agent: { type: "string", multiple: true } },
});
if (positionals.length === 0) throw new Error("Name one or more checked-out repositories.");
const agents = (Object.keys(DIRECT) as Agent[]).filter(
  (agent) => values.agent?.includes(agent) ?? true,
);
const PATH = [await installPrograms(), process.env.PATH].join(delimiter);
const environment = { PATH, [KEY_VARIABLE]: "none" };

const results = await withScratchHome(async (_, scratch) => {
  const pawl = new Pawl({ home: join(scratch, "home"), environment });
  const all: Result[] = [];
  for (const folder of positionals) {
    for (const agent of agents) {
      const result = await tryOne({
        pawl,
        environment,
        scratch,
        agent,
        repository: resolve(folder),
      });
      console.error(
        [
          `${result.repository} ${agent}: ${result.matches ? "matches" : "DIFFERS"}`,
          ...result.problems,
        ].join("\n    "),
      );
      all.push(result);
    }
  }
  await pawl.close();
  return all;
});

const totals = agents.map((agent) => {
  const count = (field: keyof Result): number =>
    results.filter((result) => result.agent === agent && result[field]).length;
  return {
    agent,
    repositories: positionals.length,
    loads: count("loads"),
    matches: count("matches"),
    foretold: count("foretold"),
  };
});
if (values.json) console.log(JSON.stringify({ totals, results }, null, 2));
else console.table(totals);
