import { InputError } from "../domain/errors.js";

/** Well-formed input that cannot be used. It rejects one task, and the others still load. */
export class UnsupportedError extends InputError {}
