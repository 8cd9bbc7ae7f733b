import type { Rule } from "./rule.ts";

const { raw } = String;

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
  // A line of `.pgpass`: host, port, database, user and password.
  {
    cues: [":543", ":6432:", ":*:"],
    pattern:
      /(?<=(?:^|[\s"'])[\w.*-]{1,253}):(?:543\d|6432|\*):[A-Za-z_*][\w-]{0,62}:[\w.@*-]{1,63}:([^\s"'$<]{4,200})/dy,
  },
  // A Telegram bot's number, then its key.
  { cues: [":AA"], pattern: /(?<=\d{8}):(AA[\w-]{30,64})/dy },
  // Whoever knows the address of a webhook or a bot can post to it.
  {
    cues: ["hooks.slack", "discord", "telegram.org"],
    pattern:
      /(?:hooks\.slack\.com\/[a-z]+\/|discord(?:app)?\.com\/api\/webhooks\/|telegram\.org\/bot)([\w/:-]{20,8192})/dy,
  },
];
