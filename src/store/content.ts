import { z } from "zod";
import { type GradingPlan, gradingPlanSchema } from "../domain/episode.js";
import type { FileTree } from "../domain/files.js";
import type { HarnessFile, HarnessFiles } from "../domain/harness.js";
import { hashBytes } from "../domain/hash.js";
import { type Task, taskSettingsSchema } from "../domain/task.js";
import { packTree, unpackTree } from "../sandbox/archive.js";
import type { Database } from "./schema.js";

/** Content that is put again is marked as new, which keeps it from being swept away. */
const RENEW_AFTER_MS = 3_600_000;

const storedTaskSchema = taskSettingsSchema.extend({
  files: z.object({ environment: z.string(), tests: z.string(), solution: z.string() }),
});

/** Bytes are stored apart, so that many versions of a harness share one copy of an image. */
const storedHarnessSchema = z.record(
  z.string(),
  z.union([
    z.string(),
    z.object({ link: z.string() }),
    z.object({ blob: z.string(), executable: z.boolean() }),
  ]),
);

function encodeHarness(files: HarnessFiles): string {
  const stored = (file: HarnessFile | undefined): unknown =>
    typeof file === "object" && "bytes" in file
      ? { blob: hashBytes(file.bytes), executable: file.executable }
      : file;
  const paths = Object.keys(files).sort();
  return JSON.stringify(Object.fromEntries(paths.map((path) => [path, stored(files[path])])));
}

export function hashHarness(files: HarnessFiles): string {
  return hashBytes(encodeHarness(files));
}

/** Immutable things, named by the hash of their bytes. */
export class ContentStore {
  constructor(private readonly db: Database) {}

  async putHarness(files: HarnessFiles): Promise<string> {
    for (const file of Object.values(files)) {
      if (typeof file === "object" && "bytes" in file) await this.put(file.bytes);
    }
    return this.put(Buffer.from(encodeHarness(files)));
  }

  async getHarness(hash: string): Promise<HarnessFiles> {
    const entries: [string, HarnessFile][] = [];
    for (const [path, file] of Object.entries(await this.getJson(hash, storedHarnessSchema))) {
      if (typeof file === "string" || "link" in file) entries.push([path, file]);
      else entries.push([path, { bytes: await this.get(file.blob), executable: file.executable }]);
    }
    return Object.fromEntries(entries);
  }

  async putTree(files: FileTree): Promise<string> {
    return this.put(await packTree(files));
  }

  async getTree(hash: string): Promise<FileTree> {
    return unpackTree(await this.get(hash));
  }

  async putTask({ files, ...settings }: Task): Promise<string> {
    const hashes = {
      environment: await this.putTree(files.environment),
      tests: await this.putTree(files.tests),
      solution: await this.putTree(files.solution),
    };
    return this.putJson(storedTaskSchema.parse({ ...settings, files: hashes }));
  }

  async getTask(hash: string): Promise<Task> {
    const { files, ...settings } = await this.getJson(hash, storedTaskSchema);
    const [environment, tests, solution] = await Promise.all([
      this.getTree(files.environment),
      this.getTree(files.tests),
      this.getTree(files.solution),
    ]);
    return { ...settings, files: { environment, tests, solution } };
  }

  putJson(value: unknown): Promise<string> {
    return this.put(Buffer.from(JSON.stringify(value)));
  }

  async getJson<T>(hash: string, schema: z.ZodType<T>): Promise<T> {
    return schema.parse(JSON.parse((await this.get(hash)).toString()));
  }

  async findAdmission(key: string): Promise<GradingPlan | undefined> {
    const row = await this.db
      .selectFrom("admissions")
      .select("verdict")
      .where("key", "=", key)
      .executeTakeFirst();
    return row && gradingPlanSchema.parse(JSON.parse(row.verdict));
  }

  async putAdmission(key: string, plan: GradingPlan): Promise<void> {
    const verdict = JSON.stringify(plan);
    await this.db
      .insertInto("admissions")
      .values({ key, verdict })
      .onConflict((conflict) => conflict.column("key").doUpdateSet({ verdict }))
      .execute();
  }

  async dropAdmission(key: string): Promise<void> {
    await this.db.deleteFrom("admissions").where("key", "=", key).execute();
  }

  private async put(content: Buffer): Promise<string> {
    const hash = hashBytes(content);
    const now = Date.now();
    await this.db
      .insertInto("blobs")
      .values({ hash, content, put_at: now })
      .onConflict((conflict) =>
        conflict
          .column("hash")
          .doUpdateSet({ put_at: now })
          .where("blobs.put_at", "<", now - RENEW_AFTER_MS),
      )
      .execute();
    return hash;
  }

  private async get(hash: string): Promise<Buffer> {
    const { content } = await this.db
      .selectFrom("blobs")
      .select("content")
      .where("hash", "=", hash)
      .executeTakeFirstOrThrow(() => new Error(`The store holds nothing named ${hash}.`));
    return Buffer.from(content);
  }
}
