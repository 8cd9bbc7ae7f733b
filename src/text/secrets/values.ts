import { anyOf } from "./rule.ts";

/** Several plain words up to the end of the line, as YAML allows without quotes. */
export const PHRASE: RegExp = /^[a-z]{2,16}(?: [a-z\d]{2,16}){2,7}(?=$|[\r\n]|\\[rn])/;

/** Values that stand in for a secret. */
export const STAND_IN: RegExp = new RegExp(
  `^${anyOf([
    /\$(?:[{(]|[A-Z_][A-Z\d_]*$|[a-z_]+$|[a-z]+(?:[A-Z][a-z]+)+$|env:|\d$)|%(?:\w+%|s\b|\()|#?\{[{\w.[\]'"]*\}|\{\{|<[\w -]+>?$/, // variables, templates
    /\[redacted\]$|[*xX.…•_-]+$|(?:your|YOUR)[_ -][A-Za-z_ -]+$|[\w-]{0,14}(?:\.\.\.|…|[_-]x{3,8192})$/, // masks
  ])}`,
);

/** Values that say where a secret is. AWS secret keys can start with a slash too, and are 40 characters of base64. */
const LOCATION: RegExp =
  /^(?!(?=.*[A-Z])[A-Za-z\d+/]{40}$)(?:(?:~|\.{1,2}|\$\w+)?\/[\w./@ -]*$|[A-Z]:[\\/]|[a-z]{2,8}:\/\/|[\w./-]+\.(?:pem|key|json|txt|ya?ml|[jt]sx?|py|rs|go|md)(?::\d+)*$)/;

/** Types, settings and function words: what follows `password:` or `--token` in code, help texts and prose. */
export const ORDINARY: RegExp = new RegExp(
  `^${anyOf([
    /true|false|null|nil|none|undefined|yes|no|on|off|[01]|required|optional|default|inherit|empty|unset|hidden|redacted/,
    /str|string|text|bytes|number|int|bool|boolean|any|unknown|object|void|never|varchar|value|input|data|self|this|await|new/,
    /an?|the|to|is|it|in|of|or|and|for|if|as|not|with|when|via|must|should|be|flags?|options?|arguments?|here|read|write/,
    /(?:sha|base|utf|aes|rsa|[hre]s|ed|u?int|float|md|oauth|argon|pbkdf|rfc|token|key|x|v)-?\d{1,5}(?:id|-encoded)?|#[\da-f]{6}/,
  ])}$`,
  "i",
);

/** Unquoted values that are expressions: calls, members, generics, subscripts, groups and YAML tags. */
export const EXPRESSION: RegExp = new RegExp(
  `^${anyOf([
    /[&*!@]{0,2}[A-Za-z_$][\w$.]*[(<[]/,
    /[&*!@]{0,2}[A-Za-z_$][\w$]*(?:[?!]?\.|::|->)[A-Za-z_#$]{1,40}(?:\d{0,5}[(.[A-Z_]|\W*$)/,
    /[([{<|>]|[&*!@]{1,2}[A-Za-z_']+$/,
  ])}`,
);

/** Words joined into a name, with at most a small number at the end of each: `user_token2`, `apiKeyV2`, `API_KEY`. */
export const IDENTIFIER: RegExp =
  /^(?:_*[a-z]+(?:[A-Z][a-z]{2,})+(?:V?\d{1,2})?|_*[A-Za-z]+\d{0,2}(?:_[A-Za-z]+\d{0,2})+)$/;

/** A value that repeats the keyword is a label or a variable: `"Enter your password"`, `password=db_password`. */
export const ECHO: RegExp = /^(?=\D*$).*(?:pass|pw|secret|token|key|cred|auth)/i;

/** One word that mixes letters with digits or inner symbols, as words, numbers and names do not. */
export function looksLikeCredential(value: string): boolean {
  const mixed = /\d|\w[!@#$%^&*+]+\w/.test(value) && /[A-Za-z]/.test(value) && !/^\d[\d.,-]*-?[a-z]+$/.test(value);
  return (mixed && /^[!-~]{6,}$/.test(value)) || looksRandom(value);
}

/** Random text keeps changing between digits and letters, or between cases with no word in between. */
export function looksRandom(value: string): boolean {
  return /^[\w+/=.~-]{16,}$/.test(value) && (value.match(/\d[A-Za-z]|[a-z][A-Z](?![a-z]{2})/g)?.length ?? 0) >= 3;
}

/** Whether a value is plainly something else than a secret, whatever announces it. */
export function isHarmless(value: string): boolean {
  return STAND_IN.test(value) || LOCATION.test(value) || ORDINARY.test(value);
}

/** Random too, but made to be shown. */
const PUBLIC_ID: RegExp = new RegExp(
  anyOf([
    /^(?:[a-f\d]{7,12}|[a-f\d]{40})$/, // commits
    /[a-fA-F\d]{8}(?:-[a-fA-F\d]{4}){3}-[a-fA-F\d]{12}/, // UUIDs
    /^[0-7][\dA-HJKMNP-TV-Z]{25}$/, // ULIDs
    /^(?:[a-z]{2,10}_|sha\d{1,3}-|AAAA)/, // ids that say their type, checksums, SSH public keys
  ]),
);

export function isPublicId(value: string): boolean {
  return PUBLIC_ID.test(value);
}

/** Random from end to end. A name or a path with a random part has whole words between its separators. */
export function isOpaque(value: string): boolean {
  const hasWords = /(?:^|[/_.-])[a-z]{4,}[/_.-]|[/_.-][a-z]{4,}$|^(?:[A-Z]?[a-z]{3,}(?![a-z])){2}[A-Z\d][a-z]/.test(
    value,
  );
  return looksRandom(value) && !hasWords && !isPublicId(value) && !isHarmless(value);
}
