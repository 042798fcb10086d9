/** Which rule files Claude Code reads, in what order, and what it makes of each. */

import { posix } from "node:path";
import ignore, { type Ignore } from "ignore";
import { Lexer, type Token, walkTokens } from "marked";
import { z } from "zod";
import { type Page, readFrontMatter } from "../front-matter.js";
import type { Fate, Folder, Loaded, Rule } from "../layout.js";
import { readSettings } from "../settings-file.js";

const MAX_HOPS = 4;
const IMPORT = /(?:^|\s)@((?:[^\s\\]|\\ )+)/g;
const CLOSING_MARKS = /[.,;:!?)]+$/;
const COMMENT = /<!--[\s\S]*?-->/g;

/** Seen to be imported. Others, such as .mdc, .mdx and .markdown, stay a mention. */
const IMPORTED_ENDINGS = [
  ...["", "md", "txt", "text", "rst", "adoc", "asciidoc", "org", "tex", "html", "htm", "log"],
  ...["json", "yaml", "yml", "toml", "xml", "csv", "ini", "cfg", "conf", "config", "properties"],
  ...[
    "css",
    "scss",
    "js",
    "ts",
    "tsx",
    "py",
    "go",
    "sh",
    "sql",
    "graphql",
    "proto",
    "diff",
    "patch",
  ],
];

export const SETTINGS = [".claude/settings.json", ".claude/settings.local.json", ".mcp.json"];
const excludesSchema = z.array(z.string()).catch([]);

const OWN_FILES = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const FALLBACKS = ["AGENTS.md", ".claude/AGENTS.md"];
/** Gives the folder that a rule file is for. */
const RULE_FILE =
  /^((?:[^/]+\/)*?)(?:(?:\.claude\/)?(?:CLAUDE|AGENTS)\.md|CLAUDE\.local\.md|\.claude\/rules\/.+\.md)$/;

export function fallsBack(folder: Folder): boolean {
  return !OWN_FILES.some((path) => folder.text(path)?.trim());
}

export function loadRules(folder: Folder): Omit<Loaded, "skills"> {
  const rules: Rule[] = [];
  const imports = new Set<string>();
  const read = new Set<string>();
  const exclusions = exclusionsIn(folder);
  const others: Fate[] = [];
  const take = (path: string, globs: Rule["globs"], hops: number): void => {
    const saved = folder.text(path);
    if (saved === undefined || read.has(folder.realPath(path))) return;
    read.add(folder.realPath(path));
    if (exclusions.ignores(folder.realPath(path)))
      return void others.push({
        path,
        kind: "rules",
        arrives: "never",
        why: "claudeMdExcludes names it",
      });
    const tokens = new Lexer({ gfm: false }).lex(readFrontMatter(saved).body);
    rules.push({ path, globs, text: withoutComments(tokens) });
    for (const written of hops < MAX_HOPS ? importsIn(tokens) : []) {
      const from = posix.dirname(folder.realPath(path));
      const spellings = [written, written.replace(CLOSING_MARKS, "")].map((name) =>
        /^[~/]/.test(name) ? name : posix.join(from, name),
      );
      const target = spellings.find(folder.has) ?? (spellings[1] as string);
      imports.add(target);
      if (IMPORTED_ENDINGS.includes(posix.extname(target).slice(1).toLowerCase()))
        take(target, globs, hops + 1);
    }
  };

  const fallbacks = fallsBack(folder) ? FALLBACKS : [];
  const scopes = new Set(folder.paths.flatMap((path) => RULE_FILE.exec(path)?.[1] ?? []));
  const conditional: [string, string[]][] = [];
  for (const scope of [...scopes].sort()) {
    const globs = scope ? [`/${scope}`] : undefined;
    const takeAll = (names: readonly string[]): void => {
      for (const name of names) take(scope + name, globs, 0);
    };
    takeAll(OWN_FILES.slice(0, 2));
    for (const path of folder.paths) {
      if (!path.startsWith(`${scope}.claude/rules/`) || !path.endsWith(".md")) continue;
      const own = globsOf(readFrontMatter(folder.text(path) ?? ""));
      if (own) conditional.push([path, own.map((glob) => scope + glob)]);
      else take(path, globs, 0);
    }
    takeAll([...OWN_FILES.slice(2), ...fallbacks]);
  }
  for (const [path, globs] of conditional) take(path, globs, 0);

  for (const path of folder.paths) {
    if (posix.basename(path) !== "AGENTS.md" || read.has(folder.realPath(path))) continue;
    const why = "beside a CLAUDE.md, Claude Code reads it only if that imports it";
    others.push({ path, kind: "rules", arrives: "never", why });
  }
  return { rules, others, imports: [...imports] };
}

/** Nothing, if the page holds for every file. */
export function globsOf({ fields }: Page): string[] | undefined {
  const listed = z
    .union([z.string(), z.array(z.string())])
    .catch([])
    .parse(fields?.paths);
  const globs = [listed]
    .flat()
    .flatMap((text) => text.split(/,(?![^{]*\})/))
    .flatMap((glob) => expandBraces(glob.trim()))
    .filter(Boolean);
  return globs.every((glob) => glob === "**") ? undefined : globs;
}

/** Only the first pair, which is all that people write. The others stay literal. */
function expandBraces(glob: string): string[] {
  const [, before, choices, after] = /^([^{]*)\{([^}]*)\}(.*)$/.exec(glob) ?? [];
  return choices === undefined ? [glob] : choices.split(",").map((one) => before + one + after);
}

/** `claudeMdExcludes` is matched against absolute paths, so only a pattern for any folder holds in a task too. */
function exclusionsIn(folder: Folder): Ignore {
  const patterns = SETTINGS.flatMap((path) =>
    excludesSchema.parse(readSettings(folder, path).values.claudeMdExcludes),
  );
  return ignore().add(patterns.filter((pattern) => pattern.startsWith("**/")));
}

/** A comment inside a paragraph or a list stays. */
function withoutComments(tokens: readonly Token[]): string {
  return tokens
    .map(({ type, raw }) =>
      type === "html" && /^\s*<!--/.test(raw) ? raw.replace(COMMENT, "") : raw,
    )
    .join("")
    .trim();
}

function importsIn(tokens: Token[]): string[] {
  const names: string[] = [];
  walkTokens(tokens, (token) => {
    const isText = token.type === "text" && !token.tokens;
    if (!isText && !(token.type === "html" && /^\s*<!--/.test(token.raw))) return;
    for (const [, name = ""] of token.raw.replace(COMMENT, "").matchAll(IMPORT))
      names.push(name.replace(/#.*/, "").replaceAll("\\ ", " "));
  });
  return names.filter(Boolean);
}
