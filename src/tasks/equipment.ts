/** The tools and skills that a task itself offers. They are listed once, at admission. */
import { posix } from "node:path";
import { z } from "zod";
import { InputError } from "../domain/errors.js";
import type { TaskServer } from "../domain/task.js";
import { readFrontMatter } from "../executors/front-matter.js";
import { skillOf } from "../executors/skill.js";
import { readResponse, requestCommand } from "../grading/servers.js";
import type { TaskBench } from "../grading/task-bench.js";
import { type Sandbox, TooLargeError, UnusableTaskError } from "../sandbox/sandbox.js";
import { decodeText } from "../system/text.js";

const LISTING_SECONDS = 120;
/** The most that model servers take, for the tools of one request and for a tool's name. */
const MAX_TOOLS = 128;
const MAX_NAME = 64;
const SKILL_FILE = /^([^/]+)\/SKILL\.md$/i;

const jsonSchema = z.record(z.string(), z.unknown());

export const equipmentSchema = z.object({
  tools: z.array(
    z.object({
      name: z.string(),
      description: z.string(),
      parameters: jsonSchema,
      server: z.string(),
      /** What its server calls it. */
      ownName: z.string(),
    }),
  ),
  skills: z.array(z.object({ name: z.string(), description: z.string(), body: z.string() })),
});
export type Equipment = z.infer<typeof equipmentSchema>;

const pageSchema = z.object({
  tools: z.array(
    z.object({ name: z.string(), description: z.string().nullish(), inputSchema: jsonSchema }),
  ),
  nextCursor: z.string().nullish(),
});

export async function surveyEquipment(
  bench: TaskBench,
): Promise<{ equipment?: Equipment } | { rejected: string }> {
  const { servers, skillsDirectory } = bench.task;
  if (!servers && !skillsDirectory) return {};
  try {
    return await bench.inWorkspace({ gradedInPlace: false }, async ({ sandbox }) => ({
      equipment: {
        tools: await listTools(sandbox, servers ?? []),
        skills: skillsDirectory ? await listSkills(sandbox, skillsDirectory) : [],
      },
    }));
  } catch (error) {
    if (error instanceof UnusableTaskError) return { rejected: error.message };
    if (!(error instanceof InputError || error instanceof TooLargeError)) throw error;
    return { rejected: `its skills in ${skillsDirectory} cannot be read: ${error.message}` };
  }
}

async function listTools(
  sandbox: Sandbox,
  servers: readonly TaskServer[],
): Promise<Equipment["tools"]> {
  const tools: Equipment["tools"] = [];
  for (const { name: server } of servers) {
    let cursor: string | undefined;
    do {
      const page = await listPage(sandbox, server, cursor);
      for (const { name: ownName, description, inputSchema: parameters } of page.tools) {
        const name = `${server}__${ownName}`.replace(/[^\w-]/g, "_").slice(-MAX_NAME);
        if (tools.some((tool) => tool.name === name)) {
          throw new UnusableTaskError(`two tools of its MCP servers get the same name, ${name}`);
        }
        tools.push({ name, description: description ?? "", parameters, server, ownName });
      }
      if (tools.length > MAX_TOOLS) {
        throw new UnusableTaskError(`its MCP servers offer more than ${MAX_TOOLS} tools`);
      }
      cursor = (page.tools.length > 0 && page.nextCursor) || undefined;
    } while (cursor);
  }
  return tools;
}

async function listPage(
  sandbox: Sandbox,
  server: string,
  cursor: string | undefined,
): Promise<z.infer<typeof pageSchema>> {
  const command = requestCommand(server, "tools/list", { cursor });
  const answer = readResponse(await sandbox.run(command, LISTING_SECONDS), pageSchema);
  if ("result" in answer) return answer.result;
  throw new UnusableTaskError(`its MCP server "${server}" lists no tools. ${answer.problem}`);
}

async function listSkills(sandbox: Sandbox, directory: string): Promise<Equipment["skills"]> {
  const root = posix.resolve(sandbox.workdir, directory);
  return (await sandbox.download(root)).flatMap((entry) => {
    const folder = SKILL_FILE.exec(entry.path)?.[1];
    if (folder === undefined || entry.kind !== "file") return [];
    const page = readFrontMatter(decodeText(entry.content, entry.path).trimStart());
    const { name, description, body } = skillOf(folder, entry.path, page);
    return { name, description, body: `${body}\n\nThis skill's files are in ${root}/${folder}.` };
  });
}
