import {
  Client,
  Connection,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowHandle,
  WorkflowUpdateFailedError,
} from "@temporalio/client";
import { InputError } from "../domain/errors.js";
import { qaTaskQueue } from "../domain/qa.js";
import { type Progress, progressSchema } from "../domain/run.js";
import { PROGRESS_QUERY, WORKFLOW_TASK_TIMEOUT_MS } from "../domain/workflow.js";
import type { Service } from "../service/control.js";
import type { Store } from "../store/store.js";
import { describeStart } from "./workflow-input.js";

const CALL_DEADLINE_MS = 60_000;
const QUERY_DEADLINE_MS = 2000;

/** One run's workflow. Each call opens its own connection, so nothing keeps a program alive. */
export class RunWorkflow {
  private readonly workflowId: string;

  constructor(
    private readonly target: Service["temporal"],
    private readonly run: string,
  ) {
    // Homes that share an outside server have task queues of their own, but may share run names.
    this.workflowId = `${target.taskQueue}/${run}`;
  }

  /** Does nothing if the workflow is running. */
  async ensureStarted(store: Store): Promise<void> {
    const [type, input] = await describeStart(store, this.run);
    const { taskQueue } = this.target;
    await this.call(CALL_DEADLINE_MS, (_, client) =>
      client.workflow.start(type, {
        workflowId: this.workflowId,
        taskQueue: type === "qa" ? qaTaskQueue(taskQueue) : taskQueue,
        workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
        workflowIdReusePolicy: "ALLOW_DUPLICATE_FAILED_ONLY",
        workflowIdConflictPolicy: "USE_EXISTING",
        args: [input],
      }),
    ).catch((error: unknown) => {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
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
    const connection = Connection.lazy({
      address: this.target.address,
      // A proxy that is set for the web must not capture a connection to loopback.
      channelArgs: { "grpc.enable_http_proxy": 0 },
    });
    const client = new Client({ connection, namespace: this.target.namespace });
    try {
      const handle = client.workflow.getHandle(this.workflowId);
      return await connection.withDeadline(Date.now() + deadlineMs, () => action(handle, client));
    } finally {
      await connection.close();
    }
  }
}
