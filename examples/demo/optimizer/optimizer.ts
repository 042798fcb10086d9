import type { Chance } from "../chance.js";
import { type Call, type Conversation, offers, type Reply, type Step, say } from "../chat.js";
import type { SimulatedModel } from "../completion.js";
import { drawEdit } from "./draw.js";
import { findingsIn, roundBeforeHarm, tasksInIndex } from "./evidence.js";
import type { Files } from "./forms.js";
import { announce, CHECK_TOOL, isCheck, isError, type Plan, Recall } from "./recall.js";
import type { Repertoire } from "./repertoire.js";
import { updateItself } from "./self-update.js";

const INDEX = "evidence/index.md";
const HISTORY = "evidence/history.md";
const EDITED_IN_PLACE = ["AGENTS.md", "notes.md", "hooks.js"];

const EPISODES_READ = 6;
const MAX_EDITS = 8;
const GO_BACK_CHANCE = 0.6;
const VERIFY_CHANCE = 0.9;
const REDRAW_CHANCE = 0.9;

type Desk = { conversation: Conversation; recall: Recall; repertoire: Repertoire; chance: Chance };

export function simulatedOptimizer(repertoire: Repertoire): SimulatedModel {
  return (conversation, chance) => {
    if (!offers(conversation, "write_file")) {
      return say("I am a simulated model, and can only edit harnesses.");
    }
    const recall = new Recall(conversation);
    if (!offers(conversation, "propose")) return updateItself(conversation, recall, chance);
    const desk = { conversation, recall, repertoire, chance };
    if (!recall.called("read_file")) return say("First, the evidence.", read(INDEX), read(HISTORY));
    if (!recall.called("list_files")) return study(desk);

    const { plan } = recall;
    if (!plan) return edit(desk, "I have an idea.");
    const last = plan.since.findLast((step) => isCheck(step) || step.name === "propose");
    if (!last) return verifyOrPropose(desk, plan);
    return isCheck(last) ? afterVerify(desk, plan, last) : afterPropose(desk, plan, last);
  };
}

function study({ conversation, recall, chance }: Desk): Reply {
  const round = roundBeforeHarm(recall.text(HISTORY));
  const goesBack =
    round !== undefined &&
    offers(conversation, "start_from") &&
    chance.happens("go back", GO_BACK_CHANCE);
  const failing = chance.shuffled("episodes", tasksInIndex(recall.text(INDEX), "FAIL"));
  return say(
    goesBack ? "The last round did harm, so I will go back." : "Now the harness and some failures.",
    ...(goesBack ? [{ name: "start_from", args: { round } }] : []),
    ...(offers(conversation, "digest") ? [{ name: "digest", args: {} }] : []),
    { name: "list_files", args: {} },
    ...EDITED_IN_PLACE.map(read),
    ...failing.slice(0, EPISODES_READ).map((task) => read(`evidence/episodes/${task}.md`)),
  );
}

/** Each edit is made on the base, so writing it also undoes the one before. */
function edit({ conversation, recall, repertoire, chance }: Desk, remark: string): Reply {
  const { base, failures, draft } = recall;
  const focus = /focus.*/i.exec(conversation.opening)?.[0] ?? "";
  const drawn =
    recall.editsDrawn < MAX_EDITS && drawEdit({ repertoire, base, failures, focus, chance });
  if (!drawn) return say("I have no more ideas.");
  const calls = callsToTurn(draft, drawn.files);
  // Drawing the same edit again changes no file, and a reply needs a call to keep the turn.
  return say(`${remark}\n${announce(drawn)}`, ...(calls.length > 0 ? calls : [read(INDEX)]));
}

function verifyOrPropose({ conversation, recall, chance }: Desk, plan: Plan): Reply {
  const passing = chance.shuffled("control", tasksInIndex(recall.text(INDEX), "PASS"));
  const tasks = [...plan.targets, ...passing.slice(0, 1)].slice(0, recall.verifiable);
  if (tasks.length === 0 || !chance.happens("verify", VERIFY_CHANCE)) {
    return propose(plan.summary, plan.targets);
  }
  if (offers(conversation, CHECK_TOOL)) {
    const args = { targets: plan.targets, limit: recall.verifiable };
    return say("I will check that with my own tool.", { name: CHECK_TOOL, args });
  }
  return say("I will check that by running it.", { name: "verify", args: { tasks } });
}

function afterVerify(desk: Desk, plan: Plan, report: Step): Reply {
  if (isError(report)) return edit(desk, "That edit was sent back.");
  const findings = findingsIn(report.output);
  const found = [...findings.values()];
  const works = found.includes("fixed") && !found.includes("broken");
  const mayRedraw = desk.recall.verifiable > 0 && desk.recall.editsDrawn < MAX_EDITS;
  if (!works && mayRedraw && desk.chance.happens("redraw", REDRAW_CHANCE)) {
    return edit(desk, "That did not help, so I will undo it.");
  }
  const unrefuted = plan.targets.filter((task) => findings.get(task) !== "still fails");
  return propose(plan.summary, unrefuted);
}

function afterPropose(desk: Desk, plan: Plan, answer: Step): Reply {
  if (!isError(answer)) return say("My proposal is in.");
  const { expectedFixes } = answer.args;
  const predicted = Array.isArray(expectedFixes) && expectedFixes.length > 0;
  if (predicted && /verify|refuted/.test(answer.output)) return propose(plan.summary, []);
  return edit(desk, "That edit was sent back.");
}

function callsToTurn(from: Files, into: Files): Call[] {
  const removed = [...from.keys()].filter((path) => !into.has(path));
  const written = [...into].filter(([path, text]) => text !== null && text !== from.get(path));
  return [
    ...removed.map((path) => ({ name: "delete_file", args: { path } })),
    ...written.map(([path, content]) => ({ name: "write_file", args: { path, content } })),
  ];
}

function read(path: string): Call {
  return { name: "read_file", args: { path } };
}

function propose(summary: string, expectedFixes: readonly string[]): Reply {
  return say("This is my proposal.", { name: "propose", args: { summary, expectedFixes } });
}
