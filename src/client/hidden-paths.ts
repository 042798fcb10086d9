import type { Config } from "../domain/config.js";
import { SPLITS, type Split } from "../domain/task.js";
import { packagePath } from "../system/paths.js";

export function sourcesOf({ tasks }: Pick<Config, "tasks">): { path: string; split?: Split }[] {
  if (typeof tasks === "string") return [{ path: tasks }];
  return SPLITS.flatMap((split) => (tasks[split] ? { path: tasks[split], split } : []));
}

/** Host paths that hold hidden tests, labels or the store. */
export function hiddenPaths(home: string, config: Pick<Config, "tasks" | "grader">): string[] {
  const { grader } = config;
  const labels = grader ? [grader.file, ...grader.anchors, ...grader.locked] : [];
  return [home, packagePath("examples"), ...sourcesOf(config).map(({ path }) => path), ...labels];
}
