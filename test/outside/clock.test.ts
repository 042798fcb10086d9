import { afterEach, expect, it, vi } from "vitest";
import { Clock } from "../../src/outside/clock.js";

afterEach(() => vi.restoreAllMocks());

it("counts a model call's own time, but not the time in which the machine slept", async () => {
  const onTimeUp = vi.fn();
  const clock = new Clock(600, onTimeUp);
  const call = (ms) => clock.without(async () => clock.charge(ms));
  await call(1);

  const now = performance.now.bind(performance);
  vi.spyOn(performance, "now").mockImplementation(() => now() + 3_600_000);
  await call(1);
  expect(onTimeUp).not.toHaveBeenCalled();

  await call(600_000);
  expect(onTimeUp).toHaveBeenCalledOnce();
});
