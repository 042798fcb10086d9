import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { textFile } from "../../src/domain/files.js";
import { manifestOf } from "../../src/grading/changes.js";
import { TaskBench } from "../../src/grading/task-bench.js";
import { makeTask, testProvider } from "../support/sandboxes.js";
import { outputOf } from "./suite.js";

const tree = (files) => Object.entries(files).map(([path, text]) => textFile(path, text));
const ODD = "docs/-a b'$(touch x)*.md";
const OLD = {
  "CLAUDE.md": "old",
  "sub/CLAUDE.md": "old",
  ".claude/skills/gone/SKILL.md": "old",
  "docs/kept.md": "old",
  "docs/edited.md": "old",
  "docs/import.md": "old",
  "code.py": "old",
};
const overlay = {
  names: ["CLAUDE.md", ".claude"],
  removed: ["docs/import.md"],
  files: [
    ...tree({ "AGENTS.md": "new", "docs/kept.md": "new", "docs/edited.md": "new", [ODD]: "new" }),
    ...tree({ "fresh/deep/CLAUDE.md": "new", ".claude/rules/a.md": "new" }),
    { kind: "symlink", path: "CLAUDE.md", target: "AGENTS.md" },
  ],
};
const LIST = "find . -name .git -prune -o -mindepth 1 -printf '%P %y %m %s\\n' | sort";

export function describeOverlay(kind, user = undefined) {
  describe(`a harness laid into a task on ${kind}`, () => {
    let provider;
    beforeAll(async () => {
      provider = await testProvider(kind);
    });
    afterAll(() => provider?.dispose());
    const inTask = (work, laid, more = {}) =>
      new TaskBench(makeTask({ files: { environment: tree(OLD) }, agent: { user }, ...more }), {
        provider,
        settings: provider.settings,
        allowedVariables: {},
      }).inWorkspace({ gradedInPlace: false, overlay: laid }, work);

    it("takes the place of the task's copies, and leaves no trace", async () => {
      const before = await inTask(({ sandbox }) => outputOf(sandbox, LIST), undefined);
      await inTask(async ({ sandbox, changesFrom }) => {
        expect(await outputOf(sandbox, "grep -rl old .; cat CLAUDE.md docs/-*")).toBe(
          "./code.py\nnewnew",
        );
        await outputOf(
          sandbox,
          "echo mine | tee .claude/log fresh/deep/CLAUDE.md; touch docs/kept.md",
        );
        await changesFrom([]);
        expect(await outputOf(sandbox, LIST)).toBe(before);
      }, overlay);
    });

    it("counts what the agent does to a page as its work", async () => {
      const manifest = await inTask(
        async ({ sandbox }) => manifestOf(await sandbox.download("/app")),
        undefined,
      );
      const { written, deleted } = await inTask(async ({ sandbox, changesFrom }) => {
        await outputOf(sandbox, "echo ' more' >> docs/edited.md; rm docs/kept.md");
        return changesFrom(manifest);
      }, overlay);
      expect([written.map(({ path, content }) => `${path}: ${content}`), deleted]).toEqual([
        ["docs/edited.md: new more\n"],
        ["docs/kept.md"],
      ]);
    });

    it("leaves the skills that the task itself offers", async () => {
      const listed = await inTask(
        ({ sandbox }) => outputOf(sandbox, "ls .claude/skills"),
        overlay,
        {
          skillsDirectory: "/app/.claude/skills",
        },
      );
      expect(listed).toBe("gone\n");
    });
  });
}

export { OLD, overlay, tree };
