import { expect, it, onTestFinished } from "vitest";
import { layOverlay, liftOverlay, overlayUploads } from "../../src/sandbox/overlay.js";
import { testProvider } from "../support/sandboxes.js";
import { describeOverlay, OLD, overlay, tree } from "./overlay.js";
import { openIn, outputOf } from "./suite.js";

describeOverlay("bubblewrap");

async function openWith(laid) {
  const provider = await testProvider("bubblewrap");
  onTestFinished(provider.dispose);
  return openIn(provider, { files: { environment: tree(OLD) } }, { uploads: overlayUploads(laid) });
}

it("is no change to git, which cannot take it away", async () => {
  const sandbox = await openWith(overlay);
  const git = "git -c user.name=t -c user.email=t@example.invalid";
  await outputOf(sandbox, `git init -q; git add -A; ${git} commit -qm Start`);
  await layOverlay(sandbox, overlay, undefined);
  const work = `echo new > code.py; git status --short; ${git} stash -qu; git checkout -q .; cat CLAUDE.md`;
  expect(await outputOf(sandbox, work)).toBe(" M code.py\nnew");
  await liftOverlay(sandbox);
  expect(await outputOf(sandbox, "git status --short; cat CLAUDE.md")).toBe("old");
});

it("lists rules in the order of the user's disk", async () => {
  const order = ["c", "a", "d", "b"].map((name) => `.claude/rules/${name}`);
  const laid = {
    ...overlay,
    order,
    files: tree(Object.fromEntries(order.toSorted().map((path) => [path, ""]))),
  };
  const sandbox = await openWith(laid);
  await layOverlay(sandbox, laid, undefined);
  expect(await outputOf(sandbox, "ls -U .claude/rules | xargs")).toBe("c a d b\n");
});
