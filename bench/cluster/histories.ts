import { Client, type WorkflowExecutionInfo } from "@temporalio/client";
import type { TemporalAccess } from "../../src/service/shared.js";
import { connectLazily } from "../../src/service/temporal-connection.js";

/** Reads something of every workflow execution that the server has, or of those that match. */
export async function mapExecutions<T>(
  target: TemporalAccess,
  read: (execution: WorkflowExecutionInfo, client: Client) => Promise<T> | T,
  query = "",
): Promise<T[]> {
  const connection = connectLazily(target);
  const client = new Client({ connection, namespace: target.namespace });
  try {
    const results: T[] = [];
    for await (const execution of client.workflow.list({ query }))
      results.push(await read(execution, client));
    return results;
  } finally {
    await connection.close();
  }
}

/** The events in each history. A listing has the length of ended workflows only. */
export function historyLengths(target: TemporalAccess): Promise<number[]> {
  return mapExecutions(
    target,
    async ({ workflowId, runId, historyLength }, client) =>
      historyLength ||
      (await client.workflow.getHandle(workflowId, runId).describe()).historyLength,
  );
}
