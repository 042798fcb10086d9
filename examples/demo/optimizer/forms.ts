import type { Idea } from "./repertoire.js";

export type Form = "rule" | "note" | "skill" | "tool" | "hook";

/** A harness's files by path. `null` is a file that exists, but that was not read in full. */
export type Files = Map<string, string | null>;

const GUARDS_START = "const guards = [\n";

const EMPTY_HOOKS = `${GUARDS_START}];

function once(state, key) {
  const first = !state[key];
  state[key] = true;
  return first;
}

export async function beforeTool({ name, args }, ctx) {
  const command = String(args.command ?? "");
  const guard = guards.find(({ blocks }) => blocks(name, command, ctx.state));
  if (guard) return { block: guard.reason };
}
`;

export function holds(files: Files, idea: Idea): boolean {
  return (
    files.has(skillPath(idea)) ||
    (idea.tool !== undefined && files.has(`tools/${idea.tool.name}.js`)) ||
    [...files.values()].some((text) => text?.includes(idea.advice))
  );
}

/** Adds the idea in this form, or else in a plainer one, and returns the form that it took. */
export function add(files: Files, idea: Idea, form: Form): Form {
  if (form === "tool" && idea.tool) {
    files.set(`tools/${idea.tool.name}.js`, idea.tool.source);
    return form;
  }
  if (form === "hook" && addGuard(files, idea)) return form;
  if (form === "note" && addBullet(files, "notes.md", idea)) return form;
  if (form !== "skill" && addBullet(files, "AGENTS.md", idea)) return "rule";

  const description = `Read this first, for advice on ${idea.name.replaceAll("-", " ")}.`;
  const frontMatter = `---\nname: ${idea.name}\ndescription: ${description}\n---`;
  files.set(skillPath(idea), `${frontMatter}\n\n${idea.advice}\n`);
  return "skill";
}

function addBullet(files: Files, path: string, { advice }: Idea): boolean {
  if (files.get(path) === null) return false;
  const text = (files.get(path) ?? "").trimEnd();
  const gap = /^- .*$(?![\s\S])/m.test(text) ? "\n" : "\n\n";
  files.set(path, `${text && text + gap}- ${advice}\n`);
  return true;
}

/** Hooks that someone else wrote have no list of guards, and are left as they are. */
function addGuard(files: Files, { guard, advice }: Idea): boolean {
  const hooks = files.has("hooks.js") ? files.get("hooks.js") : EMPTY_HOOKS;
  if (!guard || !hooks?.includes(GUARDS_START)) return false;
  const entry = [
    "  {",
    `    reason: ${JSON.stringify(advice)},`,
    "    blocks(name, command, state) {",
    guard.trimEnd().replace(/^/gm, "      "),
    "    },",
    "  },\n",
  ].join("\n");
  files.set(
    "hooks.js",
    hooks.replace(GUARDS_START, () => GUARDS_START + entry),
  );
  return true;
}

function skillPath({ name }: Idea): string {
  return `skills/${name}/SKILL.md`;
}
