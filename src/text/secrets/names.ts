const listOf = (words: string): string[] => words.trim().split(/\s+/);

const ENGLISH = listOf(`password passwd passphrase passcode pass pwd pw psk secret token key credentials credential
  authorization auth`);
const TRANSLATED =
  listOf(`passwort kennwort passe wachtwoord hasło lösenord şifre contraseña senha пароль токен パスワード
  トークン シークレット APIキー 密码 密碼 口令 密钥 秘钥 令牌 비밀번호 암호 토큰`);

/** The words that announce a secret, in names and in prose. */
export const KEYWORDS: readonly string[] = [...ENGLISH, ...TRANSLATED];

/** Words that mostly mean something else, as "key" does in any language. They only make an opaque value suspect. */
export const HINTS: readonly string[] =
  listOf(`login _pat appid mnemonic schlüssel clave clé chave chiave sleutel klucz ключ キー パス 鍵は
  鍵: 키: 키는`);

/**
 * How much a name says about its value:
 * - `certain`: any literal is a secret, even a plain word;
 * - `likely`: the name has innocent uses too, so the value must look like a credential;
 * - `possible`: the name is usually innocent, so the value must be long and random.
 */
export type Certainty = "certain" | "likely" | "possible";

/** Names that describe a secret without being one, and keys that open nothing. */
const INNOCENT: readonly RegExp[] = [
  /_(?:id|ids|name|file|path|dir|ur[il]|endpoint|type|hash|sha\d*|env|var|field|header|prefix|count|limit|len|length)$/,
  /(?:^|_)(?:public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|object|s3|host|gpg|page|next)_?(?:key|token)$/,
];

/** Names in snake case; the first match decides. */
const NAMES: readonly (readonly [RegExp, Certainty])[] = [
  [/(?:^|_)(?:is|has|use|show|hide|allow|require|no|ask|max|min|num)_/, "possible"],
  [
    /(?:pass(?:word|wort|wd|phrase|code)|kennwort|(?:db|mysql|admin|user|root|smtp|mail|redis|ssh|ftp|auth|store|key|require)_?(?:pass|pwd?))_?\d*$/,
    "certain",
  ],
  [/(?:password|secret|api_key)_(?:prod|production|dev|staging|test|live|old|new)$/, "certain"],
  [
    /(?:secret|(?:api|access|secret|private|signing|encryption|master|license)_?key|(?:api|access|auth|refresh|bot|bearer|private)_?token)$/,
    "certain",
  ],
  [/(?:(?<!tik)token|(?:^|_)(?:pass|pwd?|psk|auth|masterauth)|authorization|credentials?)_?\d*$/, "likely"],
  [new RegExp(`(?:${TRANSLATED.join("|")})$`, "i"), "likely"],
  [/(?:password|secret|token|api_?key)_|(?:_|account|subscription)key(?:_data)?$/, "possible"],
];

function snakeCase(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[- ]/g, "_")
    .toLowerCase();
}

export function isInnocent(name: string): boolean {
  const snake = snakeCase(name);
  return INNOCENT.some((pattern: RegExp): boolean => pattern.test(snake));
}

export function rateName(name: string, before: string): Certainty | undefined {
  // `/etc/passwd: ...` is a file, and `--- PASS: ...` is a test result.
  if (/\w\/$|--- $/.test(before)) return undefined;
  const snake = snakeCase(name);
  if (snake === "key" && /(?:[?&]|api )$/i.test(before)) return "likely";
  const certainty = NAMES.find(([pattern]: (typeof NAMES)[number]): boolean => pattern.test(snake))?.[1];
  return certainty && !isInnocent(name) ? certainty : undefined;
}

export function isVariable(name: string): boolean {
  return /^[A-Z][A-Z\d_]*$/.test(name);
}
