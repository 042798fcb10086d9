import type { Command } from "commander";
import { InputError, type OptimizerAction, type VersionReport } from "../client/index.js";
import { act, toNumber } from "./context.js";
import { clip, lines, shortHash, table } from "./format.js";

/** The commands that show what the optimizer did to itself, and decide on it. */
export function addOptimizerCommands(program: Command): void {
  const group = program.command("optimizer").description("oversee the optimizer's own harness");

  act(
    group.command("versions <id>").description("list its versions, and how each did"),
    async ({ pawl, terminal }, id: string) => {
      const versions = await pawl.optimizerVersions(id);
      terminal.result({ versions }, renderVersions(versions));
    },
  );

  act(
    group
      .command("show <id> [version]")
      .description("show a version and its diff (default: the latest)"),
    async ({ pawl, terminal }, id: string, number: string | undefined) => {
      const versions = await pawl.optimizerVersions(id);
      const shown = versions.findLast(
        ({ version }) => String(version) === (number ?? String(version)),
      );
      if (!shown) throw new InputError(`Run ${id} has versions 0 to ${versions.at(-1)?.version}.`);
      const decide = `\nDecide with: pawl optimizer approve ${id} ${shown.version}, or pawl optimizer decline ${id} ${shown.version} --reason TEXT`;
      terminal.result(
        shown,
        lines(
          shown.report,
          "",
          shown.diff.trimEnd() || "No file changed.",
          shown.state === "awaiting approval" && decide,
        ),
      );
    },
  );

  act(
    group.command("actions <id>").description("list every call that it and its code made"),
    async ({ pawl, terminal }, id: string) => {
      const actions = await pawl.optimizerActions(id);
      terminal.result({ actions }, renderActions(actions));
    },
  );

  act(
    group
      .command("approve")
      .argument("<id>")
      .argument("[version]", "", toNumber)
      .description("adopt the version that awaits approval"),
    async ({ pawl, terminal }, id: string, version: number | undefined) => {
      const approved = await pawl.approve(id, { version });
      terminal.result(approved, approved.report);
    },
  );

  act(
    group
      .command("decline")
      .argument("<id>")
      .argument("[version]", "", toNumber)
      .description("keep the version before it")
      .option("--reason <text>", "what the next self-update is told"),
    async (
      { pawl, terminal },
      id: string,
      version: number | undefined,
      flags: { reason?: string },
    ) => {
      const declined = await pawl.decline(id, { version, reason: flags.reason });
      terminal.result(declined, declined.report);
    },
  );
}

function renderVersions(versions: readonly VersionReport[]): string {
  const rows = versions.map(({ version, harness, state, inUse, reason, scorecard }) => {
    const { rounds, validProposals, candidates, predictions, probes, tools } = scorecard;
    const errors = Object.values(tools).reduce((sum, tool) => sum + tool.errors, 0);
    const record = [
      rounds.join(","),
      `${validProposals}/${candidates}`,
      `${predictions.cameTrue}/${predictions.checked}`,
      String(probes),
      String(errors),
    ];
    return [
      String(version),
      shortHash(harness),
      inUse ? "in use" : state,
      ...record.map((cell) => (rounds.length > 0 ? cell : "-")),
      clip(reason ?? "", 100),
    ];
  });
  const heads = [
    "VERSION",
    "HARNESS",
    "STATE",
    "ROUNDS",
    "PROPOSALS",
    "CAME TRUE",
    "PROBES",
    "ERRORS",
    "",
  ];
  return table([heads, ...rows]);
}

function renderActions(actions: readonly OptimizerAction[]): string {
  if (actions.length === 0) return "The optimizer has done nothing yet.";
  return actions
    .map(({ conversation, purpose, by, name, args, output }, index) =>
      lines(
        conversation !== actions[index - 1]?.conversation &&
          `${purpose} (in full: pawl episode ${conversation})`,
        `  ${by === "model" ? "" : `${by}: `}${name} ${clip(JSON.stringify(args), 90)} -> ${clip(output, 70)}`,
      ),
    )
    .join("\n");
}
