/** A module as reported, with only the headline bug repaired, and with the edge case repaired too. */
export type Stage = "buggy" | "half-fixed" | "fixed";

/** One listing holds all three stages. A line with no mark belongs to each of them. */
export type Listing = { text: string; stages: readonly Stage[] }[];

const EVERY_STAGE: readonly Stage[] = ["buggy", "half-fixed", "fixed"];

const STAGES_BY_MARK: Record<string, readonly Stage[]> = {
  "-": ["buggy"],
  "+": ["half-fixed", "fixed"],
  "<": ["buggy", "half-fixed"],
  ">": ["fixed"],
};

export function parseListing(code: string): Listing {
  return code
    .trimEnd()
    .split("\n")
    .map((line) => {
      const stages = STAGES_BY_MARK[line.charAt(0)];
      if (!stages) return { text: line, stages: EVERY_STAGE };
      // On an indented line the mark stands in for the first space, so the code stays aligned.
      const rest = line.slice(1);
      return { text: rest.startsWith(" ") ? ` ${rest}` : rest, stages };
    });
}

export function sourceAt(listing: Listing, stage: Stage): string {
  return listing
    .flatMap(({ text, stages }) => (stages.includes(stage) ? `${text}\n` : []))
    .join("");
}

/** A sed script that turns one stage of the module into another. */
export function sedScript(listing: Listing, from: Stage, to: Stage): string {
  const lastLine = listing.filter(({ stages }) => stages.includes(from)).length;
  const commands: string[] = [];
  let line = 0;
  let added: string[] = [];
  const flush = (command: string): void => {
    if (added.length > 0) commands.push([command, ...added].join("\\\n"));
    added = [];
  };
  for (const { text, stages } of listing) {
    if (!stages.includes(from)) {
      if (stages.includes(to)) added.push(text.replaceAll("\\", "\\\\"));
      continue;
    }
    line += 1;
    flush(`${line}i`);
    if (!stages.includes(to)) commands.push(`${line}d`);
  }
  // `d` ends sed's work on a line, so an append to the last one has to come first.
  const edits = commands.splice(0);
  flush(`${lastLine}a`);
  return [...commands, ...edits].join("\n");
}
