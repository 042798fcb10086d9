/** A report must know a run's keys when it sees them, in any shell, though no key is ever stored. */
import { hashBytes } from "../domain/hash.js";
import type { KeyPrint } from "../domain/run.js";
import type { Environment } from "../system/environment.js";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;
/** A shorter value, such as `true` or `none`, is no key, and would blank out ordinary words. */
const SHORTEST_KEY = 8;
/** A hash would let someone guess a shorter one. */
const SHORTEST_UNGUESSABLE = 16;
const HASH_DIGITS = 10;

/** The values of these variables, and of those that are named like secrets. */
export function keysOf(environment: Environment, variables: readonly string[]): string[] {
  return Object.entries(environment)
    .filter(([name]) => variables.includes(name) || SECRET_NAME.test(name))
    .map(([, value]) => value ?? "")
    .filter((value) => value.length >= SHORTEST_KEY);
}

/** Of the keys that the run is given, and of any other that its harnesses hold in the clear. */
export function printsOf(
  environment: Environment,
  variables: readonly string[],
  harnessTexts: readonly string[],
): KeyPrint[] {
  const given = variables.map((name) => environment[name]);
  return keysOf(environment, variables)
    .flatMap((key) =>
      wordsIn(key).filter(
        (word) =>
          (given.includes(key) && word.length >= SHORTEST_UNGUESSABLE) ||
          harnessTexts.some((text) => text.includes(key)),
      ),
    )
    .map((word) => ({ length: word.length, hash: hashOf(word) }));
}

/** The parts of a text that have one of these prints. */
export function findPrinted(text: string, prints: readonly KeyPrint[]): string[] {
  const found: string[] = [];
  for (const word of new Set(wordsIn(text))) {
    for (const { length, hash } of prints) {
      for (let at = 0; at + length <= word.length; at++) {
        const part = word.slice(at, at + length);
        if (hashOf(part) === hash) found.push(part);
      }
    }
  }
  return found;
}

function wordsIn(text: string): string[] {
  return text.split(/\s+/).filter((word) => word.length >= SHORTEST_KEY);
}

function hashOf(word: string): string {
  return hashBytes(word).slice(0, HASH_DIGITS);
}
