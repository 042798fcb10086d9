import { type Language, masked, type Source, topLevel } from "./source.js";

/** A stretch of the file at `at`: as written, masked, and with its brackets' contents blanked. */
export type Span = { at: number; text: string; code: string; flat: string; language: Language };

export const LONGEST_EXPRESSION = 4000;

export function spanAt({ text: whole, code: all, language }: Source, at: number): Span {
  const text = whole.slice(at, at + LONGEST_EXPRESSION);
  const code = language === "shell" ? masked(text, language) : all.slice(at, at + text.length);
  return { at, text, code, flat: "", language };
}

/** The expression that begins a span. */
export function within(span: Span, stops: string): Span {
  const flat = topLevel(span.code, stops).trimEnd();
  const { length } = flat;
  return { ...span, flat, text: span.text.slice(0, length), code: span.code.slice(0, length) };
}

export function after(span: Span, skipped: number): Span {
  const rest = (text: string): string => text.slice(skipped);
  const { at, text, code, flat } = span;
  return { ...span, at: at + skipped, text: rest(text), code: rest(code), flat: rest(flat) };
}

export function before(span: Span, length: number): Span {
  return within({ ...span, code: span.code.slice(0, length) }, "");
}
