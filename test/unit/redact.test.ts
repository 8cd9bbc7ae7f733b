import { createHash, generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { redact } from "../../src/text/redact.ts";

const MARK = "[redacted]";

/** Secrets are built here, so that no scanner finds one in the repository. */
function noise(length: number, seed: string = "a"): string {
  const bytes = createHash("shake256", { outputLength: length * 2 }).update(seed);
  return bytes.digest("base64").replace(/[+/=]/g, "").slice(0, length);
}

function base64url(value: object): string {
  return Buffer.from(JSON.stringify(value)).toString("base64url");
}

const WORD = ["hunter", "2!x"].join("");
const PLAIN = ["sword", "fish"].join("");
const RANDOM = noise(32);
const HASH = createHash("sha1").update("commit").digest("hex");
const UUID = "3f2b8c1e-9d4a-4e7b-a1c5-0f6d2e8b7a94";

const PREFIXES = `sk-ant-api03- sk-ant-oat01- sk-ant-ort01- sk-ant-admin01- sk-proj- sk-svcacct- sk- sk-or-v1- ghp_ gho_
  ghs_ github_pat_ glpat- xoxb-12- xapp-1- AIza GOCSPX- ya29. sk_live_ rk_test_ whsec_ npm_ pypi-AgE hf_ gsk_ xai-
  dckr_pat_ hvs. shpat_ lin_api_ ATATT3`.split(/\s+/);
const TOKENS = [
  ...PREFIXES.map((prefix: string): string => prefix + noise(40)),
  ...["AKIA", "ASIA"].map((prefix: string): string => prefix + noise(16).toUpperCase()),
  ["SG", noise(22), noise(43)].join("."),
  [base64url({ alg: "HS256" }), base64url({ sub: "me" }), noise(43)].join("."),
];

/** `§` marks the place of the secret. */
const SETTINGS = [
  "PASSWORD=§",
  "export DB_PASSWORD=§ && npm start",
  "PGPASSWORD=§ psql",
  "DB_PASS='§'",
  "SMTP_PASSWORD_PROD=§\nPORT=25",
  "GITHUB_TOKEN=§",
  'password = "§"',
  "[db]\npassword = §\nhost = local",
  "db:\n  password: § # shared\n  port: 5432",
  "password: |\n  §\nport: 1",
  'the password is "§"',
  "spring.datasource.password=§",
  '{"user":"me","password":"§","port":1}',
  "{'client_secret': '§'}",
  "'password' => '§',",
  'const apiKey: string = "§";',
  'os.environ["API_KEY"] = "§"',
  "- name: DB_PASSWORD\n  value: §",
  "<password>§</password>",
  "Server=db;Password=§;Pooling=true",
  "login --password § --verbose",
  "login --token=§",
  "login --api-key '§'",
  "postgres://me:§@host/db",
  "redis://:§@host:6379",
  "https://host/cb?access_token=§&state=1",
  "curl -s -u me:§ https://host",
  "curl --user 'me:§' https://host",
  "mysql -u root -p§ shop",
  "sshpass -p § ssh host",
  "docker login -u me -p § host",
  "redis-cli -h host -a §",
  "DB_PW=§",
  "echo § | docker login -u me --password-stdin",
  'echo "§" | sudo -S ls',
  "printf '%s' § | gh auth login --with-token",
  "gh secret set DEPLOY --body §",
  "sqlcmd -S db -U sa -P §",
  "keytool -list -storepass § -keypass §",
  "twine upload -u me -p § dist/*",
  "helm registry login host -u me -p §",
  "smbclient -U me%§ //host/share",
  "sqlplus scott/§@orcl",
  "root:§@tcp(db:3306)/app",
  "CREATE USER me IDENTIFIED BY '§';",
  "ALTER ROLE me WITH PASSWORD '§';",
];
const PROSE = [
  "the password is §",
  "The password for the admin is §. Use it once.",
  "my API key is `§`, thanks",
  "**Password:** §",
  "machine host login me password §",
  "define('DB_PASSWORD', '§');",
  "パスワードは§です",
  "パスワード：§。",
  "数据库密码是§，谢谢",
  "비밀번호는 §입니다",
  "Пароль: §",
  "Kennwort: §",
  "hasło: §",
  "pw: §",
  'psk="§"',
  "password:\n§",
  "Here is my token\n\n§\nthanks",
  "my API key:\n```\n§\n```",
  "| password | § |",
  "requirepass §",
  "vault login §",
  "htpasswd -b users admin §",
  'conn.setPassword("§")',
  'get(url, auth=("admin", "§"))',
];
const RANDOM_PLACES = [
  "Authorization: Bearer §",
  'curl -H "authorization: Basic §" host',
  '{"Authorization": "token §"}',
  "Authorization: §",
  "send Bearer § with it",
  "x-api-key: §",
  "token: §",
  "STRIPE_KEY=§",
  "SECRET_KEY_BASE=§",
  "aws configure set aws_secret_access_key §",
  "//registry.npmjs.org/:_authToken=§",
  "https://§@github.com/me/repo",
  "https://host/maps?key=§&z=1",
  "https://host/blob?sv=1&sig=§",
  "https://hooks.slack.com/services/§",
  "AccountName=me;AccountKey=§;Suffix=net",
];
/** These words are mostly innocent, and so are hashes and UUIDs beside them. */
const OPAQUE_PLACES = [
  "here's the key: §",
  "the key is §, keep it safe",
  "the key for the staging cluster:\n§",
  "KEY=§",
  "GH_PAT=§",
  "client-key-data: §",
  "login with admin / §",
  "some-tool secret add deploy §",
  "キーは§です",
  "la clé API est §",
  "Schlüssel: §",
  "ключ: §",
  "API 키: §",
];
const INTACT = [
  "password:\n  type: string",
  "auth:\n  oauth2: true",
  "| password | string |",
  "| token | sha256 |",
  "echo done | tee log",
  "echo $TOKEN | docker login --password-stdin",
  "vault login -method=oidc",
  'getPassword("database1")',
  "password: must be 12 chars",
  "the secret is base64-encoded",
  `the public key is ${RANDOM}`,
  `"token_id": "${RANDOM}"`,
  `the key is in /tmp/${RANDOM}/out`,
  `fixed the login in ${HASH}, the key is ${HASH}, KEY=${UUID}`,
  `the auth call toolu_${RANDOM} failed`,
  `host key fingerprint is SHA256:${RANDOM}`,
  "the token test TestRefresh2xWhenV2IsStale failed",
  "password: string",
  "login(user: string, password: string): void",
  "password: Option<String>,",
  "token = getToken()",
  "const token = await sign(user);",
  "apiKey: process.env.KEY",
  "apiKey: config.s3Key,",
  'password = os.environ["PASSWORD"]',
  "self.password = password",
  "auth = base64.b64encode(pair)",
  "a read-only pass \\u2014 no changes",
  "connect(user=name, password=pw)",
  "{ password: hashed, token: token2 }",
  'if (password === "") return;',
  '"password=" + encode(value) + "&a"',
  'label = { password: "Enter your password" }',
  'fetch(url, { credentials: "include" })',
  '{ token: "identifier", key: "Enter" }',
  "Token::Ident2(name)",
  "PASSWORD=$VAR",
  'PASSWORD="$(cat file)"',
  `token: $${"{{ secrets.TOKEN }}"}`,
  "API_KEY=<your key>",
  "API_KEY=your-api-key-here",
  "PASSWORD=\nUSER=me",
  "PASSWORD= make test",
  "postgres://me:$PASSWORD@host",
  "http://localhost:3000/users/@me",
  "ssh://git@host:22/repo",
  "max_tokens=4096",
  "MAX_OUTPUT_TOKENS=4096",
  "TOKEN_URL=https://host/oauth2/token",
  "PASSWORD_FILE=/run/secrets/db1",
  "private_key: ~/.ssh/id_ed25519",
  "PWD=/home/me/app2",
  "/etc/passwd: unreadable",
  "--- PASS: TestAmend_Keeps2Trailers (0.01s)",
  "the token: it expires",
  "the password is incorrect",
  "the token is base64",
  "パスワードは必須です",
  "use --password to set it, or --token TOKEN",
  "Bearer token",
  "Bearer authentication",
  "Authorization: Bearer $TOKEN",
  `task-${noise(30)} risk-${noise(30)}`,
  "sk-learn-is-not-a-secret-at-all",
  "npm_config_registry_timeout_value",
  "docker run -u 1000:1000 -p 80:80 mysql",
  "mysql -u root -p shop",
  `commit ${HASH}, session ${UUID}`,
  `CACHE_KEY=${HASH} {"key": "${UUID}", "token_id": "${UUID}"}`,
  'pem.replace("-----BEGIN PRIVATE KEY-----", "").replace("-----END PRIVATE KEY-----", "")',
];

function expectRedacted(template: string, secret: string): void {
  const text = template.split("§").join(secret);
  const expected = template.replaceAll("§", MARK);
  expect(redact(text)).toBe(expected);
  expect(redact(expected)).toBe(expected);
}

describe("tokens", (): void => {
  test.each(TOKENS)("token %# goes wherever it stands", (token: string): void => {
    for (const place of ["§", "use §.", '"a\\n§\\n"', "キーは§です", "a%20§", "\u001b[1m§", "§ and §"]) {
      expectRedacted(place, token);
    }
  });
});

describe("named values", (): void => {
  test.each(SETTINGS)("even a plain word goes from %j", (template: string): void => {
    for (const secret of [PLAIN, WORD, RANDOM]) expectRedacted(template, secret);
  });

  test.each(PROSE)("a credential goes from %j", (template: string): void => {
    for (const secret of [WORD, RANDOM]) expectRedacted(template, secret);
  });

  test.each(RANDOM_PLACES)("a random value goes from %j", (template: string): void => {
    for (const secret of [RANDOM, HASH]) expectRedacted(template, secret);
  });

  test.each(OPAQUE_PLACES)("an opaque value goes from %j", (template: string): void => {
    for (const secret of [RANDOM, noise(52).toLowerCase()]) expectRedacted(template, secret);
  });

  test("hexadecimal goes straight after a bare key, unless it may be a commit", (): void => {
    expectRedacted("the key is §", HASH.slice(0, 32));
  });

  test("a quoted value goes whole at each depth of JSON, with its spaces and quotes", (): void => {
    let text = JSON.stringify({ password: 'correct "horse" staple\\', port: 1 });
    let expected = JSON.stringify({ password: MARK, port: 1 });
    for (let depth = 0; depth < 3; depth++) {
      expect(redact(text)).toBe(expected);
      text = JSON.stringify(text);
      expected = JSON.stringify(expected);
    }
  });

  test("an env file inside a JSON string keeps its other lines", (): void => {
    expectRedacted(JSON.stringify("A=1\nPASSWORD=§\ntoken: §\nB=2"), WORD);
  });

  test("a YAML passphrase goes whole", (): void => {
    expectRedacted("db:\n  password: §\n  port: 1", "correct horse battery staple");
  });

  test("a long value goes whole, even without its closing quote", (): void => {
    expectRedacted("API_KEY=§ next", noise(900));
    expectRedacted('"secret": "§\nnext', noise(900));
  });

  test("awkward characters do not cut a secret short", (): void => {
    expectRedacted("https://me:§@host/a@b", "p@ss:w0rd");
    expectRedacted("AWS_SECRET_ACCESS_KEY=§", `/${noise(19)}/${noise(19, "b")}`);
    expectRedacted("PASSWORD=§", "a(b)#c&d$1");
    expectRedacted("API_KEY=§", UUID);
  });

  test("a Compose variable goes even when its value reads like a name", (): void => {
    expectRedacted("environment:\n  DB_PASSWORD: §\n", "my_secret_pw1");
  });

  test("a password of digits goes from a sentence", (): void => {
    expectRedacted("the password is §.", String(4711 * 4711));
  });

  test("all cookies of a header go", (): void => {
    expectRedacted("curl -H 'Cookie: §' host", `theme=dark; sid=${RANDOM}`);
  });
});

describe("private keys", (): void => {
  const rsa = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey;
  const pem = String(rsa.export({ type: "pkcs1", format: "pem" })).trim();
  const keys = [
    pem,
    rsa.export({ type: "pkcs1", format: "pem", cipher: "aes-128-cbc", passphrase: WORD }),
    generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }),
    pem.replaceAll("RSA", "OPENSSH"),
    pem.replaceAll("RSA PRIVATE KEY", "PGP PRIVATE KEY BLOCK"),
  ].map((key: string | Buffer): string => String(key).trim());

  test.each(keys)("key %# goes whole, plain, escaped or with numbered lines", (key: string): void => {
    for (const lineBreak of ["\n", "\r\n", "\\n", "\n    12→", " "]) {
      expectRedacted("Here it is: § (keep it safe)", key.replaceAll("\n", lineBreak));
    }
  });

  test.each(["\n", "\\n"])("a key with the line break %j goes when it is cut at either end", (end: string): void => {
    for (const cut of [110, 200, 310, 400]) {
      expectRedacted("§… output was cut", pem.slice(0, cut).replaceAll("\n", end));
      expectRedacted("output was cut …§ done", pem.slice(cut).replaceAll("\n", end));
    }
  });

  test("a public key stays", (): void => {
    const text = pem.replaceAll("PRIVATE", "PUBLIC");
    expect(redact(text)).toBe(text);
  });
});

test.each(INTACT)("%j stays intact", (text: string): void => {
  expect(redact(text)).toBe(text);
});

describe("the user's pattern", (): void => {
  test("is redacted beside the built-in rules, wherever its last search ended", (): void => {
    const extra = /ACME-\d+/g;
    extra.lastIndex = 9;
    expect(redact(`ACME-1 PASSWORD=${WORD} ACME-22`, extra)).toBe(`${MARK} PASSWORD=${MARK} ${MARK}`);
  });

  test("neither nests marks nor marks empty matches", (): void => {
    expect(redact(`a red ${MARK}`, /red|x*/g)).toBe(`a ${MARK} ${MARK}`);
  });
});

test("redacting twice changes nothing more", (): void => {
  const piece = fc.constantFrom(
    ...SETTINGS,
    ...PROSE,
    ...RANDOM_PLACES,
    ...OPAQUE_PLACES,
    ...INTACT,
    ...TOKENS,
    ..."\"'\\ \n=:@,",
  );
  const secret = fc.constantFrom(WORD, PLAIN, RANDOM, MARK, "");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), secret, (pieces: string[], value: string): void => {
      const once = redact(pieces.join("").replaceAll("§", value), /red|\d{4}/g);
      expect(redact(once, /red|\d{4}/g)).toBe(once);
    }),
    { numRuns: 2000 },
  );
});

test.each([
  "token=",
  "eyJ-",
  "sk-",
  "://a:",
  "curl ",
  "echo ",
  "key\n",
  "-----BEGIN PRIVATE KEY-----",
  "\\",
  'password="',
])("a secret is still found after a flood of %j", (unit: string): void => {
  expect(redact(`${unit.repeat(20_000)}\nthen PASSWORD=${WORD}`).slice(-19)).toBe(`PASSWORD=${MARK}`);
});

test("a run of many megabytes does not overflow the regex engine", (): void => {
  const run = "A".repeat(12_000_000);
  expect(redact(`ghp_${run}`).slice(0, 11)).toBe(`${MARK}A`);
});
