import { randomBytes, randomInt } from "node:crypto";
import { chown, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import pg from "pg";
import { run } from "../support.js";

const NOBODY = 65_534;

/** A private PostgreSQL server on loopback. */
export class Postgres {
  private constructor(
    private readonly folder: string,
    private readonly port: number,
    private readonly password: string,
  ) {}

  static async start(): Promise<Postgres> {
    const folder = await mkdtemp(join(tmpdir(), "pawl-postgres-"));
    const password = randomBytes(12).toString("hex");
    await writeFile(join(folder, "password"), password);
    if (process.getuid?.() === 0) await chown(folder, NOBODY, NOBODY);
    // Below the ports of outgoing connections, one of which could take it during a restart.
    const port = await getPort({ host: "127.0.0.1", port: randomInt(10_000, 20_000) });
    const server = new Postgres(folder, port, password);
    const access = ["--username=pawl", "--pwfile=password", "--auth=scram-sha-256"];
    // A locale whose order is not the bytes', as most servers have.
    const locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"];
    await server.call("initdb", "--no-sync", ...access, ...locale);
    await server.control("start");
    return server;
  }

  get url(): string {
    return `postgres://pawl:${this.password}@127.0.0.1:${this.port}/postgres`;
  }

  async pid(): Promise<number> {
    return Number.parseInt(await readFile(join(this.folder, "data/postmaster.pid"), "utf8"), 10);
  }

  async query<Row extends object>(text: string): Promise<Row[]> {
    const client = new pg.Client(this.url);
    await client.connect();
    return (await client.query<Row>(text).finally(() => client.end())).rows;
  }

  /** Without a clean shutdown, so that it recovers from its log. */
  restart(): Promise<void> {
    return this.control("restart");
  }

  async stop(): Promise<void> {
    await this.control("stop");
    await rm(this.folder, { recursive: true, force: true });
  }

  private control(action: string): Promise<void> {
    const settings = `-h 127.0.0.1 -p ${this.port} -k ''`;
    return this.call("pg_ctl", action, "--mode=immediate", "--log=log", `--options=${settings}`);
  }

  private async call(program: string, ...args: string[]): Promise<void> {
    // PostgreSQL refuses to run as root.
    const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
    await run(program, ["--pgdata=data", ...args], { cwd: this.folder, ...user });
  }
}
