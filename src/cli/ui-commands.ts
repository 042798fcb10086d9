import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { InputError } from "../client/index.js";
import type { DashboardOptions } from "../dashboard/server.js";
import type { ReportFormat } from "../report/write.js";
import { addresses } from "../wording/addresses.js";
import { act, toNumber } from "./context.js";
import { statusOf } from "./follow.js";
import { lines } from "./format.js";

const STANDARD_OUTPUT = "-";

/** The commands that show a run outside the terminal. Their modules load only when they run. */
export function addUiCommands(program: Command): void {
  act(
    program
      .command("ui [id]")
      .description("serve the dashboard on this machine, until Ctrl-C")
      .option("--port <n>", "the port (default: 7295, or else a free one)", toNumber)
      .option("--listen <address>", "in a container: the address to bind (default: 127.0.0.1)"),
    async (context, id: string | undefined, flags: DashboardOptions) => {
      const status = id === undefined ? undefined : await statusOf(context, id);
      const page =
        status && addresses[status.kind === "experiment" ? "experiment" : "run"](status.id);
      const { serveDashboard } = await import("../dashboard/server.js");
      const { origin, token, close } = await serveDashboard(context.pawl, flags);
      const url = `${origin}${page ?? "/"}#token=${token}`;
      context.terminal.result({ url, origin, token }, url);
      context.terminal.notice(
        "Open this link. Whoever has it can steer your runs. Ctrl-C stops the dashboard, and no run.",
      );
      await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
      await close();
    },
  );

  act(
    program
      .command("report <id>")
      .description("write a run's verdict and evidence to one file, to share")
      .option("--out <file>", "the file, or - for standard output (default: ID.html or ID.md)")
      .addOption(
        new Option("--format <kind>", "(default: markdown for a .md file, else html)").choices([
          "html",
          "markdown",
        ]),
      ),
    async ({ pawl, terminal }, id: string, flags: { out?: string; format?: ReportFormat }) => {
      const format =
        flags.format ?? (/\.(md|markdown)$/i.test(flags.out ?? "") ? "markdown" : "html");
      const { writeReport } = await import("../report/write.js");
      const { text, headline, name } = await writeReport(pawl, id, format);
      if (flags.out === STANDARD_OUTPUT)
        return terminal.result({ id, format, headline, text }, text);
      const out = resolve(flags.out ?? name);
      await writeFile(out, text).catch((error: NodeJS.ErrnoException) => {
        throw new InputError(
          `${out}: cannot write the report there (${error.code}). Name another file with \`pawl report ${id} --out FILE\`.`,
        );
      });
      terminal.result({ id, format, headline, out }, lines(`${headline}.`, `Wrote ${out}`));
    },
  );
}
