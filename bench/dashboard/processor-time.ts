/** Processor time, which other work on the machine changes far less than it does the clock's. */
import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";

const MS_A_TICK = 10;

/** Of a process, or of those of its children that have ended. Linux only. */
export function processorMs(pid: number, of: "itself" | "children"): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  const user = of === "itself" ? 11 : 13;
  return MS_A_TICK * (Number(fields[user]) + Number(fields[user + 1]));
}

/** Gives a function that reads how long the page's main thread has worked. */
export async function threadClock(page: Page): Promise<() => Promise<number>> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  return async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "ThreadTime")?.value ?? Number.NaN);
  };
}
