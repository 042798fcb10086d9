export const SHELL_TAGS: ReadonlySet<string> = new Set(["bash", "sh", "shell"]);

/** A stretch of Markdown. Joined by line breaks, the sources give back the whole text. */
export type Segment =
  | { kind: "prose"; source: string }
  | { kind: "block"; source: string; tag: string; body: string }
  /** A block that never closes, and so always the last segment. */
  | { kind: "open"; source: string };

type Fence = { indent: number; marks: string; info: string };

/** `<<WORD`, `<<-WORD` or either with quotes, but not the here-string `<<<`. */
const HEREDOC = /(?<!<)<<-?[ \t]*(?:'([^'<]+)'|"([^"<]+)"|\\?([A-Za-z_][\w.-]*))/g;

/**
 * Splits text at its fenced blocks, in linear time. It follows CommonMark but for two habits of
 * models: a block may be indented by any amount, and a fence inside a shell heredoc closes nothing.
 * `truncated` says that the text was cut off, so that the end of a heredoc may be missing.
 */
export function splitFences(text: string, truncated = false): Segment[] {
  const lines = text.split(/\r?\n/);
  const lastSeen = new Map(lines.map((line, index) => [line.trim(), index]));
  // A `<<` whose word never comes is a shift or a mistake, unless the word may have been cut off.
  const endsLater = (word: string, index: number): boolean =>
    truncated || (lastSeen.get(word) ?? -1) > index;

  const segments: Segment[] = [];
  for (let start = 0; start < lines.length; start++) {
    const line = lines[start] ?? "";
    const fence = readFence(line);
    if (!fence) {
      segments.push({ kind: "prose", source: line });
      continue;
    }
    const tag = fence.info.split(/\s/, 1)[0] ?? "";
    const isShell = SHELL_TAGS.has(tag.toLowerCase());
    const end = findClose(lines, start, fence, isShell ? endsLater : undefined);
    if (end < 0) return [...segments, { kind: "open", source: lines.slice(start).join("\n") }];
    const body = lines
      .slice(start + 1, end)
      .map((inner) => inner.slice(Math.min(fence.indent, indentOf(inner))))
      .join("\n");
    segments.push({ kind: "block", source: lines.slice(start, end + 1).join("\n"), tag, body });
    start = end;
  }
  return segments;
}

/** The fence is longer than any run of backticks in the body. */
export function fenced(tag: string, body: string): string {
  const longest = (body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const marks = "`".repeat(longest + 1);
  return `${marks}${tag}\n${body && `${body}\n`}${marks}`;
}

function readFence(line: string): Fence | undefined {
  const indent = indentOf(line);
  const marks = /^(?:`{3,}|~{3,})/.exec(line.slice(indent))?.[0];
  if (!marks) return undefined;
  const info = line.slice(indent + marks.length).trim();
  return info.includes("`") ? undefined : { indent, marks, info };
}

function findClose(
  lines: readonly string[],
  start: number,
  opening: Fence,
  isHeredoc?: (word: string, index: number) => boolean,
): number {
  const heredocs: string[] = [];
  let ended = 0;
  for (let index = start + 1; index < lines.length; index++) {
    const line = lines[index] ?? "";
    if (ended < heredocs.length) {
      if (line.trim() === heredocs[ended]) ended++;
      continue;
    }
    if (closes(readFence(line), opening)) return index;
    if (!isHeredoc) continue;
    for (const [, single, double, bare] of line.matchAll(HEREDOC)) {
      const word = single ?? double ?? bare ?? "";
      if (isHeredoc(word, index)) heredocs.push(word);
    }
  }
  return -1;
}

function closes(fence: Fence | undefined, opening: Fence): boolean {
  return (
    fence?.info === "" && fence.marks.startsWith(opening.marks) && fence.indent < opening.indent + 4
  );
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}
