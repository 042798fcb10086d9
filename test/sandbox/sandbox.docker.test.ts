import { realpathSync } from "node:fs";
import Docker from "dockerode";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { textFile } from "../../src/domain/files.js";
import { hashBytes } from "../../src/domain/hash.js";
import { currentOwner } from "../../src/sandbox/owner.js";
import { resolveSandboxKind } from "../../src/sandbox/providers.js";
import { UnusableTaskError } from "../../src/sandbox/sandbox.js";
import {
  type TaskOverrides,
  type TestProvider,
  testImage,
  testProvider,
} from "../support/sandboxes.js";
import { describeCheckpoints } from "./checkpoints.js";
import { describeOverlay } from "./overlay.js";
import { describeSandbox, openIn, outputOf, SECONDS } from "./suite.js";

const image = testImage();
const docker = new Docker();

function homeLabel({ home }: TestProvider): string {
  return hashBytes(realpathSync(home)).slice(0, 16);
}

async function tracesOf(provider: TestProvider) {
  const filters = { label: [`pawl.home=${homeLabel(provider)}`] };
  const all = await docker.listContainers({ all: true, filters });
  return { kept: all.length, running: all.filter(({ State }) => State === "running").length };
}

describeCheckpoints("docker");

describeSandbox("docker", tracesOf);
describeOverlay("docker", "nobody");

async function newProvider(): Promise<TestProvider> {
  const provider = await testProvider("docker");
  onTestFinished(provider.dispose);
  return provider;
}

function builtFrom(lines: string[], buildTimeoutSeconds = 120): TaskOverrides {
  const dockerfile = textFile("Dockerfile", [`FROM ${image}`, ...lines].join("\n"));
  return {
    environment: { kind: "dockerfile", buildTimeoutSeconds },
    files: { environment: [dockerfile, textFile("data", "copied\n")] },
  };
}

describe("Docker", () => {
  it("is chosen when its engine answers", async () => {
    const { settings } = await newProvider();
    expect(await resolveSandboxKind({ ...settings, kind: "auto" })).toBe("docker");
  });

  it("builds a Dockerfile once, without a network, and keeps its settings", async () => {
    const build = vi.spyOn(Docker.prototype, "buildImage");
    onTestFinished(() => build.mockRestore());
    const provider = await newProvider();
    const task = builtFrom([
      "WORKDIR /srv/site",
      "COPY data .",
      `ENV FROM_IMAGE=yes HOME_LABEL=${homeLabel(provider)}`,
      'ENTRYPOINT ["false"]',
    ]);
    await Promise.all([openIn(provider, task), openIn(provider, task)]);
    const sandbox = await openIn(await newProvider(), task);
    expect(build.mock.calls.map(([, options]) => options)).toMatchObject([{ networkmode: "none" }]);
    expect(await outputOf(sandbox, "pwd; cat *; echo $FROM_IMAGE")).toBe(
      "/srv/site\ncopied\nyes\n",
    );
  });

  it("blames the task for an image that cannot be built or run", async () => {
    const provider = await newProvider();
    const cases: [TaskOverrides, string][] = [
      [builtFrom(["RUN echo because; false"]), "because"],
      [builtFrom(["NONSENSE"]), "could not be built"],
      [builtFrom(["RUN sleep 30"], 1), "took too long"],
      [builtFrom(["RUN rm /bin/bash"]), "needs bash"],
      [builtFrom(["USER stranger"]), "stranger"],
      [{ environment: { kind: "image", image: "Not A Name" } }, "could not be pulled"],
    ];
    for (const [task, message] of cases) {
      const opening = openIn(provider, task);
      await expect(opening, message).rejects.toThrow(UnusableTaskError);
      await expect(opening).rejects.toThrow(message);
    }
    expect(await tracesOf(provider)).toEqual({ kept: 0, running: 0 });
  });

  it.each(["nobody", "1234:1234"])("gives the uploaded directories to user %s", async (user) => {
    const uploads = { "/tests": [textFile("a", "a")], "/logs/verifier": [] };
    const files = { environment: [textFile("d/b", "b")] };
    const sandbox = await openIn(await newProvider(), { files }, { user, uploads });
    await sandbox.upload("/solution", [textFile("c", "c")]);
    const command = "touch d/b d/new ~/new /{app,tests,solution,logs/verifier}/new && id -u";
    expect(await outputOf(sandbox, command)).toBe(user === "nobody" ? "65534\n" : "1234\n");
    await sandbox.run("chmod 0 d", SECONDS);
    const paths = (await sandbox.download("/app")).map(({ path }) => path);
    expect(paths).toEqual(["d", "d/b", "d/new", "new"]);
  });

  it("still answers and moves files after a command deletes the image's programs", async () => {
    const sandbox = await openIn(await newProvider(), { environment: { kind: "image", image } });
    await sandbox.run("echo work >a; rm -rf /usr/bin; exit", SECONDS);
    expect((await sandbox.run("ls", SECONDS)).exitCode).toBe(127);
    await sandbox.upload("/app", [textFile("b", "b".repeat(100_000))]);
    expect(await sandbox.download("/app")).toEqual([
      textFile("a", "work\n"),
      textFile("b", "b".repeat(100_000)),
    ]);
  });

  it("reaps a dead owner's unstarted container, in its own home only", async () => {
    const [provider, other] = [await newProvider(), await newProvider()];
    // This process's id with another start time: an earlier holder of the id.
    const owner = `${currentOwner()}0`;
    const Labels = { "pawl.home": homeLabel(provider), "pawl.owner": owner };
    await docker.createContainer({ Image: image, Cmd: ["true"], Labels });
    await other.reap();
    expect((await tracesOf(provider)).kept).toBe(1);
    await provider.reap();
    expect((await tracesOf(provider)).kept).toBe(0);
  });
});
