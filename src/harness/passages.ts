/** Divides a file of rules into the passages that can be taken out alone. */

const HEADING = /^#{1,6} /;
const LIST_ITEM = /^(?:[-*+]|\d+[.)]) /;
const FENCE = /^\s*(```|~~~)/;
const DIVIDER = /^ {0,3}(?:(?:[-*_][ \t]*){3,}|=+\s*)$/;
const FRONT_MATTER_EDGE = /^\uFEFF?---\s*$/;
/** The end of a paragraph that is a rule in itself, even with a list below it. */
const FULL_STOP = /[.!?][*_"')]*\s*$/;
const POINTS_AHEAD = /\b(following|follows|these|below)\b/i;

/** Lines from `start` up to `end`, counted from 0. */
export type Passage = { start: number; end: number };

type Block = Passage & { kind: "heading" | "item" | "paragraph" | "nothing" };

/**
 * A rule is a paragraph or a top-level list item, with the code and the indented lines below it. A
 * paragraph that leads into a list goes only with that list, which would else say another thing.
 */
export function passagesOf(lines: readonly string[], grain: "rule" | "section"): Passage[] {
  const blocks = blocksOf(lines).filter(({ kind }) => kind !== "nothing");
  const runFrom = (at: number, goesOn: (block: Block) => boolean): Passage => {
    let last = at;
    while (blocks[last + 1] && goesOn(blocks[last + 1] as Block)) last += 1;
    return { start: (blocks[at] as Block).start, end: (blocks[last] as Block).end };
  };
  const isLeadIn = (at: number): boolean => {
    const [block, next] = [blocks[at], blocks[at + 1]];
    if (block?.kind !== "paragraph" || next?.kind !== "item") return false;
    const text = lines.slice(block.start, block.end).join("\n");
    return !FULL_STOP.test(text) || POINTS_AHEAD.test(text);
  };

  return blocks.flatMap((block, at) => {
    if (grain === "section") {
      const section = runFrom(at, ({ kind }) => kind !== "heading");
      const isEmpty = block.kind === "heading" && section.end === block.end;
      return (at === 0 || block.kind === "heading") && !isEmpty ? section : [];
    }
    if (isLeadIn(at)) return runFrom(at, ({ kind }) => kind === "item");
    const isWholeList = isLeadIn(at - 1) && blocks[at + 1]?.kind !== "item";
    return block.kind === "heading" || isWholeList ? [] : { start: block.start, end: block.end };
  });
}

function blocksOf(lines: readonly string[]): Block[] {
  const blocks: Block[] = [];
  const header = FRONT_MATTER_EDGE.test(lines[0] ?? "")
    ? lines.findIndex((line, at) => at > 0 && FRONT_MATTER_EDGE.test(line))
    : -1;
  let closing: RegExp | undefined;
  for (const [at, saved] of lines.entries()) {
    const line = saved.replace(/^\uFEFF|\r$/g, "");
    const last = blocks.at(-1);
    if (at <= header || line.trim() === "") continue;
    const kind = closing ? undefined : kindOf(line, last, last?.end === at);
    if (kind) blocks.push({ kind, start: at, end: at + 1 });
    else if (last) last.end = at + 1;
    // A line of dashes right below a line of text makes a heading of it.
    if (
      kind === "nothing" &&
      last?.kind === "paragraph" &&
      last.start === at - 1 &&
      /^(=+|-+)\s*$/.test(line)
    )
      last.kind = "heading";

    if (closing) closing = closing.test(line) ? undefined : closing;
    else if (FENCE.test(line)) closing = new RegExp(`^\\s*${FENCE.exec(line)?.[1]}`);
    else if (line.startsWith("<!--") && !line.includes("-->")) closing = /-->/;
  }
  return blocks;
}

/** Nothing, if the line belongs to the block before it. */
function kindOf(
  line: string,
  last: Block | undefined,
  touches: boolean,
): Block["kind"] | undefined {
  if (HEADING.test(line)) return "heading";
  if (DIVIDER.test(line) || /^<!--(?!.*-->.*\S)/.test(line)) return "nothing";
  if (LIST_ITEM.test(line)) return "item";
  const isOpen = last?.kind === "item" || last?.kind === "paragraph";
  return isOpen && (touches || /^\s/.test(line) || FENCE.test(line)) ? undefined : "paragraph";
}
