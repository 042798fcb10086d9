import { statSync } from "node:fs";
import Database from "libsql";
import { makePrivate } from "../system/paths.js";
import { lockPath } from "./home.js";

/** Without a short wait, two contenders can each make the other fail. */
const CONTENTION_MS = 100;

export interface HomeLock {
  /** False once the home was deleted or replaced, after which the lock keeps nobody out. */
  guardsHome(): boolean;
  release(): void;
}

/** An open SQLite transaction is a file lock that the OS drops the moment its holder dies. */
export function tryLock(home: string): HomeLock | undefined {
  const path = lockPath(home);
  const inodeAtPath = (): number | undefined => statSync(path, { throwIfNoEntry: false })?.ino;
  // Whoever can read the file can lock it.
  makePrivate(path);
  const database = new Database(path);
  try {
    database.exec(`PRAGMA busy_timeout = ${CONTENTION_MS}`);
    database.exec("BEGIN EXCLUSIVE");
  } catch (error) {
    database.close();
    if (error instanceof Error && "code" in error && error.code === "SQLITE_BUSY") return undefined;
    throw error;
  }

  const inode = inodeAtPath();
  return {
    guardsHome: () => inodeAtPath() === inode,
    release(): void {
      database.exec("ROLLBACK");
      database.close();
    },
  };
}
