import { JUDGED_LENGTH, type Rule, readMatch, type Span } from "./rule.ts";
import { isHarmless, looksLikeCredential, STAND_IN } from "./values.ts";

const { raw } = String;

const ARGUMENT = raw`(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'\x60\\;|&)-][^\s"'\x60\\]{0,200}))`;
const LOGIN = raw`(?:"[^\s:"]{0,128}:([^"\n]{1,200})"|'[^\s:']{0,128}:([^'\n]{1,200})'|(?:\\")?[^\s:"']{0,128}:${ARGUMENT})`;
const COOKIES = raw`([\w.-]{1,64}=(?:[^\s"'\x60\\;]|; ?(?=[\w.-]{1,64}=)){4,8192})`;
const SAME_COMMAND = raw`(?:[^\n|;]|\\\n){0,240}?\s`;

const READS_SECRET = raw`(?:--password-stdin|--with-(?:token|api-key)|sudo -k?S|chpasswd|passwd --stdin|secret (?:set|put|create))\b`;

/** The argument of a flag of these programs, which are set apart by commas. */
function afterFlag(programs: string, flag: string): Rule {
  const cues = programs.split(",");
  return { cues, pattern: new RegExp(`(?:${cues.join("|")})(?= )${SAME_COMMAND}${flag}${ARGUMENT}`, "dy") };
}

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
  afterFlag("docker login,podman login,az login,registry login,oc login,cf login,twine upload", "-p "),
  afterFlag("mongosh,mongodump,mongorestore", "-p "),
  afterFlag("sqlcmd,ipmitool", "-P ?"),
  afterFlag("redis-cli", "-a "),
  afterFlag("ldapsearch,ldapadd,ldapmodify", "-w "),
  afterFlag("openssl enc", "-k "),
  afterFlag("keytool,jarsigner", "-[a-z]{0,4}storepass "),
  afterFlag("keytool,jarsigner", "-[a-z]{0,4}keypass "),
  afterFlag("smbclient", raw`-U ?[^\s%]{1,64}%`),
  afterFlag("secret set", "(?:--body|-b|--value)[ =]"),
  { cues: ["sshpass"], pattern: new RegExp(`sshpass -p ?${ARGUMENT}`, "dy") },
  // What is piped to a command that reads a secret.
  {
    cues: ["echo ", "printf "],
    pattern: new RegExp(
      raw`(?:echo(?: -n)?|printf(?: ["']?%s(?:\\n)?["']?)?) ${ARGUMENT} ?\| ?[^\n|;&]{0,160}?${READS_SECRET}`,
      "dy",
    ),
  },
  // Addresses with no scheme: Go's MySQL driver, and Oracle's clients.
  { cues: ["@tcp(", "@unix("], pattern: /@(?<=\w:([^\s:"'`]{1,200})@)(?:tcp|unix)\(/dy },
  { cues: ["sqlplus"], pattern: /sqlplus (?:-\w{1,8} ){0,3}\w{1,64}\/([^\s@]{1,200})/dy },
  // SQL
  {
    cues: ["identified ", "password '"],
    pattern: /(?:identified (?:with \w{1,32} )?by|(?<=(?:with|login|encrypted) )password) '([^'\n]{1,200})'/diy,
  },
];

const LITERAL = raw`\\?["']([^\s"'\\]{1,200})\\?["']`;

/** Places where a name or a word of prose may stand as well, so that the value must look like a credential. */
export const LIKELY_PLACES: readonly Rule[] = [
  { cues: ["password("], pattern: new RegExp(raw`(?<=set_?|with_?|\.)password\(${LITERAL}\)`, "diy") },
  // A user name, then a password.
  {
    cues: ["auth(", "auth=(", "auth = (", "login(", "credential(", "credentials("],
    pattern: new RegExp(raw`(?:auth(?: ?= ?)?|login|credentials?)\([^\s,()]{1,80}, ?${LITERAL}\)`, "diy"),
  },
  {
    cues: ["vault login", "cargo login", "requirepass"],
    pattern: new RegExp(`(?:(?:vault|cargo) login|requirepass) ${ARGUMENT}`, "dy"),
  },
  { cues: ["htpasswd"], pattern: new RegExp(raw`htpasswd -\w{0,4}b\w{0,4} \S{1,200} \S{1,64} ${ARGUMENT}`, "dy") },
  { cues: ["SecureString"], pattern: new RegExp(`SecureString (?:-String )?${ARGUMENT}`, "dy") },
];

export function readLikelyPlace(text: string, match: RegExpExecArray): Span | undefined {
  const span = readMatch(text, match);
  const value = text.slice(...span);
  return looksLikeCredential(value) && !isHarmless(value) ? span : undefined;
}

export function readPlace(text: string, match: RegExpExecArray): Span | undefined {
  const span = readMatch(text, match);
  const value = text.slice(...span).slice(0, JUDGED_LENGTH);
  return STAND_IN.test(value) ? undefined : span;
}
