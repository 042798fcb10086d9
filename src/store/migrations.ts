import { InputError } from "../domain/errors.js";

/** Step N takes a store from format N to N + 1. It must suit both databases, and is never edited once released. */
export const MIGRATIONS: readonly string[] = [
  `create table blobs (hash text primary key, content blob not null);
   create table admissions (key text primary key, verdict text not null);
   create table runs (
     id text primary key, spec text not null, created_at bigint not null, budget text not null,
     progress text not null, pause text, conclusion text, episodes integer not null default 0,
     active_ms bigint not null default 0, ticked_at bigint not null);
   create table run_tasks (
     run text not null references runs, position integer not null, hash text not null, split text,
     task text not null, primary key (run, position));
   create index run_tasks_by_hash on run_tasks (hash);
   create table rounds (
     run text not null references runs, round integer not null, record text not null,
     primary key (run, round));
   create table optimizer_versions (
     run text not null references runs, version integer not null, state text not null,
     record text not null, primary key (run, version));
   create table diagnoses (
     run text not null references runs, key text not null, record text not null,
     primary key (run, key));
   create table waits (
     run text not null references runs, waiter text not null, reason text not null,
     since bigint not null, seen_at bigint not null, primary key (run, waiter));
   create table ledger (
     run text not null references runs, role text not null, calls bigint not null,
     input_tokens bigint not null, cache_read_tokens bigint not null,
     cache_write_tokens bigint not null, output_tokens bigint not null,
     usd double precision not null, unpriced_calls bigint not null, primary key (run, role));
   create table episodes (
     id text primary key, run text not null references runs, role text not null,
     purpose text not null, harness text not null, task integer not null, repeat integer not null,
     attempt integer not null, generation integer not null default 0,
     failures integer not null default 0, tokens bigint not null default 0,
     work text, outcome text, grade text);
   create index episodes_by_purpose on episodes (run, purpose, task, repeat);
   create index episodes_by_outcome on episodes (run, role, outcome, task);
   create index episodes_by_task on episodes (run, task, repeat);
   create table journal (
     episode text not null references episodes, generation integer not null,
     sequence integer not null, entry text not null, primary key (episode, generation, sequence));`,
  `create table mined_commits (
     run text not null references runs, position integer not null, record text not null,
     primary key (run, position));`,
  `alter table runs add column kind text not null default '';
   alter table runs add column resting integer not null default 0;
   create table findings (
     run text not null references runs, sequence integer not null, finding text not null,
     key text not null, entry text not null, bundle text not null, hash text not null,
     primary key (run, sequence));
   create unique index findings_by_key on findings (run, finding, key);
   create index findings_in_order on findings (run, finding, sequence);
   create table qa_requests (
     run text not null references runs, key text not null, position integer not null,
     request text not null, answered integer not null default 0, primary key (run, key));
   create table qa_scans (
     episode text primary key references episodes, run text not null references runs, signs text);
   create index qa_scans_by_run on qa_scans (run);`,
  `alter table blobs add column put_at bigint not null default 0;
   create table deployment (slot integer primary key, id text not null);
   create table workers (id text primary key, roles text not null, seen_at bigint not null);
   create table models (model text primary key, settled_at bigint not null);
   create table model_slots (
     model text not null, worker text not null, run text not null, held integer not null,
     waiting integer not null, since bigint not null, seen_at bigint not null,
     primary key (model, worker, run));`,
  `create table checkpoints (
     episode text not null, hash text not null, content blob not null, primary key (episode, hash));
   create table kept_checkpoints (episode text primary key, position bigint not null);
   create index kept_checkpoints_in_order on kept_checkpoints (position);`,
];

/** What a store of that format still needs. One from a newer Pawl is refused. */
export function stepsAfter(format: number, store: string): readonly string[] {
  if (format <= MIGRATIONS.length) return MIGRATIONS.slice(format);
  throw new InputError(
    `${store} was written by a newer Pawl, in format ${format}. This one reads up to ${MIGRATIONS.length}: upgrade Pawl to open it.`,
  );
}
