const WORD = /(?:"(?:\$\([^()]*\)|[^"])*"|'[^']*'|\$+\([^()]*\)|[^\s"';&|()\]])+/.source;
const COMPARISON = new RegExp(`(?<left>\\S+) (?:==?|!=|-eq|-ne) (?<right>${WORD})`, "g");
const COMPARED_TEXT = /(?<=\b(?:diff|cmp) .*)(?:<\((?:echo|printf) |<<< ?)["']?(?=\w)/g;
const SEARCH = /\bgrep(?: -[a-bd-uw-zA-Z]+| --)* ["']?\^?(?![-"'^])/g;
/** A variable that is compared with one of these only sums up the checks before it. */
const FLAG = /^["']?(0|1|true|false|yes|no|)["']?$/;
/** Another solution might meet the other one. */
const ALTERNATIVES = /(\|\||-o) *(\[|test |grep )|grep .*\S\|\S/;

/** The places in a line of shell where one more digit spoils what it expects. */
export function shellChecks(line: string): { strength: "value" | "guess"; at: number }[] {
  if (ALTERNATIVES.test(line)) return [];
  const endOf = (found: RegExpExecArray): number => found.index + found[0].length;
  const compared = [...line.matchAll(COMPARISON)].flatMap((found) => {
    const { left = "", right = "" } = found.groups ?? {};
    if (!/(\[|\btest) /.test(line) || (FLAG.test(right) && !left.includes(")"))) return [];
    return endOf(found) - (right.endsWith("*") ? 1 : 0);
  });
  const values = [...compared, ...[...line.matchAll(COMPARED_TEXT)].map(endOf)];
  return [
    ...[...line.matchAll(SEARCH)].map((found) => ({
      strength: "guess" as const,
      at: endOf(found),
    })),
    ...values.map((at) => ({ strength: "value" as const, at })),
  ];
}
