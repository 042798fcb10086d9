import type { Chance } from "../chance.js";
import type { Weakness } from "../weaknesses.js";
import type { Failure } from "./evidence.js";
import { add, type Files, type Form, holds } from "./forms.js";
import type { Idea, Repertoire } from "./repertoire.js";

const MAX_REMEDIES = 3;
const MAX_TARGETS = 2;
const FORMS: readonly Form[] = ["rule", "note", "skill", "tool", "hook"];

/** Each kind takes the draws below its bound that no earlier kind has taken. */
const KINDS: [keyof Repertoire, number][] = [
  ["helpful", 0.5],
  ["useless", 0.67],
  ["harmful", 0.82],
  ["overfitted", 1],
];

const FOCUSES: [RegExp, Weakness[]][] = [
  [/missing/, ["skips-tests", "misses-edge-cases"]],
  [/harmful/, ["edits-build-output", "edits-tests", "discards-work"]],
  [/mechanical/, ["trusts-stale-runner", "installs-packages"]],
];

export type Edit = { summary: string; targets: string[]; files: Files };

export type Materials = {
  repertoire: Repertoire;
  base: Files;
  failures: readonly Failure[];
  /** The line of the brief that gives the candidate's focus. */
  focus: string;
  chance: Chance;
};

type Choice = { ideas: Idea[]; aimedAt: readonly Failure[] };

/** An edit that the harness does not hold yet, unless the repertoire is used up. */
export function drawEdit(materials: Materials): Edit | undefined {
  const { base, chance } = materials;
  const drawn = chance.fraction("kind");
  const kinds = [...KINDS.filter(([, bound]) => drawn < bound), ...KINDS];
  const choice = kinds.map(([kind]) => choose(kind, materials)).find((c) => c.ideas.length > 0);
  if (!choice) return undefined;

  const { ideas, aimedAt } = choice;
  const [form = "rule"] = chance.shuffled("form", FORMS.filter(suits(ideas)));
  const files = new Map(base);
  const changes = ideas.map((idea) => `${idea.aim} (${add(files, idea, form)})`);
  return {
    summary: `Have the agent ${new Intl.ListFormat("en-GB").format(changes)}.`,
    targets: aimedAt.slice(0, MAX_TARGETS).map(({ task }) => task),
    files,
  };
}

function suits(ideas: readonly Idea[]): (form: Form) => boolean {
  return (form) =>
    (form !== "tool" || ideas.some(({ tool }) => tool)) &&
    (form !== "hook" || ideas.some(({ guard }) => guard));
}

function choose(kind: keyof Repertoire, materials: Materials): Choice {
  if (kind === "helpful") return chooseRemedies(materials);
  const { repertoire, base, chance } = materials;
  const failures = chance.shuffled("targets", materials.failures);
  const subject = failures.find(({ module }) => module);
  if (kind === "overfitted" && !subject) return { ideas: [], aimedAt: [] };

  const ideas = chance
    .shuffled("idea", repertoire[kind])
    .map((idea) => ({
      ...idea,
      advice: idea.advice
        .replace("{task}", () => subject?.task ?? "")
        .replace("{module}", () => subject?.module ?? ""),
    }))
    .filter((idea) => !holds(base, idea));
  const aimedAt = kind === "overfitted" && subject ? [subject] : failures;
  return { ideas: ideas.slice(0, 1), aimedAt };
}

/** Treats the symptoms that it saw: those within its focus first, then the commonest. */
function chooseRemedies({ repertoire, base, failures, focus, chance }: Materials): Choice {
  const inFocus = FOCUSES.find(([word]) => word.test(focus))?.[1] ?? [];
  const weight = (weakness: Weakness): number =>
    failures.filter(({ symptom }) => symptom === weakness).length +
    (inFocus.includes(weakness) ? failures.length : 0);
  const symptoms = [...new Set(failures.flatMap(({ symptom }) => symptom ?? []))]
    .filter((symptom) => !holds(base, repertoire.helpful[symptom]))
    .sort((a, b) => weight(b) - weight(a))
    .slice(0, MAX_REMEDIES);
  return {
    ideas: symptoms.map((symptom) => repertoire.helpful[symptom]),
    aimedAt: chance
      .shuffled("targets", failures)
      .filter(({ symptom }) => symptom && symptoms.includes(symptom)),
  };
}
