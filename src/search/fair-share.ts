/** One run's use of one model on one worker. `since` is when its oldest waiting call began to wait. */
export type Demand = { run: string; held: number; waiting: number; since: number };

/** How many free slots each demand gets. Each goes to the run that holds fewest, then to the oldest call. */
export function shareSlots(limit: number, demands: readonly Demand[]): number[] {
  const heldBy = new Map<string, number>();
  const add = (run: string, slots: number): void => {
    heldBy.set(run, (heldBy.get(run) ?? 0) + slots);
  };
  for (const { run, held } of demands) add(run, held);

  const shares = demands.map((demand) => ({ ...demand, granted: 0 }));
  for (let free = limit - demands.reduce((sum, { held }) => sum + held, 0); free > 0; free--) {
    const [next] = shares
      .filter(({ granted, waiting }) => granted < waiting)
      .sort((a, b) => (heldBy.get(a.run) ?? 0) - (heldBy.get(b.run) ?? 0) || a.since - b.since);
    if (!next) break;
    next.granted += 1;
    add(next.run, 1);
  }
  return shares.map(({ granted }) => granted);
}
