/** When evidence changes a finding's status: a cumulative sum that starts again at zero. */
import type { Bundle, Standing } from "../domain/finding.js";

export const UNPROVEN: Standing = { status: "open", doubt: 0 };

/**
 * The doubt that ends each status. Four is the least at which a claim that holds 84 times in 100
 * survives 50 rechecks 19 times in 20. What has been false once needs more proof than a new claim.
 */
const ENOUGH: Record<Standing["status"], number> = { open: 2, reopened: 3, closed: 4 };

export function weigh(
  { status, doubt }: Standing,
  { verdict, decisive, voids }: Pick<Bundle, "verdict" | "decisive" | "voids">,
): Standing {
  if (voids) return { status: status === "closed" ? "reopened" : status, doubt: 0 };
  if (verdict === "inconclusive") return { status, doubt };
  const isAgainst = (verdict === "supports") !== (status === "closed");
  if (!isAgainst) return { status, doubt: Math.max(0, doubt - 1) };
  if (!decisive && doubt + 1 < ENOUGH[status]) return { status, doubt: doubt + 1 };
  return { status: status === "closed" ? "reopened" : "closed", doubt: 0 };
}
