import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import dockerignore from "@balena/dockerignore";
import { z } from "zod";
import { messageOf } from "../../domain/errors.js";
import type { FileTree } from "../../domain/files.js";
import { hashBytes, hashValue } from "../../domain/hash.js";
import type { SandboxSettings } from "../../domain/sandbox-settings.js";
import type { Task } from "../../domain/task.js";
import { lacksNetwork } from "../../system/network-errors.js";
import { packTree } from "../archive.js";
import { SandboxUnavailableError, UnusableTaskError } from "../sandbox.js";
import { dial, type Engine, EngineTimeoutError, statusOf } from "./engine.js";

const PULL_SECONDS = 1800;
const LOG_CHARACTERS = 2000;
const BUILDKIT_SYNTAX =
  /^\s*(?:RUN|COPY|ADD)\b.*?\s(--(?:mount|link|chmod|network)\b|<<-?["']?\w+)/im;

const inspectionSchema = z.object({
  Id: z.string(),
  Config: z.object({ WorkingDir: z.string().nullish(), User: z.string().nullish() }).nullish(),
});
const progressSchema = z.object({ stream: z.string().optional(), error: z.string().optional() });

export type Image = { id: string; workdir: string | undefined; user: string | undefined };

/** Finds, pulls or builds the image of a task. Callers that want the same one share the work. */
export class Images {
  private readonly inFlight = new Map<string, Promise<Image>>();

  constructor(
    private readonly engine: Engine,
    private readonly settings: SandboxSettings,
  ) {}

  async forTask({ environment, files }: Task): Promise<Image> {
    if (environment.kind !== "dockerfile") {
      const name = environment.kind === "image" ? environment.image : this.settings.image;
      return this.obtain(name, "pulled", () => this.pull(name));
    }
    const context = await packTree(withoutIgnored(files.environment));
    const network = this.settings.network.includes("setup");
    const tag = `pawl-task:${hashValue([hashBytes(context), network]).slice(0, 32)}`;
    return this.obtain(tag, "built", () =>
      this.build(tag, context, network, environment.buildTimeoutSeconds).catch((error: unknown) => {
        throw withAdvice(error, textOf(files.environment, "Dockerfile"), network);
      }),
    );
  }

  private obtain(name: string, made: string, make: () => Promise<void>): Promise<Image> {
    const findOrMake = async (): Promise<Image> => {
      try {
        return await this.inspect(name).catch(async (error: unknown) => {
          if (statusOf(error) !== 404) throw error;
          await make();
          return this.inspect(name);
        });
      } catch (error) {
        const interrupted =
          error instanceof SandboxUnavailableError && !(error instanceof EngineTimeoutError);
        if (interrupted) throw error;
        const trouble = await this.engine.trouble();
        if (trouble) throw new SandboxUnavailableError(trouble);
        const cause = error instanceof EngineTimeoutError ? "it took too long" : messageOf(error);
        throw new UnusableTaskError(`The image ${name} could not be ${made}: ${cause}`);
      } finally {
        this.inFlight.delete(name);
      }
    };
    const image = this.inFlight.get(name) ?? findOrMake();
    this.inFlight.set(name, image);
    return image;
  }

  private async inspect(name: string): Promise<Image> {
    const path = `/images/${encodeURIComponent(name)}/json`;
    const answer = await this.engine
      .call((docker, abortSignal) => dial(docker, { path, abortSignal }))
      .catch((error: unknown) => {
        // Unlike a slow build, a slow look-up is never the task's fault.
        throw error instanceof EngineTimeoutError
          ? new SandboxUnavailableError(error.message)
          : error;
      });
    const { Id, Config } = inspectionSchema.parse(answer);
    return { id: Id, workdir: Config?.WorkingDir || undefined, user: Config?.User || undefined };
  }

  private pull(name: string): Promise<void> {
    return this.engine.call(
      async (docker, abortSignal) => follow(await docker.pull(name, { abortSignal })),
      PULL_SECONDS,
    );
  }

  private build(tag: string, context: Buffer, network: boolean, seconds: number): Promise<void> {
    const options = { t: tag, forcerm: true, networkmode: network ? "default" : "none" };
    return this.engine.call(
      async (docker, abortSignal) =>
        follow(await docker.buildImage(Readable.from([context]), { ...options, abortSignal })),
      seconds,
    );
  }
}

function textOf(files: FileTree, name: string): string {
  const entry = files.find(({ path }) => path === name);
  return entry?.kind === "file" ? new TextDecoder().decode(entry.content) : "";
}

/** The engine leaves `.dockerignore` to its client. */
function withoutIgnored(context: FileTree): FileTree {
  const rules = dockerignore.default({ ignorecase: false }).add(textOf(context, ".dockerignore"));
  // The engine needs these two, and drops them itself if they are listed.
  const always = ["Dockerfile", ".dockerignore"];
  return context.filter(({ path }) => always.includes(path) || !rules.ignores(path));
}

function withAdvice(error: unknown, dockerfile: string, network: boolean): unknown {
  if (!(error instanceof Error) || error instanceof SandboxUnavailableError) return error;
  const syntax = BUILDKIT_SYNTAX.exec(dockerfile)?.[1];
  if (syntax) {
    error.message += `\nIts Dockerfile has BuildKit's syntax (${syntax}), which Pawl does not support.`;
  } else if (!network && lacksNetwork(error.message)) {
    error.message +=
      "\nThe build needs a network. To allow it, list `setup` under sandbox.network.";
  }
  return error;
}

/** The engine answers 200 at once, and reports a failure as one of the lines that follow. */
async function follow(progress: NodeJS.ReadableStream): Promise<void> {
  let log = "";
  for await (const line of createInterface({ input: progress })) {
    if (line.trim() === "") continue;
    const { stream = "", error } = progressSchema.parse(JSON.parse(line));
    log = `${log}${stream}`.slice(-LOG_CHARACTERS);
    if (error) throw new Error(`${error}\n${log}`.trim());
  }
}
