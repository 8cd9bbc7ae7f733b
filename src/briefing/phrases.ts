/** How a passage is worded, apart from what it is about. */

const TOKEN =
  /https?:\/\/\S+|`[^`]*`|\b(?=[a-f]*\d)[\da-f]{7,40}\b|[a-z]+(?:'[a-z]+)?|\d+|[\u3041-\u309f]+|[\u00c0-\u1fff\u30a0-\ud7ff]+|\*\*|\S/gu;
const FILE_NAME = /\/|\.\w+`/;
/** The number of tokens in a passage of ordinary length, and the fewest that any is taken to have. */
const USUAL_TOKENS = 22;
const FEWEST_TOKENS = 4;

/** A name counts by its kind, since no other session has the same one. */
function kindOf(token: string): string {
  if (token.length > 1 && token[0] === "`")
    return token.includes(" ") ? "<command>" : FILE_NAME.test(token) ? "<path>" : "<code>";
  if (token.includes("://")) return "<link>";
  if (/\d/.test(token)) return token.length >= 7 ? "<hash>" : "<number>";
  return token;
}

export interface Phrases {
  /** Each word or mark, and each pair of them. "^" and "$" are the passage's ends. */
  all: string[];
  /** What each counts for. A long passage has more of them without being that much more telling. */
  share: number;
}

export function phrasesOf(text: string): Phrases {
  const tokens = text.toLowerCase().replaceAll("’", "'").match(TOKEN)?.map(kindOf) ?? [];
  const pairs = [...tokens, "$"].map((token, index) => `${tokens[index - 1] ?? "^"}_${token}`);
  return { all: tokens.concat(pairs), share: Math.sqrt(USUAL_TOKENS / Math.max(tokens.length, FEWEST_TOKENS)) };
}
