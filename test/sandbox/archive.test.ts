import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, it, onTestFinished } from "vitest";
import { type FileTree, textFile } from "../../src/domain/files.js";
import { MAX_TREE_ENTRIES, packTree, unpackTree } from "../../src/sandbox/archive.js";
import { TooLargeError } from "../../src/sandbox/sandbox.js";

const tree: FileTree = [
  { kind: "directory", path: "bin", mode: 0o750 },
  textFile("bin/run", "#!/bin/sh\n", 0o755),
  textFile("empty", ""),
  { kind: "symlink", path: "link", target: "../".repeat(60) },
  { kind: "file", path: `é/${"n".repeat(200)}`, mode: 0o600, content: Buffer.from([0, 255]) },
];

function folderMadeBy(script: string): string {
  const cwd = mkdtempSync(join(tmpdir(), "pawl-archive-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  execFileSync("sh", ["-c", script], { cwd });
  return cwd;
}

describe("archives", () => {
  it("give back the tree that was packed", async () => {
    expect(await unpackTree(await packTree(tree))).toEqual(tree);
    expect(await unpackTree(await packTree([]))).toEqual([]);
  });

  it("have the same bytes whatever the order of the entries", async () => {
    expect(await packTree(tree.toReversed())).toEqual(await packTree(tree));
  });

  it("turn hard links into files and drop pipes", async () => {
    const cwd = folderMadeBy("echo x >a; chmod 644 a; ln a b; mkfifo pipe");
    const files = await unpackTree(execFileSync("tar", ["-cf", "-", "."], { cwd }));
    expect(files).toEqual([textFile("a", "x\n"), textFile("b", "x\n")]);
  });

  it.each([[[]], [["--sparse", "--format=pax"]]])("refuse a huge file (%j)", async (flags) => {
    const cwd = folderMadeBy("truncate -s 100G hole");
    const tar = spawn("tar", [...flags, "-cf", "-", "."], { cwd });
    await expect(unpackTree(tar.stdout)).rejects.toThrow(TooLargeError);
  });

  it("refuse too many entries", async () => {
    const header = (await packTree([textFile("a", "")])).subarray(0, 512);
    const archive = Buffer.alloc(512 * (MAX_TREE_ENTRIES + 1), header);
    await expect(unpackTree(archive)).rejects.toThrow(TooLargeError);
  });

  it("refuse a path that climbs out", async () => {
    await expect(unpackTree(await packTree([textFile("../a", "")]))).rejects.toThrow("leaves");
  });

  it("fail when the source is cut short or breaks", async () => {
    const archive = await packTree([textFile("a", "x".repeat(2000))]);
    await expect(unpackTree(archive.subarray(0, 1024))).rejects.toThrow();
    const broken = new Readable({ read: () => broken.destroy(new Error("lost")) });
    await expect(unpackTree(broken)).rejects.toThrow("lost");
  });
});
