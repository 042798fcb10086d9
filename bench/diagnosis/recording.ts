/** Makes real episodes, by running an evaluation whose model follows scripts. */
import { z } from "zod";
import type { Outcome, Pawl } from "../../src/client/index.js";
import { serveJson } from "../support.js";

export type SandboxKind = "docker" | "bubblewrap";

/** One episode: the commands to run on the task that has this instruction. */
export type Script = { instruction: string; commands: readonly string[] };

export type Recorded = { id: string; outcome: Outcome; failedTests: string[]; log: string };

const CONCURRENCY = 4;
const SCRIPT_MARK = /Following script (\d+)\./;

const requestSchema = z.object({
  messages: z.array(z.object({ role: z.string() })),
  tools: z.array(z.unknown()).default([]),
});

function completion(message: object, reason: string): string {
  return JSON.stringify({
    id: "scripted",
    object: "chat.completion",
    created: 0,
    model: "scripted",
    choices: [{ index: 0, finish_reason: reason, message: { role: "assistant", ...message } }],
    usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
  });
}

function scriptedModel(scripts: readonly Script[]): (body: string) => string {
  const begun = new Set<number>();
  return (body) => {
    const { messages, tools } = requestSchema.parse(JSON.parse(body));
    if (tools.length === 0) return completion({ content: "Ready." }, "stop");
    const step = messages.filter(({ role }) => role === "assistant").length;
    // Episodes of one task start alike, so each reply says which script its episode was given.
    const index =
      step > 0
        ? Number(SCRIPT_MARK.exec(body)?.[1])
        : scripts.findIndex(({ instruction }, at) => !begun.has(at) && body.includes(instruction));
    begun.add(index);
    const command = scripts[index]?.commands[step];
    const call =
      command === undefined
        ? { name: "submit", arguments: "{}" }
        : { name: "bash", arguments: JSON.stringify({ command }) };
    const calls = [{ id: `call_${step}`, type: "function", function: call }];
    return completion({ content: `Following script ${index}.`, tool_calls: calls }, "tool_calls");
  };
}

/** Plays the scripts in one run. Every task in the folder needs the same number of them. */
export async function record(
  pawl: Pawl,
  tasks: string,
  kind: SandboxKind,
  scripts: readonly Script[],
): Promise<(script: Script) => Recorded> {
  const recorded = new Map<Script | undefined, Recorded>();
  const repeats = scripts.length / new Set(scripts.map(({ instruction }) => instruction)).size;
  const maxTurns = Math.max(...scripts.map(({ commands }) => commands.length)) + 1;
  const server = await serveJson(scriptedModel(scripts));
  try {
    const executor = { model: "openai-compatible/scripted", baseUrl: server.baseUrl, maxTurns };
    const config = { tasks, executor, sandbox: kind, concurrency: CONCURRENCY };
    const { result } = await (await pawl.eval(config, { repeats })).wait();
    for (const { id } of result?.episodes ?? []) {
      const { journal, grade, work } = await pawl.episode(id);
      const script = scripts[Number(SCRIPT_MARK.exec(JSON.stringify(journal))?.[1])];
      if (grade && work?.ending === "submitted") recorded.set(script, { id, ...grade });
    }
  } finally {
    server.close();
  }
  return (script) => {
    const episode = recorded.get(script);
    if (!episode) throw new Error(`No episode was submitted and graded: ${script.instruction}`);
    return episode;
  };
}

export function requireOutcome(episode: Recorded, outcome: Outcome, script: Script): void {
  if (episode.outcome === outcome) return;
  const problem = `An episode should ${outcome}, but its outcome is ${episode.outcome}.`;
  throw new Error([problem, ...script.commands, episode.log].join("\n"));
}
