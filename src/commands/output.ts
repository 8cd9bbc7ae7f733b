import { styleText } from "node:util";
import { clean, cleanData } from "../text/clean.ts";

type Style = "bold" | "dim" | "red" | "green" | "yellow";

/** Colour goes on last, after `clean` has taken out any that the text brought along. */
export function styled(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, clean(text)) : clean(text);
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(data: unknown): void {
  print(JSON.stringify(cleanData(data), null, 2));
}

/** For remarks that are no part of the result, so that a pipe gets the result alone. */
export function remark(text: string): void {
  process.stderr.write(`${clean(text)}\n`);
}

/** The last column is left as it is, so it may be of any length. */
export function table(header: readonly string[], rows: readonly string[][]): string {
  const widths = header.map((title, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), title.length),
  );
  const line = (row: readonly string[]): string =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd();
  return [styled("bold", line(header)), ...rows.map((row) => clean(line(row)))].join("\n");
}

export function age(time: number): string {
  const minutes = Math.max(Math.floor((Date.now() - time) / 60_000), 0);
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} days`;
}

export const ago = (time: number): string => (Date.now() - time < 60_000 ? "just now" : `${age(time)} ago`);

export function size(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
