/** Takes a harness apart, for finding out which parts earn their place. */
import type { AblatedPart } from "../domain/ablation.js";
import type { HarnessFiles } from "../domain/harness.js";
import { HOOKS_FILE, NOTES_FILE, PROMPT_FILE } from "./layout.js";
import { loadHarness } from "./load.js";

export type Removal = AblatedPart & { without: HarnessFiles };

const HEADING = /^#{1,6} /;
const LIST_ITEM = /^(?:[-*+]|\d+[.)]) /;
const FENCE = /^\s*(```|~~~)/;

/** The harness without each of its parts in turn. A part that is its whole prompt cannot go. */
export async function removalsOf(
  files: HarnessFiles,
  grain: "rule" | "section",
): Promise<Removal[]> {
  const { skills, tools } = await loadHarness(files);
  const withoutFiles = (isGone: (path: string) => boolean): HarnessFiles =>
    Object.fromEntries(Object.entries(files).filter(([path]) => !isGone(path)));
  const removals: Removal[] = [
    ...[PROMPT_FILE, NOTES_FILE].flatMap((path) => passagesOf(files, path, grain)),
    ...skills.map(
      ({ name, description }): Removal => ({
        kind: "skill",
        name: `skills/${name}`,
        text: description,
        without: withoutFiles((path) => path.startsWith(`skills/${name}/`)),
      }),
    ),
    ...tools.map(
      ({ file, description }): Removal => ({
        kind: "tool",
        name: file,
        text: description,
        without: withoutFiles((path) => path === file),
      }),
    ),
    ...(await hooksOf(
      files,
      withoutFiles((path) => path === HOOKS_FILE),
    )),
  ];
  return removals.filter(
    ({ kind, without }) =>
      kind !== "rule" || `${without[PROMPT_FILE] ?? ""}${without[NOTES_FILE] ?? ""}`.trim(),
  );
}

/** A rule is a top-level list item or a paragraph, with the code and the indented lines below it. */
function passagesOf(files: HarnessFiles, path: string, grain: "rule" | "section"): Removal[] {
  const lines = (files[path] ?? "").split("\n");
  const starts: number[] = [];
  let fenced = false;
  for (const [index, line] of lines.entries()) {
    const previous = lines[index - 1] ?? "";
    const opensParagraph = /^\S/.test(line) && (previous.trim() === "" || HEADING.test(previous));
    const opensRule = !FENCE.test(line) && (LIST_ITEM.test(line) || opensParagraph);
    if (!fenced && (index === 0 || HEADING.test(line) || (grain === "rule" && opensRule)))
      starts.push(index);
    if (FENCE.test(line)) fenced = !fenced;
  }
  return starts.flatMap((start, at) => {
    const own = lines.slice(start, starts[at + 1]);
    if (own.every((line) => HEADING.test(line) || line.trim() === "")) return [];
    const text = own.join("\n").trim();
    const end = start + own.findLastIndex((line) => line.trim() !== "") + 1;
    const without = {
      ...files,
      [path]: [...lines.slice(0, start), ...lines.slice(end)].join("\n"),
    };
    return { kind: "rule" as const, name: `${path}:${start + 1}`, text, without };
  });
}

/** Each hook alone, by taking its `export` away. Where that cannot be done, they all go together. */
async function hooksOf(files: HarnessFiles, withoutAll: HarnessFiles): Promise<Removal[]> {
  const source = files[HOOKS_FILE] ?? "";
  const names = Object.keys((await loadHarness(files)).hooks);
  const removals: Removal[] = [];
  for (const name of names) {
    const exported = new RegExp(
      `\\bexport\\s+(?=(?:async\\s+)?(?:function|const|let|var)\\s+${name}\\b)`,
      "g",
    );
    const without = { ...files, [HOOKS_FILE]: source.replace(exported, "") };
    const left = Object.keys((await loadHarness(without)).hooks);
    if (left.length !== names.length - 1) {
      return [{ kind: "hook", name: HOOKS_FILE, text: names.join(", "), without: withoutAll }];
    }
    removals.push({ kind: "hook", name: `${HOOKS_FILE}:${name}`, text: "", without });
  }
  return removals;
}
