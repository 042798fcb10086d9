import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import which from "which";
import { InputError, messageOf } from "../../domain/errors.js";
import { cachedProgram, installFromConda } from "../../system/conda.js";
import { HOSTNAME } from "../supervised-sandbox.js";

export const SANDBOX_UID = "1000";

export const ISOLATION = [
  ...["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--as-pid-1"],
  // In a user namespace of its own, a command could mount its cgroup and lift its limits.
  "--disable-userns",
  ...["--cap-drop", "ALL", "--uid", SANDBOX_UID, "--gid", SANDBOX_UID, "--hostname", HOSTNAME],
];

/**
 * The sandbox's /dev/null is the host's own, and root owns it even without capabilities. Seen
 * through a read-only mount it still works, but `chmod` cannot reach it.
 */
const PROTECT_DEVICES = 'mount -n -o remount,bind,ro /dev && exec "$@"';

const INSTALL_ADVICE =
  "Install bubblewrap 0.8 or later (`sudo apt-get install bubblewrap` or `sudo dnf install bubblewrap`), or start Docker.";

const NAMESPACE_ADVICE =
  "It needs user namespaces. Allow them with `sudo sysctl -w user.max_user_namespaces=15000`, and with `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0` on Ubuntu or `sudo sysctl -w kernel.unprivileged_userns_clone=1` on Debian. Or start Docker.";

function execute([program = "", ...args]: readonly string[]): Promise<{ stdout: string }> {
  return promisify(execFile)(program, args, { timeout: 30_000 });
}

/** The command that starts a bwrap which has been seen to work here. */
export async function workingBubblewrap(): Promise<string[]> {
  if (process.platform !== "linux") {
    throw new InputError("bubblewrap runs only on Linux. Start Docker, or set DOCKER_HOST.");
  }
  const bwrap = await findProgram();
  const trial = [...ISOLATION, "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "true"];
  if (process.getuid?.() === 0) {
    const unshare = (await which("unshare", { nothrow: true })) ?? "unshare";
    const guarded = [unshare, "--mount", "/bin/sh", "-c", PROTECT_DEVICES, "sh", bwrap];
    if (await execute([...guarded, ...trial]).catch(() => false)) return guarded;
  }
  await execute([bwrap, ...trial]).catch((error: Error & { stderr?: string }) => {
    const cause = error.stderr?.trim() || error.message;
    throw new InputError(`bubblewrap cannot make a sandbox here (${cause}). ${NAMESPACE_ADVICE}`);
  });
  return [bwrap];
}

async function findProgram(): Promise<string> {
  for (const path of [await which("bwrap", { nothrow: true }), cachedProgram("bwrap")]) {
    if (path && existsSync(path) && (await isRecent(path))) return path;
  }
  const installed = await installFromConda("bubblewrap>=0.8", "bwrap").catch((error: unknown) => {
    throw new InputError(`bubblewrap did not install: ${messageOf(error)}\n${INSTALL_ADVICE}`);
  });
  if (installed) return installed;
  throw new InputError(`No usable bwrap is on PATH. ${INSTALL_ADVICE}`);
}

async function isRecent(bwrap: string): Promise<boolean> {
  const help = await execute([bwrap, "--help"]).catch(() => undefined);
  return help?.stdout.includes("--disable-userns") ?? false;
}
