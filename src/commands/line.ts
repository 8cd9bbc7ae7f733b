import type { Thread } from "../store/home.ts";
import { clean } from "../text/clean.ts";
import { flatten, parseJson } from "../text/json.ts";
import { walk } from "../thread/walk.ts";
import { openTranscript } from "../transcript/compressed.ts";
import { markedLine } from "../transcript/event.ts";
import { decode, readLines } from "../transcript/lines.ts";
import { fileLabel } from "../transcript/marks.ts";
import { isLive, type Source } from "../transcript/progress.ts";
import { MAX_TEXT_CHARS } from "../transcript/sanitize.ts";
import { textOf } from "./search.ts";
import type { Hit } from "./search-ranking.ts";

function rawRecord(path: string, line: number): string | undefined {
  const file = openTranscript(path);
  try {
    let at = 0;
    for (const { bytes } of readLines(file)) {
      if (++at < line) continue;
      if (!bytes) throw new Error(`line ${line} is too long to be read`);
      return flatten(parseJson(decode(bytes)) ?? decode(bytes));
    }
    return undefined;
  } finally {
    file.close();
  }
}

/** All that one line holds. `mark` is `12`, `L12` or `[1f3a09c2:L12]`. */
export function recordAt(thread: Thread, mark: string): { hits: Hit[]; sources: readonly Source[] } {
  const [, label, digits] = /^\[?(?:(\w+):)?L?([1-9]\d*)\]?$/.exec(mark) ?? [];
  if (!digits) throw new Error(`--line takes a line mark such as 12 or 1f3a09c2:L12, not "${mark}"`);
  const line = Number(digits);
  const fileOf = (sources: readonly Source[]): number =>
    label ? sources.findLastIndex(({ path }) => fileLabel(path) === label) : 0;
  let hits: Hit[] = [];
  const { sources } = walk(thread, {
    begin() {
      hits = [];
      return (event, place, linked) => {
        const here = markedLine(event, place.line) === line && place.file === fileOf(linked);
        const text = here ? textOf(event) : undefined;
        if (text) hits.push({ file: place.file, line, speaker: text.speaker, text: clean(text.raw), score: 1 });
      };
    },
  });
  if (hits.length > 0 && hits.every(({ text }) => text.length < 0.9 * MAX_TEXT_CHARS)) return { hits, sources };

  const file = fileOf(sources);
  const source = sources[file];
  if (!source) throw new Error(`this thread builds on no transcript named ${label}`);
  const raw = rawRecord(source.path, line);
  if (raw === undefined) throw new Error(`${source.path} has no line ${line}`);
  const speaker = isLive(line, source.jumps) ? "record" : "record of a rewound branch";
  return { hits: [{ file, line, speaker, text: clean(raw), score: 1 }], sources };
}
