import { evolvingConfig, inventive } from "./evolving.js";
import { answerTasks, call, follow, taskOf } from "./project.js";

export const write = (path, content) => call("write_file", { path, content });

export const tool = (body) =>
  `export const description = "One of my own.";\nexport async function run(args, ctx) { ${body} }\n`;

export const roundOf = (request) => Number(/ound (\d+)/.exec(taskOf(request))[1]);
export const isSelfUpdate = (request) => taskOf(request).startsWith("Self-update");
export const offered = (request) => request.tools.map((entry) => entry.function.name);

/** A small run whose self-update after round N makes the calls `updates[N]`, and then submits. */
export async function selfUpdatingConfig(
  project,
  updates,
  { candidate = inventive, aside = () => ({ content: "an aside" }), ...handlers } = {},
) {
  const optimizer = (request) => {
    if (request.tools.length === 0) return aside(request);
    if (!isSelfUpdate(request)) return candidate(request);
    const script = updates[roundOf(request)] ?? [];
    return typeof script === "function" ? script(request) : follow(request, script);
  };
  const made = await evolvingConfig(project, { ...handlers, optimizer });
  const config = {
    ...made.config,
    tasks: project.writeTasks("few-tasks", answerTasks(4)),
    split: { train: 2, validation: 1, test: 1 },
    selfEvolution: true,
    attribution: false,
    rounds: Object.keys(updates).length + 1,
    candidates: 1,
  };
  const candidateRequests = (round) =>
    made.optimizer.requests.filter(
      (request) => request.tools.length > 0 && !isSelfUpdate(request) && roundOf(request) === round,
    );
  const updateRequests = (round) =>
    made.optimizer.requests.filter(
      (request) => isSelfUpdate(request) && roundOf(request) === round,
    );
  return { ...made, config, candidateRequests, updateRequests };
}
