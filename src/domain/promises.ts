/** Like `Promise.all`, but leaves no branch running behind a failure or a cancellation. */
export async function allFinished<T>(branches: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(branches);
  return Promise.all(branches);
}
