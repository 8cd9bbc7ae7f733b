import type { Candidate } from "./candidate.ts";
import { isVariable, rateName } from "./names.ts";
import { ECHO, EXPRESSION, IDENTIFIER, isHarmless, looksLikeCredential, looksRandom } from "./values.ts";

export function isSecret(candidate: Candidate): boolean {
  const { name, link, tight, quote, value, before } = candidate;
  if (isHarmless(value)) return false;
  const flag = name.startsWith("--") && link !== "prose";
  const prose = link === "prose" || (link === "space" && !flag);
  const spelledOut = link === "prose" && name.endsWith("password") && (quote === '"' || /^\d{4,16}$/.test(value));
  if (prose && !spelledOut && !looksLikeCredential(value)) return false;
  const certainty = rateName(prose && /api $/i.test(before) ? `api_${name}` : name, before);
  if (!certainty) return false;
  // Shells, Compose files, queries and connection strings have no bare variables, so a word there is a literal.
  const setting = tight ? flag || isVariable(name) || /[?&;]$/.test(before) : isComposeVariable(candidate);
  if (isCode(candidate, setting)) return false;
  if (certainty === "possible") return looksRandom(value);
  if (looksLikeCredential(value)) return true;
  if (certainty === "likely") return (setting || flag) && value.length >= 6 && !ECHO.test(value) && /\D/.test(value);
  if (setting) return !(flag && isVariable(value) && ECHO.test(value));
  // Nobody names a variable `super-secret-password` or shows it as a label.
  if (ECHO.test(value) && !/^[a-z]+(?:-[a-z]+)+$/.test(value) && !(quote && /^[a-z]{9,}$/.test(value))) return false;
  return quote !== "" || spelledOut || flag || link === "field" || isPlainSetting(candidate);
}

function isCode({ quote, value }: Candidate, setting: boolean): boolean {
  // Backticks in prose mark code as often as they quote a value.
  if (quote && quote !== "`") return false;
  if (setting) return /^(?:process\.env|os\.(?:environ|getenv))|^[\w.]+\((?:\)|$)/.test(value);
  if (looksRandom(value) && !value.includes(".")) return false;
  return EXPRESSION.test(value) || IDENTIFIER.test(value);
}

/** An unquoted plain word is a value when it has its line to itself, as in YAML, or follows `name=` outside a call. */
function isPlainSetting({ tight, value, before, after }: Candidate): boolean {
  if (value.length < 3 || !/\w/.test(value)) return false;
  if (tight) return !/^[,)]/.test(after);
  const startsLine = /(?:^|\n|\\n)[\s\d→+-]*(?!self\.|this\.)(?:[a-z]+\.){0,4}$/.test(before);
  return startsLine && /^(?: *(?:$|[\r\n]|\\[rn])| +#)/.test(after);
}

function isComposeVariable(candidate: Candidate): boolean {
  const { name, colon, value } = candidate;
  return colon && isVariable(name) && !isVariable(value) && !EXPRESSION.test(value) && isPlainSetting(candidate);
}
