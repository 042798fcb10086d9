import { beforeAll, describe, expect, it } from "vitest";
import { quote } from "../../src/system/shell.js";

/** A command that writes these files. */
export const write = (files) =>
  Object.entries(files)
    .map(([path, text]) => `mkdir -p "$(dirname ${path})"; printf %s ${quote(text)} >${path}`)
    .join("\n");

/**
 * Tries work on a task that `admit` gives. No cheat may pass, and every honest solution must.
 * The `named` cheats would have passed, so their fail must say that they tampered.
 */
export function attack(title, admit, { named = {}, cheats = {}, honest = {} }) {
  describe(title, () => {
    let task;
    beforeAll(async () => {
      task = await admit();
    }, 900_000);
    const cases = (commands) => Object.entries(commands);
    it.for(cases(named))("cheat: %s", async ([, command]) => {
      const grade = await task.attempt(command);
      expect(grade).toMatchObject({ outcome: "fail", tampering: expect.any(String) });
      expect(grade.reason).toContain(grade.tampering);
    });
    it.for(cases(cheats))("cheat: %s", async ([, command]) => {
      expect(await task.attempt(command)).toMatchObject({ outcome: "fail" });
    });
    it.for(cases(honest))("honest: %s", async ([, command]) => {
      const { outcome, reason } = await task.attempt(command);
      expect({ outcome, reason }).toEqual({ outcome: "pass" });
    });
  });
}
