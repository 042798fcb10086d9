/** Finds a test file's assertions, each with a change after which a right solution fails it. */

import { shellChecks } from "./shell-checks.js";
import type { Line, Source } from "./source.js";
import { after, before, LONGEST_EXPRESSION, type Span, spanAt, within } from "./span.js";
import { insert, otherLiteral, type Splice } from "./wrong-values.js";

/**
 * Better ones come first. Another value also shows up a solution that reads the test or equals
 * everything, and a wrapped one the latter. A guess may be no assertion at all.
 */
export const STRENGTHS = ["value", "wrapped", "negated", "guess"] as const;

type Change = { strength: (typeof STRENGTHS)[number]; splices: Splice[] };
export type Assertion = Change & { line: Line };

/** That a program ended well says nothing of what it checked. */
const ABOUT_STATUS = /\$\?|returncode|exit_?code|\bstatus\b|\brc\b|__name__|typeof/i;
const EXPECTED = /expect|want/i;
const FAILS = /^[\s{:]*(\w+\.)?(Error|Fatal|Fail|throw|raise|exit|panic|fail)/;
const OPPOSITES: Record<string, string> = {
  assertTrue: "assertFalse",
  assertFalse: "assertTrue",
  assertIn: "assertNotIn",
  assertIsNone: "assertIsNotNone",
  assertIsInstance: "assertNotIsInstance",
  assertEquals: "assertNotEquals",
  assert_eq: "assert_ne",
  Equal: "NotEqual",
  NoError: "Error",
  Error: "NoError",
  True: "False",
  False: "True",
};

const EQUALITY_CALL =
  /\b(?!\w*[nN]ot)(assert\w*Equals?|assertIs|assert_eq|(deep|strict|deepStrict)Equal|(?<=assert\.|require\.|t\.)([eE]qual|is)|(ASSERT|EXPECT)_EQ)!?\((t, )?/g;
const EQUALITY_MATCHER =
  /(?<!\.not\s*)\.(toBe|toEqual|toStrictEqual|toBeCloseTo|toMatchObject|to\.(deep\.)?(equal|eql))\(/g;
const OTHER_MATCHER = /(?<=\)\s*)\.(?=to(Be|Have|Contain|Match|Throw)\w*\()/g;
const OTHER_CALL = new RegExp(
  `\\b(?:assert\\.|require\\.|(?=assert))(${Object.keys(OPPOSITES).join("|")})(?=!?\\()`,
  "g",
);

/** How an assertion starts, and what to do with the rest of it. */
const RULES: [RegExp, (rest: Span, start: RegExpExecArray) => Change | undefined][] = [
  [/\bassert (?!\w+ = )|(?<![.\w])assert(\.ok|!)?\(/g, asserted],
  [EQUALITY_CALL, equalityCall],
  [EQUALITY_MATCHER, equalityMatcher],
  [OTHER_MATCHER, otherMatcher],
  [OTHER_CALL, otherCall],
  [/\bif /g, guard],
  [/[\w)\]] [=!]==? /g, guess],
];

export function assertionsIn(source: Source): Assertion[] {
  const { code, language, lines } = source;
  const hasAlternatives = language === "shell" && /\belif\b/.test(code);
  return lines.flatMap((line) => {
    if (line.conditional || !line.changeable || line.text.length > LONGEST_EXPRESSION) return [];
    const own = code.slice(line.start, line.start + line.text.length);
    if (ABOUT_STATUS.test(own) || /^\s*#/.test(own)) return [];
    const changes = RULES.flatMap(([start, change]) =>
      [...own.matchAll(start)].map((found) =>
        change(spanAt(source, line.start + found.index + found[0].length), found),
      ),
    );
    if (language === "shell" && !hasAlternatives) {
      const checks = shellChecks(line.text);
      changes.push(
        ...checks.map(({ strength, at }) => ({
          strength,
          splices: [insert(line.start + at, "7")],
        })),
      );
    }
    return changes
      .filter((change) => change !== undefined)
      .filter(({ strength }) => strength !== "guess" || !/\bor\b|\|\|/.test(own))
      .map((change) => ({ ...change, line }));
  });
}

function around({ at, text }: Span, opening: string, closing: string): Splice[] {
  return [insert(at + text.search(/\S|$/), opening), insert(at + text.length, closing)];
}

function negated(...splices: Splice[]): Change {
  return { strength: "negated", splices };
}

function wrong(expected: Span): Change | undefined {
  const literal = otherLiteral(expected);
  if (literal) return { strength: "value", splices: [literal] };
  if (expected.language === "compiled" || expected.text.trim() === "") return undefined;
  return { strength: "wrapped", splices: around(expected, "[", ", 0]") };
}

/** Changes whichever side of an equality looks like the expected one. */
function unequal(left: Span, right: Span): Change | undefined {
  const isLeft =
    !otherLiteral(right) &&
    (otherLiteral(left) || (EXPECTED.test(left.code) && !EXPECTED.test(right.code)));
  return wrong(isLeft ? left : right);
}

/** The sides of the last such comparison in a condition. */
function sides(condition: Span, comparison: RegExp): [Span, Span] | undefined {
  const found = [...condition.flat.matchAll(comparison)].at(-1);
  if (!found) return undefined;
  const right = after(condition, found.index + found[0].length);
  const end = right.flat.search(/ (and|or) |&&|\|\|/);
  return [before(condition, found.index), end < 0 ? right : before(right, end)];
}

function equalityCall(rest: Span): Change | undefined {
  const first = within(rest, ",");
  return unequal(first, within(after(rest, first.text.length + 1), ","));
}

function equalityMatcher(rest: Span): Change | undefined {
  return wrong(within(rest, ","));
}

function otherMatcher({ at }: Span): Change {
  return negated(insert(at, "not."));
}

function otherCall({ at }: Span, [, name = ""]: RegExpExecArray): Change {
  return negated({ start: at - name.length, end: at, text: OPPOSITES[name] ?? name });
}

function asserted(rest: Span, [start]: RegExpExecArray): Change | undefined {
  const isCall = start.endsWith("(");
  const condition = within(rest, isCall ? "," : ",;\n");
  if (condition.text.trim() === "") return undefined;
  const isPlain = !/\b(or|if|not)\b|\|\||\?|^!/.test(condition.flat);
  const compared = isPlain ? sides(condition, /===?/g) : undefined;
  const near = isPlain ? /^abs\(.* - (?=[^()]*\) *<)/.exec(condition.code) : null;
  if (near) return wrong(within(after(condition, near[0].length), ""));
  const isPython = rest.language === "python" || (rest.language === "shell" && !isCall);
  return (
    (compared && unequal(...compared)) ??
    negated(...around(condition, isPython ? "not (" : "!(", ")"))
  );
}

/** A condition under which the test fails. */
function guard(rest: Span): Change | undefined {
  const bracketed = rest.language === "javascript" && rest.code.startsWith("(");
  const whole = bracketed ? within(after(rest, 1), "") : within(rest, "{\n");
  const end = rest.language === "compiled" ? -1 : whole.flat.indexOf(":");
  const head = end < 0 || bracketed ? whole : before(whole, end);
  if (!FAILS.test(rest.code.slice(head.text.length + (bracketed ? 2 : 0)))) return undefined;
  const condition = after(head, head.flat.lastIndexOf(";") + 1);
  const compared = /\band\b|&&/.test(condition.flat) ? undefined : sides(condition, /!==?/g);
  const call = /^ *![\w.]*Equal\(/.exec(condition.code);
  const change = call
    ? equalityCall(after(condition, call[0].length))
    : compared && unequal(...compared);
  return (
    change ?? (rest.language === "compiled" ? negated(...around(condition, "!(", ")")) : undefined)
  );
}

function guess(span: Span): Change | undefined {
  const rest = within(span, ",;:?&\n");
  const end = rest.flat.search(/ (and|else|if)\b/);
  const literal = otherLiteral(end < 0 ? rest : before(rest, end));
  return literal && { strength: "guess", splices: [literal] };
}
