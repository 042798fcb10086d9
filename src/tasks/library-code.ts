import { posix } from "node:path";
import type { FileTree } from "../domain/files.js";
import { isTestFile } from "../grading/changes.js";

const IN_NESTED_FOLDER = /^(?<owner>.+)\/(?<folder>tests?)\/[^/]+\.(py|go|[cm]?[jt]s)$/;
const JUDGES = /assert|expect|\bt\.(Error|Fatal|Fail)/i;

/**
 * Source files such as `pkg/test/client.py` that are the product's and not the tests': the package
 * around them imports them, they assert nothing, and their folder holds no test.
 */
export function libraryCodeIn(files: FileTree): string[] {
  const sources = files.flatMap((entry) => (entry.kind === "file" ? entry : []));
  return sources.flatMap(({ path, content }) => {
    const { owner, folder } = IN_NESTED_FOLDER.exec(path)?.groups ?? {};
    if (!owner || isTestFile(`${owner}/`) || JUDGES.test(content.toString())) return [];
    const { name, ext } = posix.parse(path);
    const around = sources.filter((file) => file.path.startsWith(`${owner}/`));
    const holdsTests = around.some(
      (file) =>
        file.path.startsWith(`${owner}/${folder}/`) && isTestFile(posix.basename(file.path)),
    );
    if (holdsTests || !/^[\w-]+$/.test(name)) return [];
    const member = ext === ".go" ? '"' : `([./]| import .*\\b)${name}\\b`;
    const imports = new RegExp(`[./]${folder}${member}`);
    const imported = around.some(
      (file) =>
        file.path.endsWith(ext) && !isTestFile(file.path) && imports.test(file.content.toString()),
    );
    return imported ? path : [];
  });
}
