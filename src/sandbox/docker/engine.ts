import type Docker from "dockerode";
import { z } from "zod";
import { InputError, messageOf } from "../../domain/errors.js";
import { afterAwake } from "../../system/awake-clock.js";
import { type Environment, pickVariables } from "../../system/environment.js";
import { SandboxUnavailableError } from "../sandbox.js";

const CALL_SECONDS = 120;
const PING_SECONDS = 5;

const refusalSchema = z.object({ statusCode: z.number() });
const socketErrorSchema = z.object({ code: z.string().regex(/^E[A-Z_]+$/) });

/** The variables that say which engine is meant. None of them holds a secret. */
export function dockerVariables(environment: Environment): Record<string, string> {
  const names = ["DOCKER_HOST", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY", "DOCKER_PATH_PREFIX"];
  return pickVariables(names, environment);
}

/** The HTTP status with which the engine refused a call, if it did. */
export function statusOf(error: unknown): number | undefined {
  return refusalSchema.safeParse(error).data?.statusCode;
}

/** A call ran past its deadline. */
export class EngineTimeoutError extends SandboxUnavailableError {}

/** The Docker engine, behind deadlines. */
export class Engine {
  private constructor(
    private readonly docker: Docker,
    readonly address: string,
  ) {}

  /** Makes no call. dockerode is slow to load, so it is loaded only here. */
  static async fromEnvironment(environment: Environment = process.env): Promise<Engine> {
    const { default: Client } = await import("dockerode");
    // dockerode reads its address and certificates from `process.env` alone, as it is constructed.
    const own = process.env;
    process.env = { SSH_AUTH_SOCK: own.SSH_AUTH_SOCK, ...dockerVariables(environment) };
    try {
      return new Engine(new Client(), environment.DOCKER_HOST || "the default socket");
    } catch (error) {
      throw new InputError(`DOCKER_HOST: ${messageOf(error)}`);
    } finally {
      process.env = own;
    }
  }

  async call<T>(
    request: (docker: Docker, abortSignal: AbortSignal) => Promise<T>,
    seconds = CALL_SECONDS,
  ): Promise<T> {
    const controller = new AbortController();
    let cancelDeadline: (() => void) | undefined;
    // A race, since some of dockerode's methods ignore the signal.
    const deadline = new Promise<never>((_, reject) => {
      cancelDeadline = afterAwake(seconds * 1000, () => {
        reject(new EngineTimeoutError(this.silence(`nothing came in ${seconds} s`)));
        controller.abort();
      });
    });
    try {
      return await Promise.race([request(this.docker, controller.signal), deadline]);
    } catch (error) {
      const unreachable =
        socketErrorSchema.safeParse(error).success || [502, 503].includes(statusOf(error) ?? 0);
      throw unreachable ? new SandboxUnavailableError(this.silence(messageOf(error))) : error;
    } finally {
      cancelDeadline?.();
    }
  }

  /** Why the engine cannot be used, or nothing if it can. */
  async trouble(): Promise<string | undefined> {
    const ping = (docker: Docker, abortSignal: AbortSignal): Promise<unknown> =>
      dial(docker, { path: "/_ping", abortSignal });
    return this.call(ping, PING_SECONDS).then(
      () => undefined,
      (error: unknown) =>
        error instanceof SandboxUnavailableError ? error.message : this.silence(messageOf(error)),
    );
  }

  private silence(cause: string): string {
    return `Docker does not answer at ${this.address} (${cause}).`;
  }
}

/** For calls whose dockerode method takes no signal, and would leave a socket open on a timeout. */
export function dial(
  docker: Docker,
  request: { path: string; abortSignal: AbortSignal },
): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const statusCodes = { 200: true };
    docker.modem.dial({ ...request, method: "GET", statusCodes }, (error, body) =>
      error ? reject(error) : resolve(body),
    );
  });
}
