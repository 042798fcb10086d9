import {
  Client,
  isGrpcServiceError,
  type WorkflowHandle,
  WorkflowUpdateFailedError,
} from "@temporalio/client";
import { defineSearchAttributeKey } from "@temporalio/common";
import { InputError } from "../domain/errors.js";
import { hashValue } from "../domain/hash.js";
import { queueFor, SEARCH_ATTRIBUTES } from "../domain/queues.js";
import { type Progress, progressSchema } from "../domain/run.js";
import { PROGRESS_QUERY, WORKFLOW_TASK_TIMEOUT_MS } from "../domain/workflow.js";
import type { TemporalAccess } from "../service/shared.js";
import { connectLazily } from "../service/temporal-connection.js";
import type { Store } from "../store/store.js";
import { describeStart } from "./workflow-input.js";

const CALL_DEADLINE_MS = 60_000;
const QUERY_DEADLINE_MS = 2000;

/** One run's workflow. Each call opens its own connection, so nothing keeps a program alive. */
export class RunWorkflow {
  private readonly workflowId: string;

  constructor(
    private readonly target: TemporalAccess,
    private readonly run: string,
  ) {
    // Homes that share an outside server have task queues of their own, but may share run names.
    this.workflowId = `${target.taskQueue}/${run}`;
  }

  /** Does nothing if the workflow is running, or the run has ended. */
  async ensureStarted(store: Store): Promise<void> {
    const { concluded, progress } = await store.runs.state(this.run);
    if (concluded) return;
    const spec = await store.runs.spec(this.run);
    const [type, input] = await describeStart(store, this.run, spec, progress);
    const values = { run: this.run, kind: spec.kind };
    const attributes = (["run", "kind"] as const).map((name) => ({
      key: defineSearchAttributeKey(SEARCH_ATTRIBUTES[name], "KEYWORD"),
      value: values[name],
    }));
    const start = (typedSearchAttributes: typeof attributes): Promise<unknown> =>
      this.call(CALL_DEADLINE_MS, (_, client) =>
        client.workflow.start(type, {
          workflowId: this.workflowId,
          taskQueue: queueFor(type === "qa" ? "qa" : "orchestration", this.target.taskQueue),
          workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
          workflowIdConflictPolicy: "USE_EXISTING",
          // Children and activities inherit this, so runs take turns at the workers' slots.
          // A hash fits Temporal's limit of 64 bytes, which a run's name may not.
          priority: { fairnessKey: hashValue(this.run) },
          typedSearchAttributes,
          args: [input],
        }),
      );
    await start(attributes).catch((error: unknown) => {
      // An outside server has the attributes only if its owner has added them.
      const cause = error instanceof Error ? error.cause : undefined;
      if (!isGrpcServiceError(cause) || !/search attribute/i.test(cause.details)) throw error;
      return start([]);
    });
  }

  async update(name: string, ...args: unknown[]): Promise<void> {
    await this.call(CALL_DEADLINE_MS, (handle) =>
      handle.executeUpdate(name, { args: args as [unknown] }),
    ).catch((error: unknown) => {
      if (!(error instanceof WorkflowUpdateFailedError)) throw error;
      throw new InputError(`${this.run}: ${error.cause?.message ?? error.message}`);
    });
  }

  async cancel(): Promise<void> {
    await this.call(CALL_DEADLINE_MS, (handle) => handle.cancel());
  }

  /** The workflow's own word on its progress, or that it cannot take its next step. */
  query(): Promise<{ progress?: Progress; stuck?: boolean }> {
    return this.call(QUERY_DEADLINE_MS, async (handle) => {
      const attempt = (await handle.describe()).raw.pendingWorkflowTask?.attempt ?? 0;
      if (attempt > 2) return { stuck: true };
      return { progress: progressSchema.parse(await handle.query(PROGRESS_QUERY)) };
    });
  }

  private async call<T>(
    deadlineMs: number,
    action: (handle: WorkflowHandle, client: Client) => Promise<T>,
  ): Promise<T> {
    const connection = connectLazily(this.target);
    const client = new Client({ connection, namespace: this.target.namespace });
    try {
      const handle = client.workflow.getHandle(this.workflowId);
      return await connection.withDeadline(Date.now() + deadlineMs, () => action(handle, client));
    } finally {
      await connection.close();
    }
  }
}
