import type { Journal } from "../agent/journal.js";
import { Recorder, type Recording } from "../agent/recorder.js";
import { type FileTree, textFile } from "../domain/files.js";
import type { EntryOf } from "../domain/journal.js";
import { commandsOf } from "../domain/trace.js";
import type { Pieces } from "../sandbox/checkpoints.js";
import type { CommandResult, Sandbox } from "../sandbox/sandbox.js";
import { StateLostError } from "../sandbox/sandbox.js";

const DIRECTORY = "/pawl";
const CD_SECONDS = 30;

export type OpenSandbox = (uploads: Record<string, FileTree>) => Promise<Sandbox>;

/**
 * The shell of the optimizer's own code: a sandbox with a copy of all that it may read. Each probe
 * ends an activity and its sandbox. Most conversations run no command, so it opens at the first.
 */
export class AnalysisShell implements Recording {
  private sandbox: Sandbox | undefined;
  private recorder: Recorder | undefined;
  private readonly copied = new Map<string, string>();
  private notice = "";

  constructor(
    private readonly open: OpenSandbox,
    private readonly files: () => Promise<Map<string, string>>,
    private readonly journal: Journal,
    private readonly pieces: Pieces,
  ) {}

  async begin(): Promise<void> {}

  async record(command: () => Promise<EntryOf<"command">>): Promise<EntryOf<"command">> {
    const changed = [...(await this.files())].filter(
      ([path, text]) => this.copied.get(path) !== text,
    );
    for (const [path, text] of changed) this.copied.set(path, text);
    const tree = changed.map(([path, text]) => textFile(path, text));
    if (tree.length > 0) await this.sandbox?.upload(DIRECTORY, tree);
    this.recorder ??= await this.restore(tree);
    return this.recorder.record(command);
  }

  async run(command: string, timeoutSeconds: number): Promise<CommandResult> {
    if (!this.sandbox) throw new Error("The optimizer's sandbox opens in `record`.");
    const { notice } = this;
    this.notice = "";
    const result = await this.sandbox.run(command, timeoutSeconds);
    return { ...result, output: notice + result.output };
  }

  during<T>(call: Promise<T>): Promise<T> {
    return this.recorder?.during(call) ?? call;
  }

  lookAgain(): void {
    this.recorder?.lookAgain();
  }

  async seal(): Promise<void> {
    await this.recorder?.seal();
  }

  async close(): Promise<void> {
    this.lookAgain();
    await this.seal();
    await this.sandbox?.close();
  }

  /** Nothing here is graded, so a state that cannot be had is not worth a new conversation. */
  private async restore(tree: FileTree): Promise<Recorder> {
    this.sandbox = await this.open({ [DIRECTORY]: tree });
    await this.sandbox.run(`cd ${DIRECTORY}`, CD_SECONDS);
    // The copies are made anew, and an older one must not be laid over them.
    const passesOver = (path: string): boolean =>
      path.startsWith(`${DIRECTORY}/`) && this.copied.has(path.slice(DIRECTORY.length + 1));
    const recorder = new Recorder(this.sandbox, this.pieces, { passesOver, isLenient: true });
    await recorder.begin(commandsOf(this.journal.entries)).catch((error: unknown) => {
      if (!(error instanceof StateLostError)) throw error;
      this.notice = `[some of what earlier commands left is gone: ${error.message}]\n`;
    });
    return recorder;
  }
}
