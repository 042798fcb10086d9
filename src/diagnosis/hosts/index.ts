import type { Config } from "../../domain/config.js";
import { aEvolve } from "./a-evolve.js";
import { ahe } from "./ahe.js";
import { harnessX } from "./harnessx.js";
import type { Host } from "./host.js";
import { metaHarness } from "./meta-harness.js";
import { selfHarness } from "./self-harness.js";

export const HOSTS: Record<Config["host"], Host> = {
  "meta-harness": metaHarness,
  ahe,
  "self-harness": selfHarness,
  harnessx: harnessX,
  "a-evolve": aEvolve,
};
