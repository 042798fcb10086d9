/** A difference of two scores, as signed percentage points. */
export function points(fraction: number): string {
  const text = (100 * fraction).toFixed(1).replace(/^-(0\.0)$/, "$1");
  return text.startsWith("-") ? text : `+${text}`;
}
