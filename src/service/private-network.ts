/**
 * Temporal's development server takes no authorizer and no TLS, and its inner services listen on
 * ports of their own. Only a network namespace keeps other users from all of them.
 */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { messageOf } from "../domain/errors.js";
import type { PrivateNetwork } from "./protocol.js";

const RAISE_LOOPBACK = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';

/** A way that has been seen to work here to run the program in a network of its own. */
export async function privateNetworkFor(program: string): Promise<PrivateNetwork> {
  if (process.platform !== "linux") return { wrapper: [], lacking: "only Linux has them" };
  let lacking = "";
  for (const makeWrapper of [byUnshare, byBubblewrap]) {
    // Root would lose its reach into other users' folders in a user namespace.
    for (const asUser of process.getuid?.() === 0 ? [false, true] : [true]) {
      try {
        const wrapper = await makeWrapper(asUser);
        const [command = "", ...args] = [...wrapper, "test", "-x", program];
        await promisify(execFile)(command, args);
        return { wrapper };
      } catch (error) {
        lacking = messageOf(error).trim();
      }
    }
  }
  return { wrapper: [], lacking };
}

async function byUnshare(asUser: boolean): Promise<string[]> {
  const user = asUser ? ["--map-root-user"] : [];
  return ["unshare", "--net", ...user, "/bin/sh", "-c", RAISE_LOOPBACK, "sh"];
}

/** For a machine without `ip`, or one that allows user namespaces to bubblewrap alone. */
async function byBubblewrap(asUser: boolean): Promise<string[]> {
  const { workingBubblewrap } = await import("../sandbox/bubblewrap/program.js");
  const user = asUser ? ["--unshare-user"] : [];
  const flags = ["--unshare-net", ...user, "--die-with-parent", "--dev-bind", "/", "/"];
  return [...(await workingBubblewrap()), ...flags];
}
