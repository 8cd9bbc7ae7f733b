import type { At } from "../ledger/ledger.ts";
import { lineMark } from "../transcript/marks.ts";
import type { Source } from "../transcript/progress.ts";

/** The smallest thing that is shown or left out. Its text is one line, already made inert. */
export interface Item {
  section: string;
  text: string;
  at?: At | undefined;
  /** Where it stands in its section. Its time, unless given. */
  order?: number;
  /** Set for a passage of a longer message. Passages of one message share a bullet, with "…" for what is between. */
  passage?: { index: number; of: number; label: string; quoted: boolean };
  /** The user's answer to a question. */
  answers?: boolean;
  /** What it is worth for each character that it takes. By this, items of all kinds compete for the last room. */
  gain?: number;
  /** An item without which this one would be misread. */
  needs?: Item | undefined;
  /** The heading that a passage stands under. A heading has itself. */
  heading?: Item | undefined;
}

/** An item's place in its section. Lists of a lower group come first, and notes and passages are group 0. */
export const orderOf = (group: number, place: number): number => group * 1e12 + place;

export function withNeeds(item: Item): Item[] {
  return item.needs ? [...withNeeds(item.needs), item] : [item];
}

/** A passage that follows another part's heading would be read as belonging to it, so it needs its own. */
function withHeadings(items: Item[]): Item[] {
  const headings = items.filter((item) => item.heading === item);
  if (headings.length === 0) return items;
  const indexOf = ({ passage }: Item): number => passage?.index ?? 0;
  const first = Math.min(...headings.map(indexOf));
  return [...new Set(items.flatMap((item) => (item.heading && indexOf(item) > first ? [item.heading, item] : item)))];
}

function joinPassages(items: readonly Item[]): string {
  let text = "";
  let next = 0;
  for (const item of items.toSorted((a, b) => (a.passage?.index ?? 0) - (b.passage?.index ?? 0))) {
    const index = item.passage?.index ?? 0;
    // Nobody takes the agent's passages for whole messages, so only a gap inside one or after a colon is marked.
    const gap = index > next && (text !== "" || item.passage?.quoted);
    text += `${text && " "}${gap ? "… " : ""}${item.text}`;
    next = index + 1;
  }
  const { of = 0, label = "", quoted = false } = items[0]?.passage ?? {};
  return label + (quoted ? `"${text}${next < of ? " …" : ""}"` : text.replace(/[:：]$/, "$& …"));
}

interface Bullet {
  items: Item[];
  line: string;
}

/** Items laid out as bullets, within a size that is never exceeded. */
export class Page {
  readonly #sources: readonly Source[];
  readonly #bullets = new Map<string | Item, Bullet>();
  readonly #items = new Set<Item>();
  room: number;
  used = 0;

  constructor(room: number, sources: readonly Source[]) {
    this.room = room;
    this.#sources = sources;
  }

  has(item: Item): boolean {
    return this.#items.has(item);
  }

  /** Adds an item with all that it needs, or nothing if the page would then hold more than `limit`. */
  add(item: Item, limit = this.room): boolean {
    if (this.has(item)) return true;
    const ceiling = Math.min(limit, this.room);
    if (this.used + item.text.length > ceiling) return false;
    const key = item.passage ? `${item.section} ${item.at?.seq}` : item;
    const before = this.#bullets.get(key);
    const items = withHeadings([...(before?.items ?? []), ...withNeeds(item).filter((needed) => !this.has(needed))]);
    const line = `- ${item.at ? `${lineMark(item.at, this.#sources)} ` : ""}${joinPassages(items)}\n`;
    const used = this.used + line.length - (before?.line.length ?? 0);
    if (used > ceiling) return false;
    this.used = used;
    this.#bullets.set(key, { items, line });
    for (const shown of items) this.#items.add(shown);
    return true;
  }

  /** Adds those that fit, best first, in at most `share` of the page. */
  fill(items: readonly Item[], share = 1): void {
    const limit = this.used + share * this.room;
    for (const item of items) this.add(item, limit);
  }

  section(name: string): string {
    const order = ({ items: [first] }: Bullet): number => first?.order ?? first?.at?.seq ?? 0;
    const bullets = [...this.#bullets.values()].filter(({ items }) => items[0]?.section === name);
    return bullets
      .sort((a, b) => order(a) - order(b))
      .map(({ line }) => line)
      .join("");
  }
}
