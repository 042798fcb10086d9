/** Settings in JSON or TOML, with hooks and MCP servers in the shape that the agents share. */

import { isDeepStrictEqual } from "node:util";
import * as toml from "smol-toml";
import stripJsonComments from "strip-json-comments";
import { z } from "zod";
import { messageOf } from "../domain/errors.js";
import { SECRET_MARK } from "../domain/harness.js";
import type { Fate, Folder, Setting } from "./layout.js";

type Values = Record<string, unknown>;

/** Pawl fixes the model and asks for no approval, and nobody watches a terminal. */
const IDLE_KEYS = [
  ...["$schema", "model", "approval_policy", "sandbox", "sandbox_mode", "statusLine"],
  ...["enabledPlugins", "extraKnownMarketplaces"],
];
const SERVERS_KEY = /^mcp(_?servers)?$/i;
const NEEDS_NETWORK = /^(https?:|docker |uvx |(npx|bunx|pnpm dlx) .*(-y |--yes |@latest))/;

const valuesSchema = z.record(z.string(), z.unknown());
const hookSchema = z
  .looseObject({ type: z.string(), command: z.string().optional() })
  .refine(({ type, command }) => type !== "command" || command, "expected a command");
const wordsSchema = z.union([z.string(), z.array(z.string())]).catch([]);
const serverSchema = z
  .object({ command: wordsSchema, args: wordsSchema, url: wordsSchema })
  .catch({ command: [], args: [], url: [] });
const hooksSchema = z.record(
  z.string(),
  z.array(z.looseObject({ matcher: z.string().optional(), hooks: z.array(hookSchema) })),
);

/** A file that is missing or cannot be read has no values, as agents go on without it. */
export function readSettings(folder: Folder, path: string): { values: Values; problem?: string } {
  const text = folder.text(path) ?? "";
  try {
    const parse = path.endsWith(".toml") ? toml.parse : JSON.parse;
    return { values: text.trim() ? valuesSchema.parse(parse(text)) : {} };
  } catch (error) {
    return { values: {}, problem: `it cannot be read: ${messageOf(error).split("\n")[0]}` };
  }
}

/** The folder as a program sees it that allows comments in its JSON. */
export function withoutJsonComments(folder: Folder, options = { trailingCommas: false }): Folder {
  return { ...folder, text: (path) => stripJsonComments(folder.text(path) ?? "", options) };
}

export function settingsFates(folder: Folder, paths: readonly string[]): Fate[] {
  return paths.filter(folder.has).map((path) => {
    const { values, problem } = readSettings(folder, path);
    if (problem) return { path, kind: "settings", arrives: "never", why: problem };
    const { inForce, offline } = sortSettings(values);
    const shortfalls = [
      offline.length > 0 && `a sandbox has no network for ${offline.join(", ")}`,
      folder.text(path)?.includes(SECRET_MARK) && "marks stand for values that may be secrets",
    ];
    const why = shortfalls.filter(Boolean).join("; ") || undefined;
    return { path, kind: "settings", arrives: "start", why, inForce };
  });
}

/** `offline` names the plugins and servers that would have to be downloaded or reached. */
function sortSettings(values: Values): { inForce: Values; offline: string[] } {
  const offline = Object.keys(valuesSchema.catch({}).parse(values.enabledPlugins));
  const inForce: Values = {};
  for (const [key, value] of Object.entries(values).filter(([key]) => !IDLE_KEYS.includes(key))) {
    const members = Object.entries(valuesSchema.catch({}).parse(value));
    const isRemote = ([, server]: [string, unknown]): boolean =>
      NEEDS_NETWORK.test(commandOf(server));
    if (SERVERS_KEY.test(key)) {
      offline.push(...members.filter(isRemote).map(([name]) => name));
      for (const [name, server] of members.filter((member) => !isRemote(member)))
        inForce[`${key}.${name}`] = server;
    } else if (key === "permissions") {
      for (const [name, rules] of members.filter(([name]) => name === "deny"))
        inForce[name] = rules;
    } else inForce[key] = value;
  }
  return { inForce, offline };
}

/** Each hook, and each MCP server under the key `servers`. */
export function settingsIn(folder: Folder, paths: readonly string[], servers: string): Setting[] {
  return paths.flatMap((path) => {
    const { values } = readSettings(folder, path);
    const textWith = (changed: Values): string =>
      path.endsWith(".toml")
        ? toml.stringify({ ...values, ...changed })
        : `${JSON.stringify({ ...values, ...changed }, null, 2)}\n`;
    const events = hooksSchema.catch({}).parse(values.hooks);
    const hooks = Object.entries(events).flatMap(([event, groups]) =>
      groups
        .flatMap((group) => group.hooks)
        .map((hook, index, all): Setting => {
          const rest = groups
            .map((group) => ({ ...group, hooks: group.hooks.filter((other) => other !== hook) }))
            .filter((group) => group.hooks.length > 0);
          return {
            kind: "hook",
            name: `${path}:${event}${all.length > 1 ? `:${index + 1}` : ""}`,
            text: hook.command ?? hook.type,
            path,
            without: textWith({ hooks: { ...events, [event]: rest } }),
          };
        }),
    );
    const named = valuesSchema.catch({}).parse(values[servers]);
    return [
      ...hooks,
      ...Object.keys(named).map((name): Setting => {
        const { [name]: _, ...rest } = named;
        const without = textWith({ [servers]: rest });
        return {
          kind: "server",
          name: `${path}:${name}`,
          text: commandOf(named[name]),
          path,
          without,
        };
      }),
    ];
  });
}

function commandOf(server: unknown): string {
  const { command, args, url } = serverSchema.parse(server);
  return [command, args, url].flat().join(" ").trim();
}

/** Pawl fixes the model and grants every permission, so only the `measured` keys may change. */
export function settingsObjection(
  [before, after]: readonly [Folder, Folder],
  paths: readonly string[],
  measured: readonly string[],
): string | undefined {
  for (const path of paths.filter((path) => before.text(path) !== after.text(path))) {
    const [{ values: old }, { values, problem }] = [
      readSettings(before, path),
      readSettings(after, path),
    ];
    if (problem) return `${path}: ${problem}.`;
    const changed = Object.keys({ ...old, ...values }).filter(
      (key) => !isDeepStrictEqual(old[key], values[key]),
    );
    const unmeasured = changed.find((key) => !measured.includes(key));
    if (unmeasured) {
      return `${path}: "${unmeasured}" must stay as it was. Only ${measured.join(", ")} may change.`;
    }
    const issue =
      changed.includes("hooks") && hooksSchema.safeParse(values.hooks ?? {}).error?.issues[0];
    if (issue) return `${path}: hooks.${issue.path.join(".")}: ${issue.message}.`;
  }
  return undefined;
}

export const HOOKS_GUIDE = `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "…"}]}]}}. Other events are SessionStart, UserPromptSubmit, PostToolUse and Stop. The command gets the event as JSON on standard input. Exit code 2 blocks the call, or the stop, and shows standard error to the model.`;
