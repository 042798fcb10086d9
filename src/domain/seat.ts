/** A candidate whose turns an outside agent takes, through `pawl mcp`. The two meet in the store. */
import { z } from "zod";

/** As `optimizer.model`, it has a run wait for that agent. */
export const OUTSIDE_OPTIMIZER = "mcp";

/** Ends a candidate without `propose`. */
export const SKIP = "skip";

export const seatSchema = z.object({ brief: z.string() });

/** `id` tells a caller whether it was its own call that took the turn. */
export const seatCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  args: z.record(z.string(), z.unknown()),
});
export type SeatCall = z.infer<typeof seatCallSchema>;

type Place = { round: number; number: number };

export const seatKeys = {
  seat: ({ round, number }: Place): string => `seat/${round}/${number}`,
  call: ({ round, number }: Place, turn: number): string => `seat/${round}/${number}/${turn}`,
} as const;
