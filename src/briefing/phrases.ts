/** How a passage is worded, apart from what it is about. A phrase is a token, or two in a row. */

/** Stand before a passage's first token, after its last, and between the two of a phrase. None is a token itself. */
export const [START, END, JOINT] = ["^", "$", "_"];

const TOKEN =
  /https?:\/\/\S+|`[^`]*`|(?=[a-f]*\d)[\da-f]{7,40}\b|[a-z]+(?:'[a-z]+)?|\d+|\*\*|[!-#%-\]{-~\u2010-\u2bff、。]|[\u3041-\u309f]+|[\u00c0-\u1fff\u30a0-\ud7ff]+/g;
const FILE_NAME = /\/|\.\w+`/;
const DIGIT = /\d/;
/** The number of tokens in a passage of ordinary length, and the fewest that any is taken to have. */
const USUAL_TOKENS = 22;
const FEWEST_TOKENS = 4;

/** A name counts by its kind, since no other session has the same one. */
function kindOf(token: string): string {
  if (token.length < 7 && token >= "a") return token;
  if (token[0] === "`") return token.includes(" ") ? "<command>" : FILE_NAME.test(token) ? "<path>" : "<code>";
  if (token.startsWith("http")) return "<link>";
  if (DIGIT.test(token)) return token.length < 7 ? "<number>" : "<hash>";
  return token;
}

export const tokensOf = (text: string): string[] =>
  text.toLowerCase().replaceAll("’", "'").match(TOKEN)?.map(kindOf) ?? [];

/** What each phrase of a passage counts for. A long one has more of them without being that much more telling. */
export const phraseShare = (tokens: readonly string[]): number =>
  Math.sqrt(USUAL_TOKENS / Math.max(tokens.length, FEWEST_TOKENS));
