import type { Grade } from "../domain/episode.js";
import type { Entry } from "../domain/journal.js";
import type { ToolCall } from "../domain/messages.js";

/** The part of ATIF that Pawl writes. Harbor refuses unknown keys anywhere but under `extra`. */
export type Trajectory = {
  schema_version: "ATIF-v1.7";
  session_id: string;
  agent: { name: "pawl"; version: string; model_name: string; extra: { harness: string } };
  steps: Step[];
  final_metrics: {
    total_prompt_tokens: number;
    total_completion_tokens: number;
    total_cached_tokens: number;
    total_steps: number;
    extra: { model_calls: number; total_cache_write_tokens: number };
  };
  extra: Preceded & {
    task?: string;
    outcome?: Grade["outcome"];
    reason?: string;
    reward?: number;
    passed_tests?: string[];
    failed_tests?: string[];
  };
};

/** The entries that ATIF has no place for, since the last model turn or tool call. */
type Preceded = { pawl_entries: Entry[] };

export type Step = PromptStep | AgentStep;

export type PromptStep = {
  step_id: number;
  source: "system" | "user";
  message: string;
  /** The hook that wrote the message. */
  extra?: { hook: string };
};

export type AgentStep = {
  step_id: number;
  source: "agent";
  message: string;
  llm_call_count: 0 | 1;
  reasoning_content?: string;
  metrics?: {
    prompt_tokens: number;
    completion_tokens: number;
    cached_tokens: number;
    extra: { cache_write_tokens: number };
  };
  tool_calls?: Call[];
  observation?: { results: Result[] };
  extra?: Preceded & {
    seed: number;
    duration_ms: number;
    truncated: boolean;
    /** What the model asked for, if other calls ran. */
    requested_calls?: ToolCall[];
  };
};

export type Call = {
  tool_call_id: string;
  function_name: string;
  arguments: Record<string, unknown>;
  extra: Preceded & { blocked: boolean };
};

export type Result = { source_call_id: string; content: string; extra?: { exit_code: number } };
