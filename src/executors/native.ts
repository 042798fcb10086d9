import { open } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname } from "node:path";

const ELF_MAGIC = "\x7fELF";

/** A script would need its interpreter and its packages in the sandbox too. */
export async function isNative(path: string): Promise<boolean> {
  const file = await open(path).catch(() => undefined);
  try {
    const read = await file?.read(Buffer.alloc(ELF_MAGIC.length)).catch(() => undefined);
    return read?.buffer.toString("latin1") === ELF_MAGIC;
  } finally {
    await file?.close();
  }
}

/** npm installs a launcher, and the native program in a package for the platform beside it. */
export function platformPackage(npmPackage: string, launcher: string): string | undefined {
  try {
    const manifest = `${npmPackage}-linux-${process.arch}/package.json`;
    return dirname(createRequire(launcher).resolve(manifest));
  } catch {
    return undefined;
  }
}
