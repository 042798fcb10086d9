import { count, percent, points, range } from "../wording/format.js";
import { type Block, phraseOf, present, type Report, type Section } from "./document.js";

/** GitHub refuses a comment of over 65,536 characters. */
const CODE_CHARACTERS = 20_000;
const LISTED = 25;
const TEXT_CHARACTERS = 400;
/** These say what a reviewer needs first. The other sections are folded. */
const OPEN_SECTIONS = ["changes", "tasks", "cost", "cells", "findings", "grader"];

/** Names come from users and tasks, and must not become links, mentions, markup or table cells. */
function literal(text: string): string {
  const line = text.trim().replace(/\s+/g, " ");
  return (line.length > TEXT_CHARACTERS ? `${line.slice(0, TEXT_CHARACTERS)}…` : line).replace(
    /[^\p{L}\p{N} ,.%()+;'"/=?:…-]|(?<=www)\.|:(?! )|^[-+=](?![\d.])|(?<=^\d+)[.)](?= )/giu,
    (mark) => `&#${mark.codePointAt(0)};`,
  );
}

function table(heads: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.map(literal).join(" | ")} |`;
  return [
    line(heads),
    `|${"---|".repeat(heads.length)}`,
    ...rows.slice(0, LISTED).map(line),
    ...(rows.length > LISTED ? [line([`and ${count(rows.length - LISTED)} more`])] : []),
  ].join("\n");
}

/** The fence is longer than any that the text holds. */
function fenced(text: string, language = ""): string {
  const shown = text.slice(0, CODE_CHARACTERS).trimEnd();
  const longest = (shown.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  const cut = text.length > CODE_CHARACTERS ? "\n\nThe rest is in the HTML report." : "";
  return `${fence}${language}\n${shown}\n${fence}${cut}`;
}

function folded(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

function renderBlock(block: Block): string {
  switch (block.kind) {
    case "text":
      return literal(block.text);
    case "code":
      return fenced(block.text);
    case "diff":
      return folded("The diff", fenced(block.diff, "diff"));
    case "figures":
      return table(
        block.figures.map(({ label }) => label),
        [block.figures.map(({ value, detail }) => (detail ? `${value} (${detail})` : value))],
      );
    case "names": {
      const { label, names } = block;
      const shown = names.slice(0, LISTED).map(({ text }) => literal(text));
      const more = names.length > LISTED ? [`and ${count(names.length - LISTED)} more`] : [];
      return `**${literal(label)} (${count(names.length)}):** ${[...shown, ...more].join(", ") || "none"}`;
    }
    case "table":
      return table(
        block.heads,
        block.rows.map((row) => row.map((cell) => phraseOf(cell).text)),
      );
    case "effects":
      return table(
        ["", "What", "Points", "95% interval"],
        block.rows.map(({ name, text, detail, difference, interval }) => [
          name.text,
          `${text} (${detail})`,
          points(difference),
          range(interval),
        ]),
      );
    case "scores":
      return table(
        ["", "Score", "95% interval"],
        block.points.map(({ detail, score, interval }) => [
          detail,
          percent(score),
          interval.map(percent).join(" to "),
        ]),
      );
  }
}

function renderSection({ id, title, blocks }: Section): string {
  const body = blocks.map(renderBlock).join("\n\n");
  return OPEN_SECTIONS.includes(id) ? `#### ${title}\n\n${body}` : folded(title, body);
}

/** For a pull request or a CI job's summary. */
export function asMarkdown({ id, verdict, note, sections }: Report): string {
  const { headline, figure, lead, remarks, warnings = [] } = verdict;
  const paragraphs = present([
    `### Pawl: ${literal(headline)}`,
    present([figure && `**${figure}**`, literal(lead), ...remarks.map(literal)]).join(" "),
    ...warnings.map((warning) => `> **${literal(warning)}**`),
    note && `> ${literal(note)}`,
    ...sections.map(renderSection),
    `Run ${literal(id)}`,
  ]);
  return `${paragraphs.join("\n\n")}\n`;
}
