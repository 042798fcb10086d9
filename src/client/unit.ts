import { join } from "node:path";
import { defaultHome, packagePath } from "../system/paths.js";

/** In systemd's quoting, where `%` begins a specifier. */
function quoted(text: string): string {
  return JSON.stringify(text).replaceAll("%", "%%");
}

/** A systemd unit for the user's own manager, which runs `pawl` with these arguments from boot on. */
export function serviceUnit(args: readonly string[], home = defaultHome()): string {
  const command = [process.execPath, packagePath("dist/src/cli/main.js"), ...args];
  return `[Unit]
Description=Pawl

[Service]
Environment=${quoted(`PAWL_HOME=${home}`)} ${quoted(`PATH=${process.env.PATH}`)}
EnvironmentFile=-${join(home, "service.env").replaceAll("%", "%%")}
ExecStart=${command.map(quoted).join(" ").replaceAll("$", "$$$$")}
Restart=on-failure
RestartSec=5
KillMode=mixed
Delegate=yes

[Install]
WantedBy=default.target`;
}
