/** A set of edits: "1" at each member's position. Equal sets are equal strings, and plain JSON. */
export type EditSet = string;

export const NO_EDITS: EditSet = "";

export function has(set: EditSet, edit: number): boolean {
  return set[edit] === "1";
}

/** Oldest first. */
export function members(set: EditSet): number[] {
  const edits: number[] = [];
  for (let edit = 0; edit < set.length; edit++) if (has(set, edit)) edits.push(edit);
  return edits;
}

/** Adds the edit if it is absent, and removes it if it is present. */
export function toggled(set: EditSet, edit: number): EditSet {
  if (!has(set, edit)) return `${set.slice(0, edit).padEnd(edit, "0")}1${set.slice(edit + 1)}`;
  const rest = `${set.slice(0, edit)}0${set.slice(edit + 1)}`;
  return rest.slice(0, rest.lastIndexOf("1") + 1);
}

/** The edits that are in just one of the two. */
export function differing(a: EditSet, b: EditSet): number[] {
  const edits: number[] = [];
  for (let edit = 0; edit < Math.max(a.length, b.length); edit++) {
    if (has(a, edit) !== has(b, edit)) edits.push(edit);
  }
  return edits;
}

export function isSubset(part: EditSet, whole: EditSet): boolean {
  for (let edit = 0; edit < part.length; edit++) {
    if (has(part, edit) && !has(whole, edit)) return false;
  }
  return true;
}
