import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { InputError } from "../domain/errors.js";
import { measuredEdits } from "../domain/measured-edits.js";
import { OPTIMIZER_TOOLS } from "../domain/optimizer-tools.js";
import { OUTSIDE_OPTIMIZER, SKIP } from "../domain/seat.js";
import { VERSION } from "../system/paths.js";
import type { ClientContext } from "./context.js";
import { awaitSeat, callAsOptimizer, lastAnswer, type Seat } from "./seats.js";
import { listRuns, type RunStatus, storedStatus } from "./status.js";

/** Clients built on the MCP SDK give up on a call after 60 seconds. */
const WAIT_SECONDS = 45;
const SEAT_SECONDS = 5;

const INSTRUCTIONS = `Pawl improves a coding agent's harness, and you can be its optimizer. Call runs to find a run that waits for you, then assignment for your brief. Read the evidence, edit the draft, verify it and propose it. Repeat from assignment until the run has ended. Work through these tools alone: reading the tasks or Pawl's store by other means spoils the run's test.`;

const place = {
  run: z.string().describe("the run's id"),
  candidate: z.int().min(1).optional().describe("by default, the first that is open"),
};
type Place = { run: string; candidate?: number | undefined };

/** Serves on standard input and output, until the client closes them. */
export async function serveMcp(context: ClientContext): Promise<void> {
  const server = new McpServer({ name: "pawl", version: VERSION }, { instructions: INSTRUCTIONS });
  const describeRun = async (run: string): Promise<string> =>
    JSON.stringify(sealed(await storedStatus(context, run)));
  const seatAt = async ({ run, candidate }: Place): Promise<Seat> => {
    const seat = await awaitSeat(context, run, { candidate, seconds: SEAT_SECONDS });
    if (!seat)
      throw new InputError(`No such candidate is open. The run: ${await describeRun(run)}`);
    return seat;
  };

  server.registerTool(
    "runs",
    { description: "List the runs, and what each waits for." },
    async () => text(JSON.stringify((await listRuns(context)).map(sealed))),
  );
  server.registerTool(
    "assignment",
    {
      description: "Get the brief of the next open candidate. It waits a while for one.",
      inputSchema: place,
    },
    async ({ run, candidate }) => {
      const seat = await awaitSeat(context, run, { candidate, seconds: WAIT_SECONDS });
      return text(
        seat?.brief ??
          `No candidate is open. Unless the run has ended, call again. ${await describeRun(run)}`,
      );
    },
  );
  const skip = {
    description: "End a candidate without propose. A valid draft is still tried.",
    args: z.object({}),
  };
  for (const [name, { description, args }] of Object.entries({
    ...OPTIMIZER_TOOLS,
    [SKIP]: skip,
  })) {
    const inputSchema: z.ZodType<Place> = (args as z.ZodObject).extend(place) as never;
    server.registerTool(
      name,
      { description, inputSchema },
      async ({ run, candidate, ...rest }: Place) => {
        const seat = await seatAt({ run, candidate });
        return answer(await callAsOptimizer(context, seat, { name, args: rest }, WAIT_SECONDS));
      },
    );
  }
  server.registerTool(
    "result",
    { description: "Wait for the answer to a call that was still running.", inputSchema: place },
    async (at) => answer(await lastAnswer(context, await seatAt(at), WAIT_SECONDS)),
  );

  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => process.stdin.once("close", resolve));
  await server.close();
}

function text(content: string): CallToolResult {
  return { content: [{ type: "text", text: content }] };
}

function answer(output: string | undefined): CallToolResult {
  if (output === undefined) return text("It is still running, or the run is paused. Call result.");
  return { ...text(output), isError: output.startsWith("Error: ") };
}

/** No more than any optimizer may know: nothing here names a validation or test task. */
function sealed(status: RunStatus): object {
  const { id, kind, state, round, rounds, phase, spent, budget, pause } = status;
  const test = status.kind === "evolution" ? status.result?.test : undefined;
  return {
    id,
    kind,
    state,
    round,
    rounds,
    phase,
    spent,
    budget,
    paused: pause?.reason,
    takesProposals: status.models.optimizer === OUTSIDE_OPTIMIZER,
    edits: status.history.flatMap(measuredEdits).map(({ line }) => line),
    test: test && { difference: test.difference, interval: test.interval, verdict: test.verdict },
  };
}
