import { InputError } from "../domain/errors.js";
import type { SplitSettings } from "../domain/split-settings.js";
import type { RejectedTask } from "../domain/task.js";
import { compareText, sortedById } from "./order.js";

const NEWEST_FIRST = ["test", "validation", "train"] as const;
type Part = (typeof NEWEST_FIRST)[number];
type Dated = { id: string; family: string; createdAt?: string | undefined; unreadDate?: string };

/**
 * Fills test with the newest tasks, then validation, then train. A task is left out if its family
 * is already in a later split, or if every split is full. `rejected` only explains a shortfall.
 */
export function splitByDate<T extends Dated>(
  tasks: readonly T[],
  settings: SplitSettings,
  rejected: readonly RejectedTask[] = [],
): Record<Part, T[]> {
  const queue = newestFirst(tasks);
  const parts: Record<Part, T[]> = { train: [], validation: [], test: [] };
  for (const part of NEWEST_FIRST) {
    const later = Object.values(parts).flat();
    const taken = new Set(settings.families === "mixed" ? [] : later.map(({ family }) => family));
    const size = sizeOf(part, settings, tasks.length);
    while (parts[part].length < size && queue.length > 0) {
      const task = queue.shift() as T;
      if (!taken.has(task.family)) parts[part].push(task);
    }
    const needed = settings.unit === "tasks" ? size : 1;
    if (parts[part].length >= needed) continue;
    throw new InputError(
      [
        `split: ${part} needs ${needed} of the ${tasks.length} tasks, and only ${parts[part].length} are left for it.`,
        taken.size > 0 && "A family stays in one split, unless you set `families: mixed`.",
        rejected[0] &&
          `${rejected.length} more were rejected, such as ${rejected[0].id}: ${rejected[0].reason}`,
      ]
        .filter(Boolean)
        .join(" "),
    );
  }
  return parts;
}

function newestFirst<T extends Dated>(tasks: readonly T[]): T[] {
  const unread = tasks.find(({ unreadDate }) => unreadDate !== undefined);
  if (unread) {
    throw new InputError(
      `split: the created_at of "${unread.id}" is "${unread.unreadDate}", which is not a date such as 2026-03-31 or 2026-03-31T12:00:00Z.`,
    );
  }
  const undated = tasks.find(({ createdAt }) => createdAt === undefined);
  if (undated) {
    throw new InputError(
      `split: \`by: date\` needs a date for every task, and "${undated.id}" has none. ` +
        "Give it as `created_at`, in its row or under [metadata] in its task.toml, such as 2026-03-31.",
    );
  }
  return sortedById(tasks).sort((a, b) => compareText(b.createdAt ?? "", a.createdAt ?? ""));
}

function sizeOf(part: Part, settings: SplitSettings, tasks: number): number {
  const { train, validation, test, unit } = settings;
  if (unit === "tasks") return settings[part];
  if (part === "train") return tasks;
  return Math.max(1, Math.round((tasks * settings[part]) / (train + validation + test)));
}
