import type { Journal } from "../agent/journal.js";
import { type FileTree, textFile } from "../domain/files.js";
import type { CommandResult, Sandbox } from "../sandbox/sandbox.js";

const DIRECTORY = "/pawl";
const CD_SECONDS = 30;

export type OpenSandbox = (uploads: Record<string, FileTree>) => Promise<Sandbox>;

/**
 * The shell of the optimizer's own code: a sandbox with a copy of all that it may read. Most
 * conversations run no command, so it opens at the first.
 */
export class AnalysisShell {
  private sandbox: Sandbox | undefined;
  private readonly copied = new Map<string, string>();

  constructor(
    private readonly open: OpenSandbox,
    private readonly files: () => Promise<Map<string, string>>,
    private readonly journal: Journal,
  ) {}

  async run(command: string, timeoutSeconds: number): Promise<CommandResult> {
    const changed = [...(await this.files())].filter(
      ([path, text]) => this.copied.get(path) !== text,
    );
    for (const [path, text] of changed) this.copied.set(path, text);
    const tree = changed.map(([path, text]) => textFile(path, text));
    if (!this.sandbox) {
      this.sandbox = await this.open({ [DIRECTORY]: tree });
      await this.restore(this.sandbox);
    } else if (tree.length > 0) await this.sandbox.upload(DIRECTORY, tree);
    return this.sandbox.run(command, timeoutSeconds);
  }

  async close(): Promise<void> {
    await this.sandbox?.close();
  }

  /** Each probe ends an activity and its sandbox, so earlier commands are run again. */
  private async restore(sandbox: Sandbox): Promise<void> {
    await sandbox.run(`cd ${DIRECTORY}`, CD_SECONDS);
    for (const entry of this.journal.entries) {
      if (entry.kind === "command") await sandbox.run(entry.command, entry.timeoutSeconds);
    }
  }
}
