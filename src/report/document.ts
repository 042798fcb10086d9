/** What is said of a run, apart from how: the HTML file, the Markdown and the dashboard all show it. */

export type Tone = "good" | "bad" | "warn" | "accent" | "neutral";

/** `link` is an address in the dashboard, and means nothing outside it. */
export type Phrase = { text: string; link?: string | undefined; tone?: Tone | undefined };

export type Effect = { difference: number; interval: [number, number] };

export type EffectRow = Effect & { name: Phrase; text: string; detail: string };

export type ScorePoint = {
  label: string;
  score: number;
  interval: [number, number];
  detail: string;
  link: string;
  /** Points of one series are joined by a line. */
  series: "rounds" | "test";
};

export type Figure = { label: string; value: string; detail?: string | undefined };

export type Block =
  | { kind: "text"; text: string }
  | { kind: "code"; text: string }
  | { kind: "figures"; figures: Figure[] }
  | { kind: "names"; label: string; tone: Tone; names: Phrase[] }
  | { kind: "table"; heads: string[]; rows: (string | Phrase)[][] }
  | { kind: "effects"; rows: EffectRow[] }
  | { kind: "scores"; axis: string; points: ScorePoint[] }
  | { kind: "diff"; diff: string };

export type Section = { id: string; title: string; blocks: Block[] };

export type Verdict = {
  tone: Tone;
  headline: string;
  /** The one number that matters, which `lead` goes on from. */
  figure?: string | undefined;
  lead: string;
  effect?: Effect | undefined;
  remarks: string[];
  /** Reasons not to trust it. */
  warnings?: string[];
};

export type Report = {
  id: string;
  verdict: Verdict;
  /** The run's own, such as that its models were simulated. */
  note: string | undefined;
  sections: Section[];
};

type Optional<Item> = Item | false | undefined | "";

export function present<Item>(items: readonly Optional<Item>[]): Item[] {
  return items.filter((item): item is Item => Boolean(item));
}

/** A string stands for a paragraph. A section with nothing in it is left out. */
export function section(
  id: string,
  title: string,
  content: readonly Optional<Block | string>[],
): Section[] {
  const blocks = present(content).map(
    (block): Block => (typeof block === "string" ? { kind: "text", text: block } : block),
  );
  return blocks.length > 0 ? [{ id, title, blocks }] : [];
}

export function phraseOf(cell: string | Phrase): Phrase {
  return typeof cell === "string" ? { text: cell } : cell;
}

/** An effect has a colour only if its interval leaves out zero. */
export function toneOf({ interval: [low, high] }: Effect): Tone {
  return low > 0 ? "good" : high < 0 ? "bad" : "neutral";
}
