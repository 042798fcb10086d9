import { execFileSync } from "node:child_process";
import { bash, call, follow, taskOf } from "./project.js";

/** `npm run test:long` runs the tests that have a size at their full one. */
export const IS_LONG = process.env.PAWL_TEST_LONG === "1";

export const range = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** Feature N is the program `times/N`, which multiplies its argument by N. */
export const implement = (n, formula = `$1 * ${n}`) =>
  `mkdir -p times; echo 'echo $((${formula}))' > times/${n}`;

export const checkOf = (n) => `test "$(sh times/${n} 7)" = ${7 * n}`;

export const iterationOf = (request) => Number(/[Ii]teration (\d+)/.exec(taskOf(request))[1]);

/** Writes one claim for each feature of the specification that has none. */
export function qaModel(request) {
  const text = taskOf(request);
  const missing = [...text.matchAll(/^Feature (\d+):/gm)]
    .map(([, n]) => Number(n))
    .filter((n) => !text.includes(`- times-${n} (`));
  const claims = missing.map((n) =>
    call("claim", { id: `times-${n}`, claim: `times/${n} multiplies by ${n}`, check: checkOf(n) }),
  );
  return { calls: [...claims, call("submit")] };
}

/** Plans the first finding that is not settled. */
export function plannerModel(request) {
  const id = /not settled\n- (\S+)/.exec(taskOf(request))[1];
  const priorities = [{ goal: `Make ${id} hold`, findings: [id] }];
  return { calls: [call("plan", { priorities, acceptance: ["test -d times"] })] };
}

export const plannedFeature = (request) => Number(/Make times-(\d+)/.exec(taskOf(request))[1]);

export const diligent = (request) => follow(request, [bash(implement(plannedFeature(request)))]);

/** A repository without commits, a specification of so many features, and three scripted models. */
export async function buildingSetup(project, name, features, handlers = {}) {
  const text = range(features).map((n) => `Feature ${n}: \`sh times/${n} X\` prints X times ${n}.`);
  const repository = project.write(name, { "SPEC.md": text.join("\n") });
  const git = (...args) =>
    execFileSync("git", ["-C", repository, ...args])
      .toString()
      .trim();
  git("init", "--quiet");
  const executor = await project.model(handlers.executor ?? diligent);
  const planner = await project.model(handlers.planner ?? plannerModel);
  const qa = await project.model(handlers.qa ?? qaModel);
  const config = {
    executor: executor.settings,
    planner: planner.settings,
    qa: qa.settings,
    sandbox: project.sandbox,
  };
  const start = (options = {}, settings = {}) =>
    project.pawl.build(
      `${repository}/SPEC.md`,
      { ...config, ...settings },
      { id: name, repository, ...options },
    );
  return { repository, git, executor, planner, qa, config, start };
}
