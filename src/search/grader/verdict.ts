import {
  type Answer,
  type Decision,
  type Expression,
  expressionOf,
  type GraderVerdict,
  type Reading,
  type Rule,
} from "../../domain/grader.js";

/** Each detector's reading of one output. */
export type Readings = Readonly<Record<string, Reading>>;

const OPPOSITE = { drawback: "clean", clean: "drawback", abstain: "abstain" } as const;
const DECISIONS = { drawback: "fail", clean: "pass", abstain: "abstain" } as const;

/**
 * Parts that abstain are left out, and an expression abstains when all of its parts do. Faulty
 * detectors are taken to answer in the way that leads the whole `toward` that answer.
 */
export function answerOf(
  expression: Expression,
  readings: Readings,
  toward: Answer = "abstain",
): Answer {
  if (typeof expression === "string") {
    const { answer = "abstain", faulty } = readings[expression] ?? {};
    return faulty ? toward : answer;
  }
  if ("not" in expression) return OPPOSITE[answerOf(expression.not, readings, OPPOSITE[toward])];

  const weigh = (
    parts: readonly (readonly [Expression, number])[],
    enough: (found: number, answered: number) => boolean,
  ): Answer => {
    const weights = { drawback: 0, clean: 0, abstain: 0 };
    for (const [part, weight] of parts) weights[answerOf(part, readings, toward)] += weight;
    const answered = weights.drawback + weights.clean;
    if (answered === 0) return "abstain";
    return enough(weights.drawback, answered) ? "drawback" : "clean";
  };
  const equal = (parts: Expression[]): [Expression, number][] => parts.map((part) => [part, 1]);
  if ("any" in expression) return weigh(equal(expression.any), (found) => found > 0);
  if ("all" in expression) return weigh(equal(expression.all), (found, all) => found === all);
  if ("of" in expression) return weigh(equal(expression.of), (n) => n >= expression.atLeast);
  return weigh(Object.entries(expression.vote), (found, all) => 2 * found > all);
}

/**
 * The fixed checks can fail an output, but they cannot stand in for the expression's opinion. A pass
 * must hold whatever a faulty detector would have said, or an output could pass by crashing it.
 */
export function decide(rule: Rule, readings: Readings): Decision {
  const whole = answerOf(expressionOf(rule), readings);
  if (whole === "clean" && answerOf(expressionOf(rule), readings, "drawback") !== "clean")
    return "abstain";
  const asked = whole === "clean" && rule.failsWhen !== undefined;
  return DECISIONS[asked ? answerOf(rule.failsWhen as Expression, readings) : whole];
}

export function verdictOf(rule: Rule, readings: Readings): GraderVerdict {
  const saying = (wanted: Answer): GraderVerdict["fired"] =>
    Object.entries(readings).flatMap(([detector, { answer, why }]) =>
      answer === wanted ? { detector, why } : [],
    );
  return {
    decision: decide(rule, readings),
    fired: saying("drawback"),
    abstained: saying("abstain"),
  };
}
