import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { newHome, start } from "../service/support.js";

const NOBODY = 65_534;
/** Opens HTTP/2, as every client of Temporal does, and prints whether the server said anything. */
const GREET = String.raw`
import socket, sys
with socket.create_connection((sys.argv[1], int(sys.argv[2]))) as server:
    try:
        server.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
        print("answered" if server.recv(1) else "dropped")
    except ConnectionError:
        print("dropped")`;

test("the embedded Temporal answers its owner, and no other user", async () => {
  const [host = "", port = ""] = (await start(newHome())).temporal.address.split(":");
  const greet = async (uid: number) => {
    const args = ["-c", GREET, host, port];
    return (await promisify(execFile)("/usr/bin/python3", args, { uid, cwd: "/" })).stdout.trim();
  };
  expect([await greet(NOBODY), await greet(0)]).toEqual(["dropped", "answered"]);
});
