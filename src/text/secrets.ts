// What secrets look like. Repeats are bounded: one that can fail late would take quadratic time on hostile text,
// and an open `{n,}` overflows the stack of V8's regex engine on a run of several megabytes.

const { raw } = String;

function anyOf(patterns: readonly RegExp[]): string {
  return `(?:${patterns.map((pattern: RegExp): string => pattern.source).join("|")})`;
}

export interface Rule {
  /** The pattern is tried only where the text has one of these, in either case. Two characters or more each. */
  readonly cues: readonly string[];
  /** Sticky. The secret is the first group that took part (which needs the flag `d`), or else the whole match. */
  readonly pattern: RegExp;
}

/** Prefixes that issuers put on tokens, and what follows. Lengths are loose: issuers change them and output gets cut. */
const TOKENS: readonly (readonly [prefixes: string, rest: RegExp])[] = [
  // Anthropic, OpenAI, OpenRouter
  ["sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-v1-", /[\w-]{12,8192}/],
  // Older OpenAI keys and their many imitators. A name in kebab or snake case has no such long run.
  ["sk- sk_", /(?=[\w-]{0,12}[A-Za-z\d]{16})(?=[a-z_-]{0,40}[A-Z\d])[\w-]{20,8192}/],
  // GitHub, Groq, Hugging Face, npm, Replicate, Linear, Notion, Supabase
  ["ghp_ gho_ ghu_ ghs_ ghr_ gsk_ hf_ npm_ r8_ lin_api_ ntn_ sbp_", /[A-Za-z\d]{20,8192}/],
  // Vercel, Shopify, DigitalOcean, xAI, Perplexity, Tavily
  ["vcp_ vck_ shpat_ shpca_ shppa_ shpss_ dop_v1_ doo_v1_ xai- pplx- tvly- tvly-dev-", /[A-Za-z\d]{30,8192}/],
  // GitHub, Docker, Figma, Grafana, LangSmith, Supabase, PyPI, Postman, NVIDIA, Tailscale, age
  ["github_pat_ dckr_pat_ figd_ glsa_ lsv2_ sb_secret_ pypi-Ag PMAK- nvapi- tskey- AGE-SECRET-KEY-", /[\w-]{20,8192}/],
  // Google API keys, client secrets and refresh tokens, Atlassian
  ["AIza GOCSPX- 1//0 ATATT3", /[\w=-]{24,8192}/],
  // Google access tokens, Vault
  ["ya29. ya29.c. hvs. hvb. hvr.", /[\w-]{24}(?:[\w.-]*[\w-])?/],
  // Grafana Cloud, 1Password, Sentry
  ["glc_eyJ ops_eyJ sntrys_eyJ", /[\w+/=-]{20,8192}/],
  // GitLab
  ["glpat- gldt- glrt- glptt- glcbt- gloas- glagent-", /[\w-]{20,8192}(?:\.\w\w\.\w+)?/],
  // Slack
  ["xoxb- xoxp- xoxa- xoxc- xoxe- xoxr- xoxs- xapp-", /\d[\w-]{10,8192}/],
  // Stripe
  ["sk_live_ sk_test_ rk_live_ rk_test_ whsec_", /[A-Za-z\d]{10,8192}/],
  // AWS key ids
  ["AKIA ASIA", /[A-Z\d]{16}(?![A-Za-z\d])/],
  // SendGrid
  ["SG.", /[\w-]{16,32}\.[\w-]{16,8192}/],
  // Databricks
  ["dapi", /[a-f\d]{32,8192}/],
  // JWTs, with or without their signature
  ["eyJ", /(?:(?![_-]eyJ)[\w-]){8,4096}\.[\w-]{2,}(?:\.[\w-]+){0,3}/],
];

/** Not `\b`: a token may follow `_`, or an escape that ends in a letter (`\n`, `%20`, a terminal colour). */
const TOKEN_START = raw`(?<=^|[^A-Za-z\d]|\\[nrt]|\\u[\da-f]{4}|%[\dA-F]{2}|\[[\d;]{1,12}m)`;

const PEM_LABEL = "[A-Z\\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----";
const PEM_INSIDE = "(?:(?!-----)[^])";
const PEM_HEADERS = raw`(?:(?:\s|\\{1,4}[nr]){1,24}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,80}){0,3}`;
/** Between two lines of a key: a line break, maybe escaped, with quotes, indentation, line numbers or diff marks. */
const PEM_GAP = raw`(?:\\[nr]|[^A-Za-z]){0,32}?`;
const BASE64 = raw`[A-Za-z\d+/=]`;
const PEM_BREAK = raw`(?:\r?\n|(?:\\{1,4}[nr]){1,2})`;
/** Read backwards. The lookarounds take a run whole, or the search would try every way of splitting it. */
const PEM_LINE = raw`(?<=^|[^A-Za-z\d+/=\\]|\\[nr])${BASE64}{40,8192}(?!${BASE64})${PEM_GAP}`;
const PEM_LAST_LINES = `(?:${PEM_LINE}(?:${BASE64}{1,39}(?!${BASE64})${PEM_GAP})?|${BASE64}{16,39}${PEM_GAP})`;
const PEM_CUT_START = raw`(?:(?<![^\n"'.…])${BASE64}{1,39}${PEM_BREAK})?`;
const PEM_CUT_END = raw`(?:${PEM_BREAK}${BASE64}+(?![^\r\n"'\\.…]))?`;

const ARGUMENT = raw`(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'\x60\\;|&)-][^\s"'\x60\\]{0,200}))`;
const LOGIN = raw`(?:"[^\s:"]{0,128}:([^"\n]{1,200})"|'[^\s:']{0,128}:([^'\n]{1,200})'|(?:\\")?[^\s:"']{0,128}:${ARGUMENT})`;
const COOKIES = raw`([\w.-]{1,64}=(?:[^\s"'\x60\\;]|; ?(?=[\w.-]{1,64}=)){4,8192})`;
const SAME_COMMAND = raw`(?:[^\n|;]|\\\n){0,240}?\s`;

/** Secrets that are known by their own form. */
export const FORMS: readonly Rule[] = [
  ...TOKENS.map(([prefixes, rest]: (typeof TOKENS)[number]): Rule => {
    const prefix = prefixes.replaceAll(".", "\\.").replaceAll(" ", "|");
    return { cues: prefixes.split(" "), pattern: new RegExp(`${TOKEN_START}(?:${prefix})${rest.source}`, "y") };
  }),
  // A whole key. Code that only mentions both markers has no run of base64 between them.
  {
    cues: ["-----BEGIN"],
    pattern: new RegExp(
      `-----BEGIN${PEM_LABEL}(?=${PEM_INSIDE}{0,200}?${BASE64}{20})${PEM_INSIDE}{0,16000}-{5,6}END${PEM_LABEL}`,
      "y",
    ),
  },
  // A key that lost its end: full lines, then perhaps a cut one.
  {
    cues: ["-----BEGIN"],
    pattern: new RegExp(
      `-----BEGIN${PEM_LABEL}${PEM_HEADERS}${PEM_GAP}${BASE64}{16,8192}(?:${PEM_GAP}${BASE64}{40,8192}){0,256}${PEM_CUT_END}`,
      "y",
    ),
  },
  // A key that lost its start, read backwards from the marker.
  {
    cues: ["-----END"],
    pattern: new RegExp(
      `-----END${PEM_LABEL}(?<=(${PEM_CUT_START}(?:${PEM_LINE}){0,256}${PEM_LAST_LINES}-----END${PEM_LABEL}))`,
      "dy",
    ),
  },
  // Whoever knows the address of a webhook or a bot can post to it.
  {
    cues: ["hooks.slack", "discord", "telegram.org"],
    pattern:
      /(?:hooks\.slack\.com\/[a-z]+\/|discord(?:app)?\.com\/api\/webhooks\/|telegram\.org\/bot)([\w/:-]{20,8192})/dy,
  },
];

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

/** The words that announce a secret, in names and in prose. A longer word comes before its own start. */
const KEYWORDS: readonly string[] = [
  "password passwort passwd passphrase passcode passe pass pwd secret token key credentials credential",
  "authorization auth contraseña senha пароль токен パスワード トークン シークレット APIキー 密码 密碼 密钥 令牌 비밀번호 토큰",
]
  .join(" ")
  .split(" ");

/** What can come between such a word and its value; a group names each kind of link but the plain space. */
const LINKS: readonly RegExp[] = [
  /(?<field>(?:\\{0,7}["'])?,?\s{1,40}(?:\\{0,7}["'])?value(?:\\{0,7}["'])?[:=] ?|>(?=[^<\n]{1,200}<\/)|: [|>]-?\r?\n {1,24})/, // Kubernetes, XML, YAML blocks
  /(?<sign>(?:\\{0,7}["'`]\]?|\*\*)?[ \t]{0,24}(?:: ?(?:str|string|String|&str) ?=|:=|=>|=(?![=~])|:(?![:?+])-?|[：＝])(?:\*\* )?[ \t]{0,24})/,
  /(?<prose>(?: (?:for|of|to|on)(?: [\w@.-]{1,40}){1,3}?)? (?:is(?: now)?|was|to|ist|est|es|é|—):? | ?(?:[はがを是为為는은]:?) ?[「“]?|["'], ?(?=["']))/,
  /[ \t]{1,4}/, // flags, .netrc, Dockerfiles
];

/** A keyword, the rest of its name (`_PROD`, `2`), and the link. The value starts where the match ends. */
export const ANNOUNCEMENT: Rule = {
  cues: KEYWORDS,
  pattern: new RegExp(raw`(?<word>(?:${KEYWORDS.join("|")})(?:\d{1,2}|(?:_[a-z\d]{1,12}){1,2})?)${anyOf(LINKS)}`, "iy"),
};

/**
 * How much a name says about its value:
 * - `certain`: any literal is a secret, even a plain word;
 * - `likely`: the name has innocent uses too, so the value must look like a credential;
 * - `possible`: the name is usually innocent, so the value must be long and random.
 */
export type Certainty = "certain" | "likely" | "possible";

/** Names in snake case; the first match decides, and no match means an innocent name. */
export const NAMES: readonly (readonly [RegExp, Certainty | undefined])[] = [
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
export const LOCATION: RegExp =
  /^(?!(?=.*[A-Z])[A-Za-z\d+/]{40}$)(?:(?:~|\.{1,2}|\$\w+)?\/[\w./@ -]*$|[A-Z]:[\\/]|[a-z]{2,8}:\/\/|[\w./-]+\.(?:pem|key|json|txt|ya?ml|[jt]sx?|py|rs|go|md)(?::\d+)*$)/;

/** Types, settings and function words: what follows `password:` or `--token` in code, help texts and prose. */
export const ORDINARY: RegExp = new RegExp(
  `^${anyOf([
    /true|false|null|nil|none|undefined|yes|no|on|off|[01]|required|optional|default|inherit|empty|unset|hidden|redacted/,
    /str|string|text|bytes|number|int|bool|boolean|any|unknown|object|void|never|varchar|value|input|data|self|this|await|new/,
    /an?|the|to|is|it|in|of|or|and|for|if|as|not|with|when|via|flags?|options?|arguments?|here|read|write/,
    /(?:sha|base|utf|aes|rsa|[hre]s|ed|u?int|float|md|oauth|argon|pbkdf|rfc|token|key|x|v)-?\d{1,5}(?:id)?|#[\da-f]{6}/,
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
