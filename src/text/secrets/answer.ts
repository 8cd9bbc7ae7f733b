// A secret that is typed as an answer has no name beside it: the name is in the question.
import { ASSENT } from "../cues.ts";
import { HINTS, isInnocent, KEYWORDS } from "./names.ts";
import { JUDGED_LENGTH, MARK } from "./rule.ts";
import { EXPRESSION, IDENTIFIER, isHarmless, isOpaque, isPublicId, looksLikeCredential } from "./values.ts";

const { raw } = String;

const NAME = `(?<![a-z])(?:${[...KEYWORDS, ...HINTS, "pat", "pin"].join("|")})(?![a-z])`;
const NAMES_SECRET = new RegExp(NAME, "i");
const SECRET = raw`((?:[\w'-]{1,30}[ _]){0,4}(?:pass(?:word|phrase|code)|secret|token|api[ _]key|pin))`;
/** Asks for the secret itself, unlike "Where is the token kept?" or "Which password hash?". */
const ASKS_FOR_SECRET = new RegExp(
  [
    raw`\b(?:what(?:'s| is)|enter|paste|provide|give me|send me) ${SECRET}(?: (?:for|of) [^?\n]{1,60})?[?:.]?$`,
    raw`^(?:(?:db|database|admin|root|sudo|your) )?password[?:]?$`,
    "(?:パスワード|トークン|APIキー|密码|비밀번호)(?:は何|は[？?]|を(?:教え|入力)|是什么|是多少|[가는] ?(?:뭐|무엇))",
  ].join("|"),
  "im",
);
const DECLINES = /^(?:skip|later|cancel|same|dunno|idk|n\/a)$/i;
/** Names, code, and a package with its version. */
const NO_SECRETS: readonly RegExp[] = [IDENTIFIER, EXPRESSION, /^[a-z@][a-z/-]*@\d{1,2}(?:\.\d+)*$/];
/** One word, perhaps in quotes. */
const LONE_WORD = /^\s*["'`]{0,3}([!-~]{4,8192}?)["'`]{0,3}\s*$/;

/** Letters of both cases, digits and perhaps symbols, mixed more than in any name. */
function looksLikePassword(value: string): boolean {
  const changes = value.match(/\d[A-Za-z]|[a-z][A-Z](?![a-z]{2})|\w[!#$%^&*]\w/g)?.length ?? 0;
  return changes >= 3 && /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[\w!@#$%^&*]{10,}$/.test(value) && !isPublicId(value);
}

function isSecretAnswer(answer: string, question: string): boolean {
  const value = answer.slice(0, JUDGED_LENGTH);
  if (isHarmless(value)) return false;
  // Whatever was asked, such a word alone tells an agent nothing unless it opens something.
  if (isOpaque(value) || looksLikePassword(value)) return true;
  if (!NAMES_SECRET.test(question)) return false;
  const asked = ASKS_FOR_SECRET.exec(question);
  if (asked && !isInnocent(asked[1] ?? ""))
    return !DECLINES.test(value) && !(/^[a-z]+\W?$/i.test(value) && ASSENT.test(value));
  return (
    looksLikeCredential(value) && !isPublicId(value) && !NO_SECRETS.some((form: RegExp): boolean => form.test(value))
  );
}

/** Redacts a message that is nothing but a secret. `question` is empty when it is not known. */
export function redactAnswer(answer: string, question: string): string {
  const word = LONE_WORD.exec(answer)?.[1];
  return word && isSecretAnswer(word, question) ? MARK : answer;
}
