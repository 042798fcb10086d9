import type { PrivateText } from "../client/index.js";

/** Keys in the forms that providers issue, which may have been pasted into a harness or a task. */
const KEY_SHAPES =
  /\b(?:sk-[\w-]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|hf_\w{30,}|AKIA[A-Z0-9]{16}|AIza[\w-]{35})/g;
const HOME_FOLDERS = /(?<![\w.-])\/(?:home|Users)\/[\w.-]+/g;

/** The longest first, so that none is left in part because it holds another. */
function anyOf(texts: readonly string[]): string {
  const escaped = texts
    .toSorted((a, b) => b.length - a.length)
    .map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return `(?:${escaped.join("|") || "(?!)"})`;
}

/** Gives a function that takes this machine's keys, addresses and paths out of a text. */
export function redactor(hidden: readonly PrivateText[]): (text: string) => string {
  const all = (kind: "addresses" | "paths"): string => anyOf(hidden.flatMap((one) => one[kind]));
  const keysIn = (text: string): RegExp =>
    new RegExp(anyOf(hidden.flatMap((one) => one.keysIn(text))), "g");
  const addresses = new RegExp(all("addresses"), "g");
  const paths = new RegExp(`(?<![\\w.-])${all("paths")}(?![\\w-])`, "g");
  return (text) =>
    text
      .replace(keysIn(text), "[key]")
      .replace(KEY_SHAPES, "[key]")
      .replace(addresses, "[address]")
      .replace(paths, "[path]")
      .replace(HOME_FOLDERS, "[path]");
}
