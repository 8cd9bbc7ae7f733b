import { writeFileSync } from "node:fs";

/** Tells the person who ran a hook by hand. Stdout is for the protocol alone. */
export function report(text: string): void {
  writeFileSync(2, `${text}\n`);
}
