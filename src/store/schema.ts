import type { Generated, Kysely } from "kysely";

/** A column that holds JSON. Free text goes in such columns, since the driver cuts text at NUL. */
type Json = string;

export type Tables = {
  blobs: { hash: string; content: Uint8Array; put_at: number };
  /** One row, whose `slot` is 1. */
  deployment: { slot: number; id: string };
  workers: { id: string; roles: Json; seen_at: number };
  models: { model: string; settled_at: number };
  model_slots: {
    model: string;
    worker: string;
    run: string;
    held: number;
    waiting: number;
    since: number;
    seen_at: number;
  };
  admissions: { key: string; verdict: Json };
  runs: {
    id: string;
    spec: Json;
    created_at: number;
    budget: Json;
    progress: Json;
    pause: Json | null;
    conclusion: Json | null;
    episodes: Generated<number>;
    active_ms: Generated<number>;
    ticked_at: number;
    kind: string;
    /** 1 for a QA that has nothing to do until it is woken. */
    resting: Generated<number>;
  };
  run_tasks: { run: string; position: number; hash: string; split: string | null; task: Json };
  rounds: { run: string; round: number; record: Json };
  optimizer_versions: { run: string; version: number; state: string; record: Json };
  diagnoses: { run: string; key: string; record: Json };
  mined_commits: { run: string; position: number; record: Json };
  findings: {
    run: string;
    sequence: number;
    finding: string;
    key: string;
    entry: Json;
    bundle: Json;
    hash: string;
  };
  qa_requests: {
    run: string;
    key: string;
    position: number;
    request: Json;
    answered: Generated<number>;
  };
  qa_scans: { episode: string; run: string; signs: Json | null };
  waits: { run: string; waiter: string; reason: Json; since: number; seen_at: number };
  ledger: {
    run: string;
    role: string;
    calls: number;
    input_tokens: number;
    cache_read_tokens: number;
    cache_write_tokens: number;
    output_tokens: number;
    usd: number;
    unpriced_calls: number;
  };
  episodes: {
    id: string;
    run: string;
    role: string;
    purpose: string;
    harness: string;
    task: number;
    repeat: number;
    /** Counts claims. Only the latest claim may write. */
    attempt: number;
    generation: Generated<number>;
    failures: Generated<number>;
    tokens: Generated<number>;
    work: Json | null;
    outcome: string | null;
    grade: Json | null;
  };
  checkpoints: { episode: string; hash: string; content: Uint8Array };
  /** `position` is the bytes that finished episodes have kept so far, this one's included. */
  kept_checkpoints: { episode: string; position: number };
  journal: { episode: string; generation: number; sequence: number; entry: Json };
};

export type Database = Kysely<Tables>;
