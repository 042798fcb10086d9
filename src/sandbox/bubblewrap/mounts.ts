import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { InputError } from "../../domain/errors.js";
import type { Task } from "../../domain/task.js";
import { DEPENDENCIES, type Installing, readInstallation } from "../dependencies.js";
import type { OpenOptions } from "../sandbox.js";

const SYSTEM_DIRECTORIES = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];
const SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** What compilers and interpreters read in /etc. Package managers' files may hold credentials. */
const TOOLCHAIN_SETTINGS =
  /^(alternatives|ld\.so\..*|ld-musl.*|os-release|protocols|services|mime\.types|fonts|java(-.*)?|python3.*|perl|R|crypto-policies)$/;
const CERTIFICATES = ["ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust"];
/** Debian's Maven does not start without these. Its `settings.xml` stays out. */
const MAVEN_LAUNCHER = ["maven/m2.conf", "maven/logging"];

type Bind = { source: string; target: string };

function contains(directory: string, path: string): boolean {
  return (
    path === directory || path.startsWith(directory.endsWith("/") ? directory : `${directory}/`)
  );
}

function bindOf(target: string): Bind {
  return { source: realpathSync(target), target };
}

/** The part of the host's files that a sandbox sees. Only a set-up step can write to any of it. */
export class HostView {
  readonly searchPath: string;
  private readonly links: string[] = [];
  private readonly binds: Bind[] = [];
  private readonly hidden: string[];

  constructor(
    private readonly toolchains: readonly string[],
    hidden: readonly string[],
    private readonly dependencies?: Omit<Installing, "toolchains" | "hidden"> & {
      writable: boolean;
    },
  ) {
    for (const path of SYSTEM_DIRECTORIES.filter(existsSync)) {
      if (lstatSync(path).isSymbolicLink()) this.links.push("--symlink", readlinkSync(path), path);
      else this.binds.push(bindOf(path));
    }
    const settings = readdirSync("/etc").filter((name) => TOOLCHAIN_SETTINGS.test(name));
    const etc = [...settings, ...CERTIFICATES, ...MAVEN_LAUNCHER].map((name) => join("/etc", name));
    this.binds.push(...etc.filter(existsSync).map(bindOf));

    const roots = toolchains.map((path) => resolve(path));
    for (const root of roots.toSorted()) {
      if (root === "/" || !statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
        throw new InputError(`sandbox.toolchains: ${root} is not a toolchain's directory.`);
      }
      this.show(bindOf(root));
    }
    for (const { source, target } of dependencies?.settings ?? []) {
      this.show({ source: realpathSync(source), target });
    }
    const prefixes = dependencies ? [DEPENDENCIES, ...roots] : roots;
    this.searchPath = [...prefixes.map((root) => join(root, "bin")), SYSTEM_PATH].join(":");
    this.hidden = [...new Set(hidden.filter(existsSync).map((path) => realpathSync(path)))].sort();
  }

  /** This view, with the toolchain and the dependencies of a mined task. */
  for(task: Task, { installing }: OpenOptions): HostView {
    const added = installing ?? (task.dependencies && readInstallation(task.dependencies));
    if (!added) return this;
    return new HostView(
      [...added.toolchains, ...this.toolchains],
      [...this.hidden, ...added.hidden],
      {
        directory: added.directory,
        settings: installing?.settings ?? [],
        writable: installing !== undefined,
      },
    );
  }

  /** bwrap's arguments. The `writable` directories are left out, even from within /usr. */
  mounts(writable: readonly string[], network: boolean): string[] {
    const resolver = network ? ["/etc/resolv.conf", "/etc/hosts"].filter(existsSync) : [];
    const binds = [...this.binds, ...resolver.map(bindOf)];
    const { dependencies } = this;
    return [
      ...this.links,
      ...binds.flatMap((bind) => this.mount(bind, writable)),
      ...(dependencies
        ? [dependencies.writable ? "--bind" : "--ro-bind", dependencies.directory, DEPENDENCIES]
        : []),
    ];
  }

  /** A path that is in view already may be a link, and then needs what it leads to. */
  private show({ source, target }: Bind): void {
    const shown = [...SYSTEM_DIRECTORIES, ...this.binds.map((bind) => bind.target)];
    if (!shown.some((path) => contains(path, target))) this.binds.push({ source, target });
    else if (!this.isBound(source)) this.binds.push(bindOf(source));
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
