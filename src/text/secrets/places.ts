import { JUDGED_LENGTH, type Rule, readMatch, type Span } from "./rule.ts";
import { STAND_IN } from "./values.ts";

const { raw } = String;

const ARGUMENT = raw`(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'\x60\\;|&)-][^\s"'\x60\\]{0,200}))`;
const LOGIN = raw`(?:"[^\s:"]{0,128}:([^"\n]{1,200})"|'[^\s:']{0,128}:([^'\n]{1,200})'|(?:\\")?[^\s:"']{0,128}:${ARGUMENT})`;
const COOKIES = raw`([\w.-]{1,64}=(?:[^\s"'\x60\\;]|; ?(?=[\w.-]{1,64}=)){4,8192})`;
const SAME_COMMAND = raw`(?:[^\n|;]|\\\n){0,240}?\s`;

/** Secrets that are known by their place. A stand-in such as `$PASSWORD` may be there instead. */
export const PLACES: readonly Rule[] = [
  // A password may hold `@`, so the last one ends it. Digits before a slash are a port.
  {
    cues: ["://", ":\\/"],
    pattern: /:\\?\/\\?\/[^\s:/"'<>[]{0,128}:(?!\d{1,5}[/?#,]|\\)([^\s/"'<>]{1,2048}|[\w+/=]{1,128})@(?=[\w[${<])/dy,
  },
  // A token in place of the user name.
  { cues: ["://"], pattern: /(?<=https?):\/\/([A-Za-z\d]{32,256})(?::x-oauth-basic|:)?@/dy },
  // Signed addresses of Azure, AWS and Google Cloud.
  { cues: ["sig=", "Signature="], pattern: /(?<=[?&]|X-Amz-|X-Goog-)(?:sig|Signature)=([\w%+/=~-]{20,8192})/dy },
  {
    cues: ["authorization"],
    pattern:
      /authorization[\\"'\]]{0,5} ?[:=,][ \\"'`]{0,6}(?:bearer|basic|token|bot|api-?key) {1,4}([\w.~+/=:|%-]{3,8192}[\w=])/diy,
  },
  // Without the header, only a digit or a change of case tells "Bearer <secret>" from "Bearer authentication".
  { cues: ["bearer"], pattern: /[Bb]earer(?: |%20)(?=[\w.-]{0,40}(?:\d|[a-z][A-Z]{2}))([\w.~+/=|-]{11,8192}[\w=])/dy },
  { cues: ["cookie"], pattern: new RegExp(raw`(?:cookie[\\"']{0,4}:|(?<=--)cookie)[ \\"']{1,6}${COOKIES}`, "diy") },
  // These flags mean a password to these programs only: elsewhere `-p` is a port and `-u` a user id.
  {
    cues: ["curl"],
    pattern: new RegExp(
      raw`curl\b${SAME_COMMAND}(?:(?:-[sSLkfiv]{0,5}[uU] ?|--(?:proxy-)?user[ =])${LOGIN}|-b [\\"']{0,2}${COOKIES})`,
      "dy",
    ),
  },
  {
    cues: ["mysql", "mariadb"],
    pattern: new RegExp(raw`(?:mysql|mariadb)[a-z-]{0,6}(?= )${SAME_COMMAND}-p(?!\d+:\d|rint)${ARGUMENT}`, "dy"),
  },
  {
    cues: ["docker login", "podman login", "az login", "mongosh", "mongodump", "mongorestore"],
    pattern: new RegExp(`(?:docker|podman|az|mongo[a-z]{2,7})(?= )${SAME_COMMAND}-p ${ARGUMENT}`, "dy"),
  },
  { cues: ["sshpass"], pattern: new RegExp(`sshpass -p ?${ARGUMENT}`, "dy") },
  { cues: ["redis-cli"], pattern: new RegExp(`redis-cli${SAME_COMMAND}-a ${ARGUMENT}`, "dy") },
  // SQL
  {
    cues: ["identified ", "password '"],
    pattern: /(?:identified (?:with \w{1,32} )?by|(?<=(?:with|login|encrypted) )password) '([^'\n]{1,200})'/diy,
  },
];

export function readPlace(text: string, match: RegExpExecArray): Span | undefined {
  const span = readMatch(text, match);
  const value = text.slice(...span).slice(0, JUDGED_LENGTH);
  return STAND_IN.test(value) ? undefined : span;
}
