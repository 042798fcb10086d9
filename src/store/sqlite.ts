import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Kysely, type SqliteDatabase, SqliteDialect, type SqliteStatement } from "kysely";
import Sqlite from "libsql";
import { InputError } from "../domain/errors.js";
import { type Database, MIGRATIONS } from "./schema.js";

const BUSY_TIMEOUT_MS = 30_000;

export function openSqlite(home: string): Database {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const file = join(home, "pawl.db");
  const sqlite = new Sqlite(file);
  // A full sync, because a reply that a power cut took away would be paid for twice.
  sqlite.exec(
    `pragma busy_timeout = ${BUSY_TIMEOUT_MS}; pragma journal_mode = wal;
     pragma synchronous = full; pragma foreign_keys = on`,
  );
  migrate(sqlite, file);
  return new Kysely({ dialect: new SqliteDialect({ database: reusingStatements(sqlite) }) });
}

function migrate(sqlite: Sqlite.Database, file: string): void {
  const format = (): number =>
    (sqlite.prepare("pragma user_version").get() as { user_version: number }).user_version;
  if (format() > MIGRATIONS.length) {
    throw new InputError(`${file} was written by a newer Pawl. Upgrade Pawl to open it.`);
  }
  if (format() === MIGRATIONS.length) return;
  sqlite
    .transaction(() => {
      for (const step of MIGRATIONS.slice(format())) sqlite.exec(step);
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
      const text = sql === "begin" ? "begin immediate" : sql;
      const statement = statements.get(text) ?? (sqlite.prepare(text) as SqliteStatement);
      statements.set(text, statement);
      return statement;
    },
  };
}
