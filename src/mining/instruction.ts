import { addedLines, type Change } from "./change.js";
import type { Interface } from "./interface.js";
import { Rejection } from "./rejection.js";

const MAX_MESSAGE = 4000;
const LISTED = 12;
/** A shorter line of the patch, such as `return x`, can turn up in prose by chance. */
const QUOTABLE = 12;

const CODE_BLOCK = /^ *(```|~~~)[\s\S]*?(^ *\1 *$|$(?![\s\S]))|^(diff --git |@@ -\d)[\s\S]*/gm;
const TRAILER = /^([\w-]+-(by|id|on|to)|cc|refs?):.*$|^\(cherry picked from .*$/gim;

/** How the hidden tests fail before the commit. */
export type Failure = { tests: readonly string[]; errors: readonly string[] };

/** The commit's message, without the code that it quotes and without its trailers. */
export function statementOf(change: Pick<Change, "message" | "sources">): string {
  const quotable = change.sources
    .flatMap(addedLines)
    .map((line) => line.replace(/^return |[;,]$/g, ""))
    .filter((line) => line.length >= QUOTABLE && /[^\p{L}\s.,']/u.test(line))
    .sort((a, b) => b.length - a.length);
  const prose = change.message.replaceAll("\r", "").replace(CODE_BLOCK, "").replace(TRAILER, "");
  const statement = quotable
    .reduce((text, line) => text.replaceAll(line, "…"), prose)
    .replace(/\n{3,}/g, "\n\n")
    .trim()
    .slice(0, MAX_MESSAGE);
  if ((statement.match(/\p{L}/gu) ?? []).length >= 8) return statement;
  throw new Rejection(`its message, ${JSON.stringify(statement)}, does not say what to do`);
}

export function writeInstruction(parts: {
  statement: string;
  interfaces: readonly Interface[];
  failure: Failure;
  testFiles: readonly string[];
  testCommand: string;
}): string {
  const { statement, interfaces, failure, testFiles, testCommand } = parts;
  const needed = interfaces.flatMap(({ path, signatures, names, texts }) => [
    `In ${path}:`,
    ...signatures.map((signature) => `  ${signature}`),
    ...names.map((name) => `  the name ${name}`),
    ...texts.map((text) => `  the text "${text}"`),
  ]);
  const sections = [
    "Make this change to the repository in /app.",
    statement,
    block("Hidden tests rely on these, so spell them exactly:", needed),
    block("These hidden tests must come to pass:", someOf(failure.tests)),
    block("At present they fail with:", someOf(failure.errors)),
    block("They will replace any tests in:", testFiles),
    block("They are run with:", [testCommand]),
    "What works now must go on working. The dependencies are installed, and there is no network.",
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

function someOf(lines: readonly string[]): string[] {
  const more = lines.length - LISTED;
  return [...lines.slice(0, LISTED), ...(more > 0 ? [`and ${more} more`] : [])];
}

function block(title: string, lines: readonly string[]): string {
  return lines.length > 0 ? `${title}\n\n${lines.map((line) => `    ${line}`).join("\n")}` : "";
}
