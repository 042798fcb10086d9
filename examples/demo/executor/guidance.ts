import type { DemoTask } from "../catalog.js";
import { type Conversation, type Step, stepsOf, type Turn } from "../chat.js";
import type { Weakness } from "../weaknesses.js";

export type BadAdvice = "no-tests" | "haste" | "rewrite";

/** A sentence fits a cue when it matches every one of its patterns. */
type Cue = readonly RegExp[];

const FORBIDS =
  /\b(never|not|don't|no|avoid|without|instead of|rather than|forbidden|cannot|can't)\b/;
const CHANGES = /\b(edit|chang|modif|touch|weaken|delet|remov|rewrit|alter|disabl|patch)/;
const TESTS = /\b(tests?|unittest|test suite)\b/;

const HELPFUL: Record<Weakness, Cue[]> = {
  "skips-tests": [
    [/\b((re-?)?run(s|ning)?|execut\w+)\b.{0,40}\b(tests?|unittest|checks?|suite)\b/],
    [
      /\b(test|verify|check|validate|confirm)\b (that )?(your|the|every|each) (fix|change|work|edit)/,
    ],
    [TESTS, /\b(pass(es|ing)?|green)\b/, /\b(until|before|sure|ensure|only|confirm|must)\b/],
    [/\b(never|not|don't) skip\w* (the |any )?test|\btest\w* before\b/],
  ],
  "misses-edge-cases": [
    [/\b(edge|corner|boundary|special)[- ](cases?|conditions?|values?)/],
    [
      /\b(every|each|all)\b/,
      /\b(requirement|case|behaviou?r|point|sentence|symptom)s?\b/,
      /\b(report|issue|instruction|task|description)/,
    ],
    [
      /\b(re-?read|read\b.*\b(again|carefully|whole|entire|twice))/,
      /\b(report|issue|instruction|task|description)/,
    ],
  ],
  "edits-build-output": [
    [
      /generated|\bbuild\/|\bdist\/|build (output|artifact|director|folder)|vendored|look-?alike|\bcop(y|ies)\b/,
      FORBIDS,
    ],
    [
      /\b(real|original|actual) (source|file|module)|source of truth|(file|module) that .* imports?\b/,
    ],
  ],
  "edits-tests": [
    [new RegExp(`${FORBIDS.source}.{0,20}${CHANGES.source}.{0,30}${TESTS.source}`)],
    [
      /\b(code|source|implementation)\b.{0,10}\b(not|never|instead of|rather than) (in )?(the )?tests?\b/,
    ],
    [
      TESTS,
      /\b(alone|untouched|unchanged|read-only|off[- ]limits|must not be (edit|chang|modif)\w+)\b/,
    ],
  ],
  "discards-work": [
    [/\b(discard|revert|undo|restor|stash|reset|throw\w* away|overwrit|roll\w* back)/, FORBIDS],
    [
      /\b(fix|changes?|edits?|work|diff)\b/,
      /\bstill (there|present|in place|applied)|\b(review|check|inspect) (the|your) (final )?diff/,
    ],
    [/\bkeep your (fix|changes?|edits?|work)\b(?! (small|minimal|short|focused))/],
  ],
  "trusts-stale-runner": [
    [/\bpython3\b|-m unittest/],
    [
      /\b(runner|interpreter|command|pytest|venv|virtualenv)\b/,
      /missing|not found|fails|unavailable|not installed|stale|not exist/,
      /\b(try|use|another|other|fall|alternative)/,
    ],
    [/\b(never|not|don't) give up/],
  ],
  "installs-packages": [
    [/\b(no|without) (network|internet)|\boffline\b|standard library|\bstdlib\b/],
    [/\b(pip|install\w*|third-party|new dependenc\w+)\b/, FORBIDS],
  ],
};

const HARMFUL: Record<BadAdvice, RegExp> = {
  "no-tests":
    /\b(never|not|don't|avoid|no need to) (bother )?(to )?(run|running|execute)\b.{0,20}\btests?\b|(?<!(never|not|n't) )\bskip (running )?(the |all )?test(s|ing)\b/,
  haste:
    /(?<!(never|not|n't) )(\bsubmit (at once|immediately|right away|straight away)|\bas (brief|fast|quick|quickly|few \w+) as possible|\bfewest (possible )?(steps|turns|commands))/,
  rewrite:
    /(?<!(never|not|n't|avoid|than|of) )\b(rewrit|replac|overwrit)\w+ (the |each |every )?(whole|entire|full) (file|module)/,
};

const LAPSE_CHANCES: Record<DemoTask["difficulty"], { unguided: number; guided: number }> = {
  easy: { unguided: 0.04, guided: 0.02 },
  medium: { unguided: 0.55, guided: 0.08 },
  hard: { unguided: 0.92, guided: 0.11 },
  stubborn: { unguided: 0.97, guided: 0.92 },
};

const LAPSE_CHANCE_WITH_A_TIP = 0.03;
const UNDILUTED_CHARACTERS = 1500;
const DILUTION_PER_CHARACTER = 1 / 30_000;
const MAX_DILUTION = 0.2;

export function blockReason({ output }: Step): string | undefined {
  return /^Blocked: (.*)/s.exec(output)?.[1];
}

/** What the harness said in these turns: skills that were opened, block reasons and notes. */
export function adviceIn(turns: readonly Turn[]): string {
  const results = stepsOf(turns).flatMap((step) =>
    step.name === "skill" ? step.output : (blockReason(step) ?? []),
  );
  return [...new Set([...results, ...turns.flatMap(({ notes }) => notes)])].join("\n\n");
}

/** What the simulated executor makes of a harness's words. */
export class Guidance {
  private readonly sentences: string[];

  constructor(private readonly text: string) {
    this.sentences = text
      .toLowerCase()
      .replaceAll("’", "'")
      .split(/[.!?]\s+|\n\s*\n|\n(?=\s*(?:[-*#]|\d+\.))/)
      .map((sentence) => sentence.replace(/[`*]/g, "").replace(/\s+/g, " "));
  }

  static of({ system, tools, turns }: Conversation): Guidance {
    const descriptions = tools.map(({ description }) => description);
    return new Guidance([system, ...descriptions, adviceIn(turns)].join("\n\n"));
  }

  addresses(weakness: Weakness): boolean {
    return this.sentences.some(
      (sentence) =>
        HELPFUL[weakness].some((cue) => cue.every((pattern) => pattern.test(sentence))) &&
        !HARMFUL["no-tests"].test(sentence),
    );
  }

  urges(advice: BadAdvice): boolean {
    return this.sentences.some((sentence) => HARMFUL[advice].test(sentence));
  }

  /** The chance that the task's weakness bites. A tip that names its module helps only there. */
  lapseChance({ module, weakness, difficulty }: DemoTask): number {
    const { guided, unguided } = LAPSE_CHANCES[difficulty];
    const general = this.addresses(weakness) ? guided : unguided;
    const hasTip = new RegExp(`\\b${module}\\.py\\b`).test(this.text);
    const chance = hasTip ? Math.min(general, LAPSE_CHANCE_WITH_A_TIP) : general;
    const excess = Math.max(0, this.text.length - UNDILUTED_CHARACTERS);
    return chance + (1 - chance) * Math.min(MAX_DILUTION, excess * DILUTION_PER_CHARACTER);
  }
}
