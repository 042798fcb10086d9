import type { Chance } from "../chance.js";
import { type Call, type Conversation, offers, type Reply, say, stepsOf } from "../chat.js";
import { CHECK_TOOL, isError, type Recall } from "./recall.js";

const REVIEW = "evidence/self-review.md";
const TOOL_PATH = `tools/${CHECK_TOOL}.js`;
const SLIP_CHANCE = 0.25;
const DIRECTIONS = ["missing behaviour", "harmful actions", "mechanical faults"];

const TOOL_SOURCE = `export const description = "Try the draft on its targets and on a task that passes.";
export const parameters = {
  type: "object",
  properties: {
    targets: { type: "array", items: { type: "string" } },
    limit: { type: "integer", description: "the most tasks to run" },
  },
};

export async function run({ targets, limit }, ctx) {
  const index = await ctx.read_file({ path: "evidence/index.md" });
  const passing = index.match(/(?<=^- PASS )\\S+/gm) ?? [];
  const control = passing[Math.floor(Math.random() * passing.length)] ?? [];
  return ctx.verify({ tasks: targets.concat(control).slice(0, limit) });
}
`;

/** Reads its review, notes a lesson, shares out the directions, and builds one tool. */
export function updateItself(conversation: Conversation, recall: Recall, chance: Chance): Reply {
  if (!recall.called("read_file")) {
    const reads = [REVIEW, "notes.md", TOOL_PATH].map((path) => ({
      name: "read_file",
      args: { path },
    }));
    return say("First, how I did.", ...reads);
  }
  const last = stepsOf(conversation.turns).at(-1);
  const submit = { name: "submit", args: {} };
  if (last?.name === "submit" && isError(last)) {
    return say("I will repair that.", write(TOOL_PATH, TOOL_SOURCE), submit);
  }
  if (recall.called("write_file")) return say("That is all.", submit);

  const buildsTool = offers(conversation, "verify") && recall.text(TOOL_PATH) === "";
  const source = chance.happens("slip", SLIP_CHANCE)
    ? TOOL_SOURCE.replace(/}\n$/, "")
    : TOOL_SOURCE;
  return say(
    "I will keep what I learnt.",
    write("notes.md", notesFor(conversation, recall, chance)),
    ...(buildsTool ? [write(TOOL_PATH, source)] : []),
  );
}

function notesFor({ opening }: Conversation, recall: Recall, chance: Chance): string {
  const round = /after round (\d+)/.exec(opening)?.[1];
  const tallies = recall.text(REVIEW).matchAll(/(\d+) of (\d+) predicted fixes passed/g);
  const [passed, predicted] = [...tallies].reduce<[number, number]>(
    ([a, b], [, hits, claims]) => [a + Number(hits), b + Number(claims)],
    [0, 0],
  );
  return `${[
    ...(recall.text("notes.md").match(/^- After round .*/gm) ?? []),
    `- After round ${round}, ${passed} of my ${predicted} predicted fixes had come true.`,
    ...chance
      .shuffled("directions", DIRECTIONS)
      .map((aim, index) => `Candidate ${index + 1}: ${aim}.`),
  ].join("\n")}\n`;
}

function write(path: string, content: string): Call {
  return { name: "write_file", args: { path, content } };
}
