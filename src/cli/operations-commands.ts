import type { Command } from "commander";
import { serviceUnit, type WorkerOptions } from "../client/index.js";
import { act, toNumber } from "./context.js";
import { plural, someOf } from "./format.js";

/** The commands that keep a home or a deployment going. */
export function addOperationsCommands(program: Command): void {
  act(
    program
      .command("worker")
      .description("join a shared Temporal and PostgreSQL")
      .option("--roles <list>", "any of orchestration, episodes and qa (default: all)", (list) =>
        list.split(",").map((role) => role.trim()),
      )
      .option("--slots <n>", "episodes at once (default: 16)", toNumber),
    async ({ pawl }, flags: WorkerOptions) => {
      await pawl.work(flags);
      // Temporal's native runtime would keep the process alive.
      process.exit(0);
    },
  );

  act(
    program.command("delete <ids...>").description("delete ended runs, and reclaim their space"),
    async ({ pawl, terminal }, ids: string[]) => {
      const deleted = await pawl.delete(ids);
      terminal.result(deleted, `Deleted ${someOf(deleted.runs)}.`);
    },
  );

  act(
    program.command("backup <dir>").description("copy this home's runs to a new folder"),
    async ({ pawl, terminal }, folder: string) => {
      const { runs } = await pawl.backup(folder);
      terminal.result({ runs }, `Copied ${plural(runs, "run")} to ${folder}.`);
    },
  );

  act(
    program.command("restore <dir>").description("fill an empty home from a backup"),
    async ({ pawl, terminal }, folder: string) => {
      const { runs } = await pawl.restore(folder);
      terminal.result(
        { runs },
        `Restored ${plural(runs, "run")}. \`pawl up\` carries on with unfinished ones.`,
      );
    },
  );

  act(
    program
      .command("unit")
      .description("print a systemd unit that resumes runs after a reboot")
      .option("--worker", "for `pawl worker`, and not the local service"),
    async ({ terminal }, flags: { worker?: boolean }) => {
      const unit = serviceUnit(flags.worker ? ["worker"] : ["up", "--foreground"]);
      terminal.result({ unit }, unit);
    },
  );
}
