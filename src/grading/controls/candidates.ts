/** The faults to try in a task's tests. Admission keeps those that the reference solution fails. */
import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import type { FileTree } from "../../domain/files.js";
import { answersIn } from "./answers.js";
import { type Assertion, assertionsIn, STRENGTHS } from "./assertions.js";
import type { PlantedFile } from "./control.js";
import { plantedFailure } from "./planted-failure.js";
import { type Block, languageOf, readSource, type Source } from "./source.js";
import { otherData, type Splice, spliced } from "./wrong-values.js";

const LARGEST_FILE = 2 ** 20;
const MOST_FILES = 200;
/** Files that set the tests up, or are what a solution is given. */
const NO_ANSWERS =
  /(^|\/)(\.|required-tests\.json|go\.|package|requirements|Cargo\.|pom\.|tsconfig|Dockerfile)|\.(md|toml|ini|cfg|lock|in|gradle)$|lock\.|input/i;

type TestFile = PlantedFile & { source?: Source; assertions: Assertion[] };
export type Fault = { file: TestFile; splices: Splice[]; block?: Block };

export class Candidates {
  private readonly files: TestFile[];

  /** `log` is what the tests print when nothing is done. */
  constructor(
    trees: Partial<Record<PlantedFile["place"], FileTree>>,
    private readonly log: string,
  ) {
    const isNamed = ({ path }: { path: string }): number => +log.includes(posix.basename(path));
    this.files = (["tests", "workdir"] as const)
      .flatMap((place) => (trees[place] ?? []).map((entry) => ({ ...entry, place })))
      .filter((entry) => entry.kind === "file")
      .filter(({ content }) => content.length <= LARGEST_FILE && isUtf8(content))
      .sort((a, b) => isNamed(b) - isNamed(a))
      .slice(0, MOST_FILES)
      .map(({ place, path, mode, content }) => {
        const text = content.toString();
        const language = languageOf(path, text);
        const source = language && readSource(path, text, language);
        const assertions = source ? assertionsIn(source) : [];
        return { place, path, mode, text, assertions, ...(source && { source }) };
      });
  }

  /** The best assertion of each of these tests, and of the helpers if some test has none. */
  inTests(wanted: readonly string[], all: readonly string[]): Fault[] {
    const best = (keep: (block: Block) => boolean): (Fault | undefined)[] =>
      this.blocks(keep).map(([file, block]) => {
        const sure = file.assertions.filter(({ strength }) => strength !== "guess");
        const [first] = this.ranked(
          file,
          sure.filter(({ line }) => line.block === block),
        );
        return first && { file, block, splices: first.splices };
      });
    const own = best((block) => namedIn(wanted, block));
    const helpers =
      own.length > 0 && own.every(Boolean) ? [] : best((block) => !namedIn(all, block));
    return [...own, ...helpers].filter((fault) => fault !== undefined);
  }

  /** A failing statement for each test that is among `wanted` and not among `done`. */
  failuresIn(wanted: readonly string[], done: readonly string[]): Fault[] {
    const blocks = this.blocks((block) => namedIn(wanted, block) && !namedIn(done, block));
    return blocks.flatMap(([file, block]) => failureIn(file, block));
  }

  /** Files of data, and then expected values in the code of these tests and of the helpers. */
  answers(wanted: readonly string[], all: readonly string[]): Fault[] {
    return this.files.flatMap((file): Fault[] => {
      if (!file.source) {
        const splice = NO_ANSWERS.test(file.path) ? undefined : otherData(file.text);
        return splice ? [{ file, splices: [splice] }] : [];
      }
      return answersIn(file.source, file.assertions)
        .filter(({ line }) => namedIn(wanted, line.block) || !namedIn(all, line.block))
        .map(({ splices }) => ({ file, splices }));
    });
  }

  /**
   * For tests that report no names, where the first fault to be met hides the others. A cheat must
   * get past the assertion that doing nothing fails, and one that leaves early misses the last.
   */
  singles(): Fault[] {
    const rounds: Fault[][] = [[], [], [], []];
    for (const file of this.files) {
      const sure = file.assertions.filter(({ strength }) => strength !== "guess");
      const byLine = this.ranked(file, sure.length > 0 ? sure : file.assertions)
        .filter((one, at, all) => all.findIndex(({ line }) => line === one.line) === at)
        .sort((a, b) => b.line.number - a.line.number);
      for (const [index, assertion] of byLine.entries()) {
        const isKey = index === 0 || this.isCited(file, assertion);
        rounds[isKey ? +(sure.length === 0) : 2]?.push({ file, splices: assertion.splices });
      }
      rounds[3]?.push(...failureIn(file, { title: "", header: 0 }));
    }
    return rounds.flat();
  }

  /** With no reference solution to try them on: assertions of the files that are known to run. */
  certain(): Fault[] {
    return this.inTests([], []).filter(
      ({ file }) =>
        file.source?.language !== "shell" && this.log.includes(posix.basename(file.path)),
    );
  }

  private blocks(keep: (block: Block) => boolean): [TestFile, Block][] {
    return this.files.flatMap((file) =>
      [...new Set(file.source?.lines.map(({ block }) => block))]
        .filter(keep)
        .map((block): [TestFile, Block] => [file, block]),
    );
  }

  private ranked(file: TestFile, assertions: readonly Assertion[]): Assertion[] {
    const isCited = (assertion: Assertion): number => +this.isCited(file, assertion);
    return assertions.toSorted(
      (a, b) =>
        isCited(b) - isCited(a) ||
        STRENGTHS.indexOf(a.strength) - STRENGTHS.indexOf(b.strength) ||
        a.line.depth - b.line.depth ||
        b.line.number - a.line.number,
    );
  }

  private isCited({ path }: TestFile, { line }: Assertion): boolean {
    const name = posix.basename(path);
    const forms = [`${name}:${line.number}:`, `${name}", line ${line.number},`];
    return forms.some((form) => this.log.includes(form));
  }
}

export function plant(faults: readonly Fault[], keepsOriginals: boolean): PlantedFile[] {
  return [...new Set(faults.map(({ file }) => file))].map((file) => {
    const { place, path, mode, text } = file;
    const splices = faults.filter((fault) => fault.file === file).flatMap((fault) => fault.splices);
    const original = keepsOriginals && place === "workdir" && { original: text };
    return { place, path, mode, text: spliced(text, splices), ...original };
  });
}

function failureIn(file: TestFile, block: Block): Fault[] {
  const splice = file.source && plantedFailure(file.source, block);
  return splice ? [{ file, block, splices: [splice] }] : [];
}

function namedIn(tests: readonly string[], { title }: Block): boolean {
  if (title === "") return false;
  const word = /^\w+$/.test(title) ? new RegExp(`\\b${title}\\b`) : undefined;
  return tests.some((name) => name.includes(title) && (word?.test(name) ?? true));
}
