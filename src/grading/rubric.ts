import { z } from "zod";
import type { GradingPlan } from "../domain/episode.js";
import { type Manifest, manifestSchema } from "./changes.js";
import { type Control, controlSchema } from "./controls/control.js";

/** A grading plan with its large parts in place of their hashes. */
export type Rubric = Omit<GradingPlan, "manifest" | "controls"> & {
  manifest: Manifest;
  controls?: Control[];
};

export async function rubricOf(
  { manifest, controls, ...plan }: GradingPlan,
  content: { getJson<T>(hash: string, schema: z.ZodType<T>): Promise<T> },
): Promise<Rubric> {
  return {
    ...plan,
    manifest: await content.getJson(manifest, manifestSchema),
    controls: controls ? await content.getJson(controls, z.array(controlSchema)) : [],
  };
}

export async function planOf(
  { manifest, controls = [], ...rubric }: Rubric,
  content: { putJson(value: unknown): Promise<string> },
): Promise<GradingPlan> {
  return {
    ...rubric,
    manifest: await content.putJson(manifest),
    ...(controls.length > 0 && { controls: await content.putJson(controls) }),
  };
}
