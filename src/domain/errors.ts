/** Bad usage or input. The message names the file, the place and the cause. Exit code 2. */
export class InputError extends Error {
  override readonly name = "InputError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
