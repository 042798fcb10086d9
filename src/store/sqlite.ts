import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Kysely, type SqliteDatabase, SqliteDialect, type SqliteStatement } from "kysely";
import Sqlite from "libsql";
import { makePrivate } from "../system/paths.js";
import { MIGRATIONS, stepsAfter } from "./migrations.js";
import type { Database } from "./schema.js";

const BUSY_TIMEOUT_MS = 30_000;

export const STORE_FILE = "pawl.db";

/** Opens any SQLite file, and waits for its other writers rather than fail. */
export function connectTo(file: string): Sqlite.Database {
  const sqlite = new Sqlite(file);
  sqlite.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}`);
  return sqlite;
}

/** Gives the pages that deletions freed back to the file system. */
export function shrinkSqlite(home: string): void {
  const sqlite = connectTo(join(home, STORE_FILE));
  sqlite.exec("vacuum; pragma wal_checkpoint(truncate)");
  sqlite.close();
}

export function openSqlite(home: string): Database {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const file = join(home, STORE_FILE);
  // SQLite gives its log the mode of the database.
  makePrivate(file);
  const sqlite = connectTo(file);
  // A full sync, because a reply that a power cut took away would be paid for twice.
  sqlite.exec("pragma journal_mode = wal; pragma synchronous = full; pragma foreign_keys = on");
  migrate(sqlite, file);
  return new Kysely({ dialect: new SqliteDialect({ database: reusingStatements(sqlite) }) });
}

function formatOf(sqlite: Sqlite.Database): number {
  return (sqlite.prepare("pragma user_version").get() as { user_version: number }).user_version;
}

function migrate(sqlite: Sqlite.Database, file: string): void {
  if (stepsAfter(formatOf(sqlite), file).length === 0) return;
  sqlite
    .transaction(() => {
      for (const step of stepsAfter(formatOf(sqlite), file)) sqlite.exec(step);
      sqlite.exec(`pragma user_version = ${MIGRATIONS.length}`);
    })
    .immediate();
}

function reusingStatements(sqlite: Sqlite.Database): SqliteDatabase {
  const statements = new Map<string, SqliteStatement>();
  return {
    close: () => sqlite.close(),
    prepare(sql: string): SqliteStatement {
      // A deferred transaction fails at once if another process wrote first; this one waits.
      let text = sql === "begin" ? "begin immediate" : sql;
      // A full disk ends the transaction by itself, and a failed rollback would hide that cause.
      if (sql === "rollback" && !sqlite.inTransaction) text = "select 1";
      const statement = statements.get(text) ?? (sqlite.prepare(text) as SqliteStatement);
      statements.set(text, statement);
      return statement;
    },
  };
}
