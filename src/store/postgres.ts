import { setTimeout as sleep } from "node:timers/promises";
import { Kysely, PostgresDialect, type PostgresPool, type PostgresPoolClient } from "kysely";
import type { Pool, PoolClient } from "pg";
import { InputError, messageOf } from "../domain/errors.js";
import { StoreError } from "./errors.js";
import { MIGRATIONS, stepsAfter } from "./migrations.js";
import type { Database } from "./schema.js";

const CONNECTIONS = 8;
const CONNECT_TIMEOUT_MS = 10_000;
const RECONNECT_MS = 250;
/** A worker that freezes inside a transaction would hold its run's ledger for all the others. */
const IDLE_TRANSACTION_MS = 5000;
/** "pawl" in ASCII. */
const MIGRATION_LOCK = 0x7061776c;

/** A `patient` store waits for a database that has gone away, so that a reply in hand is not lost. */
export function openPostgres(url: string, { patient }: { patient: boolean }): Database {
  const place = URL.parse(url);
  if (!place || !/^postgres(ql)?:$/.test(place.protocol)) {
    throw new InputError("PAWL_DATABASE_URL: expected postgres://USER:PASSWORD@HOST:PORT/DATABASE");
  }
  const name = `PostgreSQL at ${place.host}${place.pathname}`;
  const failed = (cause: unknown): never => {
    throw new StoreError(`${name}: ${messageOf(cause)}`, { cause });
  };

  const open = async (): Promise<PostgresPool> => {
    const pool = await createPool(url);
    await migrate(await pool.connect().catch(failed), name);
    const connect = async (): Promise<PoolClient> => {
      for (;;) {
        const client = await pool.connect().catch(patient ? (): void => {} : failed);
        if (client) return client;
        await sleep(RECONNECT_MS);
      }
    };
    return {
      end: () => pool.end(),
      async connect(): Promise<PostgresPoolClient> {
        const client = await connect();
        const query = (text: string, values: unknown[]): Promise<unknown> =>
          client.query(text, values).catch(failed);
        return { query, release: () => client.release() } as PostgresPoolClient;
      },
    };
  };
  return new Kysely({ dialect: new PostgresDialect({ pool: open }) });
}

async function createPool(connectionString: string): Promise<Pool> {
  const { Pool, TypeOverrides, types } = await import("pg");
  // Times and counts stay far below 2^53.
  const overrides = new TypeOverrides();
  overrides.setTypeParser(types.builtins.INT8, Number);
  const pool = new Pool({
    connectionString,
    types: overrides,
    max: CONNECTIONS,
    application_name: "pawl",
    allowExitOnIdle: true,
    keepAlive: true,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idle_in_transaction_session_timeout: IDLE_TRANSACTION_MS,
  });
  // The pool drops a connection that broke, and the query that was using it gets the error.
  const ignore = (): void => {};
  return pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
}

async function migrate(client: PoolClient, name: string): Promise<void> {
  try {
    await client.query(`begin; select pg_advisory_xact_lock(${MIGRATION_LOCK});
      create table if not exists store_format (format integer not null)`);
    const { rows } = await client.query<{ format: number }>("select format from store_format");
    const steps = stepsAfter(rows[0]?.format ?? 0, name);
    for (const step of steps) await client.query(inPostgres(step));
    if (steps.length > 0) {
      await client.query(
        `delete from store_format; insert into store_format values (${MIGRATIONS.length})`,
      );
    }
    await client.query("commit");
  } finally {
    client.release(true);
  }
}

/** Text is ordered by its bytes, as in SQLite, whatever the database's locale. */
function inPostgres(step: string): string {
  return step.replaceAll(/\bblob\b/g, "bytea").replaceAll(/\btext\b/g, 'text collate "C"');
}
