import type { Ledger, Message } from "../ledger/ledger.ts";
import { terms } from "../text/segment.ts";
import { type Excerpt, excerptsOf } from "./excerpts.ts";
import { overruledIn } from "./overruled.ts";

/** How the rest of the dialogue uses a passage's words. */
interface Usage {
  /** The shares of its words that a later message uses, that no earlier one does, and that are both. */
  saidAgain: number;
  fresh: number;
  introduced: number;
  /** From 0 if its words are its message's own to 1 if every message has them. */
  commonplace: number;
  /** The share of its words that the user's last message before it had. */
  asked: number;
}

/** A passage of the agent's that could be shown, and where it stands. */
export interface Setting extends Pick<Excerpt, "text" | "form" | "item" | "words"> {
  /** The passages whose wording tells of this one, itself among them, and how much each does. */
  near: { excerpt: Excerpt; share: number }[];
  /** Its place among its message's passages, and how many those are. */
  index: number;
  of: number;
  message: Message;
  /** How many messages came after it, and how many there are. */
  age: number;
  messages: number;
  /** How many events came between its message and the next. */
  workAfter: number;
  usage: Usage;
  overruled: boolean;
}

const NEIGHBOUR = 0.15;
const LEAD = 0.2;

/** By the index of the first and the last message that has a word, and the number that do. */
type Uses = Map<string, { first: number; last: number; count: number }>;

function usesIn(byMessage: readonly (readonly Excerpt[])[]): Uses {
  const uses: Uses = new Map();
  for (const [place, excerpts] of byMessage.entries())
    for (const { words } of excerpts)
      for (const word of words) {
        const known = uses.get(word);
        if (!known) uses.set(word, { first: place, last: place, count: 1 });
        else if (known.last < place) {
          known.last = place;
          known.count++;
        }
      }
  return uses;
}

function usageOf(words: readonly string[], place: number, messages: number, uses: Uses, prompt: Set<string>): Usage {
  const usage = { saidAgain: 0, fresh: 0, introduced: 0, commonplace: 0, asked: 0 };
  const share = 1 / words.length;
  for (const word of words) {
    const { first = place, last = place, count = 1 } = uses.get(word) ?? {};
    if (last > place) usage.saidAgain += share;
    if (first === place) usage.fresh += share;
    if (first === place && last > place) usage.introduced += share;
    if (prompt.has(word)) usage.asked += share;
    usage.commonplace += (share * Math.log(count)) / Math.log(2 + messages);
  }
  return usage;
}

function nearOf(excerpts: readonly Excerpt[], index: number): Setting["near"] {
  return [
    { excerpt: excerpts[index], share: 1 },
    { excerpt: excerpts[index - 1], share: NEIGHBOUR },
    { excerpt: excerpts[index + 1], share: NEIGHBOUR },
    { excerpt: excerpts[excerpts[index]?.needs ?? -1], share: LEAD },
  ].filter((near): near is Setting["near"][number] => near.excerpt !== undefined);
}

/** Gives the terms of what the user last said before each of a rising series of moments. */
function promptsOf({ words }: Ledger): (seq: number) => Set<string> {
  let [next, said] = [0, new Set<string>()];
  return (seq) => {
    const from = next;
    while ((words[next]?.at.seq ?? seq) < seq) next++;
    if (next > from) said = new Set(words[next - 1]?.pieces.slice(0, 8).flatMap(({ text }) => terms(text)));
    return said;
  };
}

export function settingsOf(ledger: Ledger): Setting[] {
  const { messages } = ledger;
  const byMessage = messages.map(excerptsOf);
  const uses = usesIn(byMessage);
  const promptBefore = promptsOf(ledger);
  return messages.flatMap((message, place) => {
    const [excerpts = [], next] = [byMessage[place], messages[place + 1]];
    const isOverruled = overruledIn(message, next);
    const prompt = promptBefore(message.at.seq);
    return excerpts.flatMap(({ standsAlone, text, form, item, words }, index): Setting[] => {
      if (!standsAlone) return [];
      return [
        {
          text,
          form,
          item,
          words,
          near: nearOf(excerpts, index),
          index,
          of: excerpts.length,
          message,
          age: messages.length - 1 - place,
          messages: messages.length,
          workAfter: (next ?? message).at.seq - message.at.seq,
          overruled: isOverruled(text, words),
          usage: usageOf(words, place, messages.length, uses, prompt),
        },
      ];
    });
  });
}
