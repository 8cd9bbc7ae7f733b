import type { Thread } from "../store/home.ts";
import { walk } from "../thread/walk.ts";
import { lineMark } from "../transcript/marks.ts";
import type { Source } from "../transcript/progress.ts";
import { chooseThread, requireTranscript } from "./choose.ts";
import { recordAt } from "./line.ts";
import { print, printJson, remark, styled } from "./output.ts";
import { openSearch } from "./search.ts";
import type { Hit } from "./search-ranking.ts";

export interface RecallOptions {
  session?: string | undefined;
  line?: string | undefined;
  limit: number;
  json?: boolean | undefined;
}

function searchThread(thread: Thread, query: string, limit: number): { hits: Hit[]; sources: readonly Source[] } {
  let search = openSearch(query);
  const { sources, understood } = walk(thread, {
    begin() {
      search = openSearch(query);
      return search.sink;
    },
  });
  if (understood === 0) throw new Error(`${thread.transcript} holds no record of a format that we know`);
  return { hits: search.hits(limit), sources };
}

export async function recall(words: readonly string[], { session, line, limit, json }: RecallOptions): Promise<void> {
  const query = words.join(" ").trim();
  if (!query && line === undefined) throw new Error("give words to search for, or --line N");
  const thread = requireTranscript(await chooseThread(session));
  const { hits, sources } = line === undefined ? searchThread(thread, query, limit) : recordAt(thread, line);
  if (json) {
    printJson(
      hits.map(({ file, score, ...hit }) => ({
        mark: lineMark({ file, line: hit.line }, sources),
        ...hit,
        transcript: sources[file]?.path,
      })),
    );
    return;
  }
  if (hits.length === 0) remark(`Nothing in this session matches "${query}".`);
  for (const hit of hits) {
    // Indented, so that no line of a passage can pass for a hit's heading. A whole record is left as it is.
    const text = line === undefined ? hit.text.replace(/^/gm, "  ") : hit.text;
    print(`${styled("bold", `${lineMark(hit, sources)} ${hit.speaker}:`)}\n${text}\n`);
  }
}
