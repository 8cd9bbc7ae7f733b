import { stripVTControlCharacters } from "node:util";
import { redact } from "./redact.ts";
import { userPatterns } from "./user-pattern.ts";

/** Control codes but tab and newline, and the marks that reorder text on a screen. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;
const LINE_BREAK = /\r\n?|[\u2028\u2029]/g;
/** Any unit that the two patterns above could match. Most text has none and skips them. */
const SUSPECT = /[^\t\n -~\u00a0-\u2027\u202f-\u2065\u206a-\uffff]/;

/** Text that is safe to store, send and print. Call it before shortening, so that no half secret survives. */
export function clean(text: string): string {
  const printable = SUSPECT.test(text)
    ? stripVTControlCharacters(text).replace(LINE_BREAK, "\n").replace(UNPRINTABLE, "")
    : text;
  return redact(printable, ...userPatterns.current).toWellFormed();
}

/** A copy of JSON data with every string cleaned. */
export function cleanData<T>(data: T): T {
  if (typeof data === "string") return clean(data) as T;
  if (typeof data !== "object" || data === null) return data;
  if (Array.isArray(data)) return data.map(cleanData) as T;
  const copy = { ...data };
  for (const key in copy) copy[key] = cleanData(copy[key]);
  return copy;
}
