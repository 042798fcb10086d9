import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { InputError } from "../../domain/errors.js";

const SYSTEM_DIRECTORIES = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];
const SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** What compilers and interpreters read in /etc. Package managers' files may hold credentials. */
const TOOLCHAIN_SETTINGS =
  /^(alternatives|ld\.so\..*|ld-musl.*|os-release|protocols|services|mime\.types|fonts|java(-.*)?|python3.*|perl|R|crypto-policies)$/;
const CERTIFICATES = ["ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust"];

type Bind = { source: string; target: string };

function contains(directory: string, path: string): boolean {
  return (
    path === directory || path.startsWith(directory.endsWith("/") ? directory : `${directory}/`)
  );
}

function bindOf(target: string): Bind {
  return { source: realpathSync(target), target };
}

/** The part of the host's files that a sandbox sees. All of it is read-only. */
export class HostView {
  readonly searchPath: string;
  private readonly links: string[] = [];
  private readonly binds: Bind[] = [];
  private readonly hidden: string[];

  constructor(toolchains: readonly string[], hidden: readonly string[]) {
    for (const path of SYSTEM_DIRECTORIES.filter(existsSync)) {
      if (lstatSync(path).isSymbolicLink()) this.links.push("--symlink", readlinkSync(path), path);
      else this.binds.push(bindOf(path));
    }
    const settings = readdirSync("/etc").filter((name) => TOOLCHAIN_SETTINGS.test(name));
    const etc = [...settings, ...CERTIFICATES].map((name) => join("/etc", name));
    this.binds.push(...etc.filter(existsSync).map(bindOf));

    const roots = toolchains.map((path) => resolve(path));
    for (const root of roots.toSorted()) {
      if (root === "/" || !statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
        throw new InputError(`sandbox.toolchains: ${root} is not a toolchain's directory.`);
      }
      const shown = [...SYSTEM_DIRECTORIES, ...this.binds.map(({ target }) => target)];
      if (!shown.some((path) => contains(path, root))) this.binds.push(bindOf(root));
      else if (!this.isBound(realpathSync(root))) this.binds.push(bindOf(realpathSync(root)));
    }
    this.searchPath = [...roots.map((root) => join(root, "bin")), SYSTEM_PATH].join(":");
    this.hidden = [...new Set(hidden.filter(existsSync).map((path) => realpathSync(path)))].sort();
  }

  /** bwrap's arguments. The `writable` directories are left out, even from within /usr. */
  mounts(writable: readonly string[], network: boolean): string[] {
    const resolver = network ? ["/etc/resolv.conf", "/etc/hosts"].filter(existsSync) : [];
    const binds = [...this.binds, ...resolver.map(bindOf)];
    return [...this.links, ...binds.flatMap((bind) => this.mount(bind, writable))];
  }

  private isBound(path: string): boolean {
    return this.binds.some(({ target }) => contains(target, path));
  }

  private mount({ source, target }: Bind, writable: readonly string[]): string[] {
    if (writable.includes(target) || this.hidden.includes(source)) return [];
    const stats = lstatSync(source);
    if (stats.isSymbolicLink()) return ["--symlink", readlinkSync(source), target];
    if (!stats.isDirectory() || !writable.some((path) => contains(target, path))) {
      return ["--ro-bind", source, target, ...this.masks({ source, target })];
    }
    // Nothing can be made inside a read-only mount, so its members are bound one by one.
    return readdirSync(source).flatMap((name) =>
      this.mount({ source: join(source, name), target: join(target, name) }, writable),
    );
  }

  private masks({ source, target }: Bind): string[] {
    const inside = this.hidden.filter((path) => contains(source, path) && existsSync(path));
    return inside
      .filter((path) => !inside.some((other) => other !== path && contains(other, path)))
      .flatMap((path) => {
        const place = join(target, relative(source, path));
        return statSync(path).isDirectory()
          ? ["--tmpfs", place, "--remount-ro", place]
          : ["--ro-bind", "/dev/null", place];
      });
  }
}
