/** Compares a release such as `6.1.0-18-amd64`. */
export function kernelIsAtLeast(release: string, major: number, minor: number): boolean {
  const [first = 0, second = 0] = release.split(".").map((part) => Number.parseInt(part, 10));
  return first > major || (first === major && second >= minor);
}
