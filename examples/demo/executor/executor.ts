import type { DemoTask } from "../catalog.js";
import type { Chance } from "../chance.js";
import { type Call, type Conversation, offers, type Reply, say, stepsOf } from "../chat.js";
import type { SimulatedModel } from "../completion.js";
import { adviceIn, blockReason, Guidance } from "./guidance.js";
import { actionsFor, TEST_COMMAND } from "./moves.js";
import { decide } from "./policy.js";
import { Progress, testTool } from "./progress.js";

const MAX_TURNS = 16;
const MAX_SUBMITS = 3;
const MAX_TRIES_OF_AN_EDIT = 2;
const MAX_SKILLS = 6;
const SKILL_OPENING_CHANCE = 0.9;

export function simulatedExecutor(catalog: readonly DemoTask[]): SimulatedModel {
  return (conversation, chance) => {
    if (!offers(conversation, "bash")) return say("I need a bash tool to work on this.");
    const submits = stepsOf(conversation.turns).filter(({ name }) => name === "submit");
    if (submits.length >= MAX_SUBMITS || submits.some((step) => blockReason(step) === undefined)) {
      return say("I have nothing more to add.");
    }
    if (conversation.turns.length >= MAX_TURNS) return submit(conversation, "I am out of ideas.");

    const opening = conversation.opening.replace(/\s+/g, " ");
    const task = catalog.find(({ report }) => opening.includes(report));
    return task ? workOn(task, conversation, chance) : workOnUnknownTask(conversation);
  };
}

function workOn(task: DemoTask, conversation: Conversation, chance: Chance): Reply {
  const actions = actionsFor(task);
  const progress = new Progress(conversation, actions);
  const lastTurn = conversation.turns.slice(-1);
  const challenged =
    stepsOf(lastTurn).some((step) => blockReason(step) !== undefined) ||
    new Guidance(adviceIn(lastTurn)).addresses(task.weakness);

  const move = decide({ task, progress, guidance: Guidance.of(conversation), chance, challenged });
  if (typeof move !== "string") return submit(conversation, move.submit);

  const { thought, command } = actions[move];
  if (move === "look") return say(thought, ...skillsToOpen(conversation, chance), bash(command));
  if (move === "test") return say(thought, testTool(conversation) ?? bash(command));
  if (progress.count(move, "blocked") + progress.count(move, "failed") >= MAX_TRIES_OF_AN_EDIT) {
    return submit(conversation, "My edit does not go through.");
  }
  return say(thought, bash(command));
}

function workOnUnknownTask(conversation: Conversation): Reply {
  const command = ["ls", TEST_COMMAND][conversation.turns.length];
  if (command) return say("I will look at the project.", bash(command));
  return submit(conversation, "I am a simulated model, and can only solve the demo's tasks.");
}

function skillsToOpen(conversation: Conversation, chance: Chance): Call[] {
  if (!offers(conversation, "skill")) return [];
  const listing = conversation.system.split(/^#+ Skills$/m).at(-1) ?? "";
  return (listing.match(/(?<=^- )[\w-]+(?=: )/gm) ?? [])
    .filter((name) => chance.happens(`open ${name}`, SKILL_OPENING_CHANCE))
    .slice(0, MAX_SKILLS)
    .map((name) => ({ name: "skill", args: { name } }));
}

function bash(command: string): Call {
  return { name: "bash", args: { command } };
}

function submit(conversation: Conversation, remark: string): Reply {
  return offers(conversation, "submit") ? say(remark, { name: "submit", args: {} }) : say(remark);
}
