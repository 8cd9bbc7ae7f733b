import { shorten } from "../../text/shorten.ts";
import type { At, Ledger } from "../ledger.ts";
import { append, take } from "../lists.ts";
import { type Step, unquoted, wordsOf } from "./steps.ts";

const MAX_PANES = 20;
const TARGET_OPTION = /^-[a-zA-Z]*?[ts]$|^-[ts](.+)/;
/** A name that only the shell knows. */
const EXPANDED = /[$`{]/;
/** Commands after which a target is gone, at least by that name, and what of the target's name goes with it. */
const ENDINGS: [command: RegExp, ended: RegExp][] = [
  [/^kill-server$/, /^/],
  [/^(?:kill|rename)-ses/, /^[^:.]*/],
  [/^(?:kill-window|killw|rename-window|renamew)$/, /^[^.]*/],
  [/^(?:kill-pane|killp)$/, /.*/],
];

function targetOf(words: readonly string[]): string {
  const index = words.findIndex((word) => TARGET_OPTION.test(word));
  const target = index < 0 ? "" : (TARGET_OPTION.exec(words[index] ?? "")?.[1] ?? words[index + 1]);
  return unquoted(target ?? "").replace(/^=/, "");
}

/** Keeps the list of tmux targets. One whose command `failed` may not exist. */
export function foldPanes(ledger: Ledger, { program }: Step, failed: boolean, at: At): void {
  if (!program.startsWith("tmux ") || / has(?:-session)? /.test(program)) return;
  const words = wordsOf(program);
  const target = shorten(targetOf(words), 80);
  const ending = ENDINGS.find(([command]) => words.some((word) => command.test(word)));
  if (!ending) {
    take(ledger.panes, ({ text }) => text === target);
    if (target && !failed && !EXPANDED.test(target)) append(ledger.panes, { at, text: target }, MAX_PANES);
    return;
  }
  // Where it is not known what was ended, nothing is known to be left.
  const ended = EXPANDED.test(target) ? "" : (ending[1].exec(target)?.[0] ?? "");
  const isNamed = (pane: string): boolean => pane.startsWith(ended) && /^(?:[:.]|$)/.test(pane.slice(ended.length));
  const allBut = words.some((word) => /^-at?$/.test(word));
  ledger.panes = ledger.panes.filter(({ text }) => ended !== "" && isNamed(text) === allBut);
}
