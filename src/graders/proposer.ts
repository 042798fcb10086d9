/** What a model is asked when a detector is wanted, and how its reply is read. */
import { parse } from "yaml";
import { messageOf } from "../domain/errors.js";
import {
  describeExpression,
  detectorsSchema,
  expressionOf,
  type Grader,
  type Offer,
} from "../domain/grader.js";
import { describeIssues } from "../system/validate.js";
import { quoted, type Subject } from "./detect.js";

const OFFERS_PER_REPLY = 3;
const SHOWN_EXAMPLES = 3;
const SHOWN_CHARACTERS = 4000;
const BLOCK = /^(`{3,})(?:ya?ml|json)?[ \t]*\n([\s\S]*?)^\1/im;

export type Example = Subject & { reason?: string | undefined };

export type Commission = {
  grader: Grader;
  wrong: readonly Example[];
  good: readonly Example[];
  /** Detectors that fail the good examples, and want a narrower replacement. */
  blamed: readonly string[];
  earlier: readonly Offer[];
};

const FORMAT = `Reply with one yaml block of up to ${OFFERS_PER_REPLY} detectors. Each looks for one kind of failure, on any task of this kind, and has exactly one of code, script and question. Prefer them in that order.

\`\`\`yaml
short-name:
  failure: The one kind of failure, in a sentence.
  hint: What an agent should do instead.
  code: |
    export function detect({ instruction, output }) {
      return output.includes("TODO") ? "drawback: it holds a TODO" : "clean";
    }
\`\`\`

- code: a JavaScript module with no imports, which returns "drawback: WHY", "clean" or "abstain: WHY".
- script: bash, or any program with a #! line. It runs in the task's working directory, without a network, and prints one of those answers last. $OUTPUT and $INSTRUCTION are the paths of the two texts.
- question: one narrow question for a model, to which yes means a drawback.

No detector sees tests, reference solutions or labels. Answer "clean" when the failure is absent, and "abstain" only when you cannot tell.`;

export function commissionPrompt({ grader, wrong, good, blamed, earlier }: Commission): string {
  const show = (examples: readonly Example[]): string[] =>
    examples
      .slice(0, SHOWN_EXAMPLES)
      .map(
        ({ instruction, output, reason }) =>
          `Task:\n${quoted(instruction, SHOWN_CHARACTERS)}\nOutput:\n${quoted(output, SHOWN_CHARACTERS)}${reason ? `\nThe label's reason:\n${quoted(reason, SHOWN_CHARACTERS)}` : ""}`,
      );
  const known = [
    ...Object.entries(grader.detectors).map(([name, { failure }]) => `- ${name}: ${failure}`),
    ...earlier
      .filter(({ name }) => !Object.hasOwn(grader.detectors, name))
      .map(({ name, refused }) => `- ${name}: ${refused ? `refused, as ${refused}` : "retired"}`),
  ];
  return [
    `Write a detector for a grader of ${grader.output}, which now fails an output when ${describeExpression(expressionOf(grader))} holds.`,
    blamed.length > 0
      ? `It fails the good outputs below, because of ${blamed.join(" and ")}. Write a narrower detector, which still finds the wrong ones.`
      : "It passes the wrong outputs below. Your detector must fire on at least half of them, and on no good output.",
    grader.contract && `## Contract\n\n${grader.contract.trim()}`,
    "## Wrong outputs",
    ...show(wrong),
    "## Good outputs",
    ...show(good),
    `## Detectors so far\n\n${known.join("\n")}`,
    `## Your reply\n\n${FORMAT}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** A reply that cannot be read becomes a refused offer, so that the next prompt says why. */
export function parseOffers(reply: string): Offer[] {
  const unreadable = (why: string): Offer[] => [
    { name: "(a reply)", refused: `it could not be read: ${why.slice(0, 300)}` },
  ];
  let value: unknown;
  try {
    value = parse(BLOCK.exec(reply)?.[2] ?? reply, { logLevel: "error", prettyErrors: false });
  } catch (error) {
    return unreadable(messageOf(error));
  }
  const parsed = detectorsSchema.safeParse(value ?? {});
  if (!parsed.success) return unreadable(describeIssues(parsed.error));
  const offered = Object.entries(parsed.data).slice(0, OFFERS_PER_REPLY);
  return offered.map(([name, detector]) => ({ name, detector }));
}
