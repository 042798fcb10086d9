/** How a harness or a commit is named to people, and in the ids of findings. */
export function shortHash(hash: string): string {
  return hash.slice(0, 12);
}
