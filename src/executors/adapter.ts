import type { Translation } from "../atif/translator.js";
import type { FileTree } from "../domain/files.js";
import type { ToolCall } from "../domain/messages.js";
import type { PROVIDERS } from "../domain/model-settings.js";
import type { Api } from "../models/routes.js";
import type { ToolOutput } from "../models/wire/wire.js";
import type { Folder, Layout } from "./layout.js";
import type { Memory } from "./memory.js";

/** About the longest that a timer holds. The gateway keeps a call waiting through an outage. */
export const PATIENCE_MS = 2_000_000_000;

/** What a model may ask for in daily use, for one command. */
export const LONGEST_COMMAND_SECONDS = 600;

/** With no network, npm would try for a minute to fetch each plugin or MCP server. */
export const NO_NPM_RETRIES = { npm_config_fetch_retries: "0" };

export type Launch = {
  /** Shell code. It reads the task from standard input. */
  command: string;
  variables: Record<string, string>;
  /** Further files for the agent's home. */
  files?: FileTree;
  /** Paths in the working directory that change as the program starts, and not by any step. */
  rewrites?: readonly string[];
};

export type LaunchSettings = {
  provider: (typeof PROVIDERS)[number];
  /** Without its provider. */
  model: string;
  api: Api;
  commandTimeoutSeconds: number;
  /** The harness, as the program will find it. */
  folder: Folder;
};

/** `report` is what the program sent in `REPORT_HEADER`. */
export type ToolResult = ToolOutput & { report: string | undefined };

export function escapeSlashCommand(instruction: string): string {
  return /^\s*\//.test(instruction) ? `Task:\n${instruction}` : instruction;
}

/** All that differs between outside agents. */
export type Adapter = {
  title: string;
  /** The one API that the program speaks. Without one, it speaks whichever is configured. */
  provider?: (typeof PROVIDERS)[number];
  program?: {
    /** Its name on PATH. */
    name: string;
    npmPackage: string;
    /** The native file, or the folder, to mount for the executable at this real path. */
    mountFor(executable: string): Promise<string | undefined>;
  };
  /** What it loads from a repository. A command is handed its rules in one file instead. */
  layout?: Layout;
  /** What else it needs of the host, by its path in the sandbox. */
  mounts?(): Record<string, string>;
  /** For a program whose tools are in no trajectory format. Nothing, if the call's effect is unknown. */
  translate?(call: ToolCall, result: ToolResult): Translation | undefined;
  /** For a program that gives its tools more than a shell has, the same for a replay. */
  replay?: {
    /** For the agent's home. */
    files?: FileTree;
    mounts?: Record<string, string>;
    /** Shell code that runs before each command. */
    prelude: string;
    /** Redoes a call that is in no form that trajectories have. */
    commandFor?(call: ToolCall): string | undefined;
  };
  /** Without it, an interrupted episode starts anew. */
  memory?: Memory;
  /** Keeps a task from being read as one of the program's own commands. */
  escapeTask?(instruction: string): string;
  launch(settings: LaunchSettings): Launch;
};

/** An agent that Pawl knows by name. */
export type Program = Adapter & Required<Pick<Adapter, "program" | "layout">>;
