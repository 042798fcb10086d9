/**
 * Failing episodes whose needed steps are known. A hidden test adds up a shop's fees, and every
 * needed step raises the sum. So a subset fails with the same message only if it has them all.
 */
import { seededRandom } from "../../src/search/random.js";
import { interleaved, times } from "./draws.js";
import { type Files, type PythonTask, testModule } from "./python-task.js";

export type Shape = {
  reads: number;
  testRuns: number;
  /** The needed ones included. */
  edits: number;
  needed: number;
  vendoredFiles: number;
  /** Added to each test run and each check. */
  sleepSeconds: number;
  /** Makes one of the needed steps a build that takes this long. */
  buildSeconds?: number;
  /** Adds a hidden test that fails a third of the time. */
  flaky?: boolean;
};

/** `needed` holds step numbers, from 1. */
export type Workload = { task: PythonTask; commands: string[]; needed: number[] };

const BASE_FEE = 100;
const MIN_FEES = 8;
const FILES_PER_LIBRARY = 50;
const TEST_RUN = "python3 -m unittest discover -s tests";

const feeFile = (fee: number): string => `shop/fee_${fee}.py`;
const vendoredFile = (index: number): string =>
  `vendor/lib_${Math.floor(index / FILES_PER_LIBRARY)}/module_${index % FILES_PER_LIBRARY}.py`;

function repository({ vendoredFiles, sleepSeconds, buildSeconds = 0 }: Shape, fees: number): Files {
  const modules = times(fees, (fee) => `fee_${fee}`);
  return {
    "README.md": "# Shop\n\nAn order's total is the sum of its fees and the tariff.\n",
    "docs/changes.md": "# Changes\n",
    "tariff.txt": "0\n",
    "build.sh": `sleep ${buildSeconds}\necho "TARIFF = $(cat tariff.txt)" > shop/tariff.py\n`,
    "shop/__init__.py": "",
    "shop/tariff.py": "TARIFF = 0\n",
    "shop/labels.py": 'TITLE = "Shop"\n',
    "shop/stock.py": `import random

REPLICAS = ["fresh", "fresh", "stale"]


def replica():
    return random.choice(REPLICAS)
`,
    "shop/order.py": `from shop import ${modules.join(", ")}
from shop.tariff import TARIFF


def total():
    return TARIFF + sum(fee.amount() for fee in [${modules.join(", ")}])
`,
    "tests/test_order.py": testModule({
      total_is_positive: [
        "from shop.order import total",
        `time.sleep(${sleepSeconds})`,
        "self.assertGreater(total(), 0)",
      ],
    }),
    ...Object.fromEntries([
      ...times(fees, (fee) => [feeFile(fee), `def amount():\n    return ${BASE_FEE}\n`]),
      ...times(vendoredFiles, (index) => [
        vendoredFile(index),
        times(8, (at) => `def helper_${at}(value):\n    return value + ${index}\n`).join("\n\n"),
      ]),
    ]),
  };
}

function task(shape: Shape, fees: number): PythonTask {
  const race = ["from shop.stock import replica", 'self.assertEqual(replica(), "fresh")'];
  return {
    instruction: "Take 10 off the total of an order, and never read stock from a stale replica.",
    repository: repository(shape, fees),
    hiddenTests: testModule({
      title: ["from shop.labels import TITLE", 'self.assertEqual(TITLE, "Shop")'],
      total: [
        `time.sleep(${shape.sleepSeconds})`,
        "from shop.order import total",
        `self.assertEqual(total(), ${fees * BASE_FEE - 10})`,
      ],
      ...(shape.flaky ? { stock_is_fresh: race } : {}),
    }),
    // It ends the flakiness too, or the task would be admitted only by luck.
    solution: [
      `sed -i 's/${BASE_FEE}/${BASE_FEE - 10}/' ${feeFile(0)}`,
      `sed -i 's/, "stale"//' shop/stock.py`,
    ],
  };
}

/** The needed steps, in chains. Within a chain, a step builds on those before it. */
function neededChains({ needed, buildSeconds }: Shape): string[][] {
  const chains = buildSeconds ? [["echo 45 > tariff.txt", "bash build.sh"]] : [];
  for (let fee = 0; chains.flat().length < needed; fee++) {
    const length = Math.min([3, 1, 2, 1, 1][fee % 5] ?? 1, needed - chains.flat().length);
    const raise = `sed -i 's/return ${BASE_FEE}/return ${BASE_FEE + fee + 1}/' ${feeFile(fee)}`;
    const surcharge = [
      `echo 'EXTRA = 7' > shop/extra_${fee}.py`,
      `sed -i -e '1i from shop.extra_${fee} import EXTRA' -e 's/return .*/& + EXTRA/' ${feeFile(fee)}`,
      `sed -i 's/= 7/= 19/' shop/extra_${fee}.py`,
    ];
    chains.push(length === 1 ? [raise] : surcharge.slice(0, length));
  }
  return chains;
}

/** Some touch the same files as the needed edits, so that paths alone do not tell them apart. */
function idleEdit(index: number, fees: number): string {
  const edits = [
    `echo '# Reviewed, pass ${index}.' >> ${feeFile(index % fees)}`,
    `echo '- Change ${index}.' >> docs/changes.md`,
    `echo 'LABEL_${index} = "Fee"' >> shop/labels.py`,
    `echo 'print(${index})' > scratch_${index}.py`,
  ];
  return edits[index % edits.length] ?? "";
}

function read(index: number, fees: number, { vendoredFiles }: Shape): string {
  const reads = [
    `cat ${feeFile(index % fees)}`,
    "ls shop | head",
    "grep -rn TARIFF shop --include='*.py' | head -n 3",
    `head -n 5 ${vendoredFile((index * 37) % vendoredFiles)}`,
    "wc -l shop/order.py README.md",
    "tail -n 2 shop/order.py",
    "find vendor/lib_0 -name 'module_1*' | wc -l",
  ];
  return reads[index % reads.length] ?? "";
}

export function makeWorkload(shape: Shape, seed: number): Workload {
  const chains = neededChains(shape);
  const fees = Math.max(MIN_FEES, chains.length);
  const others = [
    ...times(shape.reads, (index) => read(index, fees, shape)),
    ...times(shape.testRuns, () => TEST_RUN),
    ...times(shape.edits - shape.needed, (index) => idleEdit(index, fees)),
  ];
  const commands = interleaved([...chains, ...others.map((step) => [step])], seededRandom(seed));
  const needed = commands.flatMap((step, at) => (chains.flat().includes(step) ? [at + 1] : []));
  return { task: task(shape, fees), commands, needed };
}
