import { follow, outputsOf, taskOf } from "./project.js";

let evaluations = 0;

/**
 * Evaluates one harness on a task for each scenario. A scenario is `{ files, script }`, where the
 * script is a list of calls or a model handler, and the task's instruction is the scenario's name.
 */
export async function playScenarios(project, scenarios, { harness, executor, ...settings } = {}) {
  const folder = `scenarios-${++evaluations}`;
  const tasks = Object.entries(scenarios).map(([name, { files }]) => [
    name,
    { ...files, "instruction.md": name },
  ]);
  const model = await project.model((request) => {
    const script = scenarios[taskOf(request)]?.script;
    if (!script) return { content: "a plain answer" };
    return typeof script === "function" ? script(request) : follow(request, script);
  });
  const run = await project.pawl.eval({
    tasks: project.writeTasks(`${folder}/tasks`, Object.fromEntries(tasks)),
    harness: harness && project.write(`${folder}/harness`, { "AGENTS.md": "Work.", ...harness }),
    executor: { ...model.settings, ...executor },
    ...settings,
    sandbox: { ...project.sandbox, ...settings.sandbox },
  });
  const status = await run.wait();
  const requests = (name) => model.requests.filter((request) => taskOf(request) === name);
  const episode = (name) => status.result.episodes.find(({ task }) => task === name);
  return {
    status,
    model,
    requests,
    episode,
    outputs: (name) => outputsOf(requests(name).at(-1)),
    detail: (name) => project.pawl.episode(episode(name).id),
  };
}
