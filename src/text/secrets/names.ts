/** The words that announce a secret, in names and in prose. A longer word comes before its own start. */
export const KEYWORDS: readonly string[] = [
  "password passwort passwd passphrase passcode passe pass pwd secret token key credentials credential",
  "authorization auth contraseña senha пароль токен パスワード トークン シークレット APIキー 密码 密碼 密钥 令牌 비밀번호 토큰",
]
  .join(" ")
  .split(" ");

/**
 * How much a name says about its value:
 * - `certain`: any literal is a secret, even a plain word;
 * - `likely`: the name has innocent uses too, so the value must look like a credential;
 * - `possible`: the name is usually innocent, so the value must be long and random.
 */
export type Certainty = "certain" | "likely" | "possible";

/** Names in snake case; the first match decides, and no match means an innocent name. */
const NAMES: readonly (readonly [RegExp, Certainty | undefined])[] = [
  // These describe a secret without being one.
  [
    /_(?:id|ids|name|file|path|dir|ur[il]|endpoint|type|hash|sha\d*|env|var|field|header|prefix|count|limit|len|length)$/,
    undefined,
  ],
  [
    /(?:^|_)(?:public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|object|s3|host|gpg|page|next)_(?:key|token)$/,
    undefined,
  ],
  [/(?:^|_)(?:is|has|use|show|hide|allow|require|no|ask|max|min|num)_/, "possible"],
  [
    /(?:pass(?:word|wort|wd|phrase|code)|(?:db|mysql|admin|user|root|smtp|mail|redis|ssh|ftp|auth)_?(?:pass|pwd))_?\d*$/,
    "certain",
  ],
  [/(?:password|secret|api_key)_(?:prod|production|dev|staging|test|live|old|new)$/, "certain"],
  [
    /(?:secret|(?:api|access|secret|private|signing|encryption|master|license)_?key|(?:api|access|auth|refresh|bot|bearer|private)_?token)$/,
    "certain",
  ],
  [
    /(?:(?<!tik)token|(?:^|_)(?:pass|passe|pwd|auth)|authorization|credentials?|contraseña|senha|[^ -~])_?\d*$/,
    "likely",
  ],
  [/(?:password|secret|token|api_?key)_|(?:_|account|subscription)key(?:_data)?$/, "possible"],
];

export function rateName(name: string, before: string): Certainty | undefined {
  // `/etc/passwd: ...` is a file, and `--- PASS: ...` is a test result.
  if (/\w\/$|--- $/.test(before)) return undefined;
  const snake = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replaceAll("-", "_")
    .toLowerCase();
  if (snake === "key" && /(?:[?&]|api )$/i.test(before)) return "likely";
  return NAMES.find(([pattern]: (typeof NAMES)[number]): boolean => pattern.test(snake))?.[1];
}

export function isVariable(name: string): boolean {
  return /^[A-Z][A-Z\d_]*$/.test(name);
}
