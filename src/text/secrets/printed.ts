// A secret that a command prints has no name beside it: the name is in the command.
import { rateName } from "./names.ts";
import { anyOf, JUDGED_LENGTH, MARK } from "./rule.ts";
import { isHarmless } from "./values.ts";

const PRINTERS: readonly RegExp[] = [
  /(?:printenv|heroku config:get) (\w+)/,
  /(?:echo|printf ["']%s(?:\\n)?["'])(?: -n)? "?\$(?:env:|\{)?(\w+)/,
  /cat (?!\/etc\/passwd)\S{0,200}?([\w-]{1,60})(?:\.txt)?(?![^\s;&])/,
  /gh auth token|heroku auth:token|op read|pass show|bw get password|secret-tool lookup|security find-\w+-password/,
  /gcloud (?:auth [\w -]{0,30}?print-\w+-token|secrets versions access)|vault (?:kv get|read|print token)/,
  /aws (?:ecr get-login-password|secretsmanager get-secret-value)|az keyvault secret show/,
];
/** A step whose output goes to the screen, and to no pipe or file. */
const PRINTS = new RegExp(
  `(?:^|[;\\n]|&&) ?${anyOf(PRINTERS)}(?=[^|>;&\\n]{0,300}(?:$|[;\\n]|&&|\\|\\||(?<= 2)>))`,
  "g",
);
const LONE_WORD = /^[!-~]{4,8192}(?=\r?$)/gm;

function printsSecret(command: string): boolean {
  for (const [, ...names] of command.matchAll(PRINTS)) {
    const name = names.find(Boolean);
    if (name === undefined || ["certain", "likely"].includes(rateName(name, "") ?? "")) return true;
  }
  return false;
}

/** Redacts each line of the output that is one word, if the command was one that prints a secret. */
export function redactPrinted(output: string, command: string): string {
  return printsSecret(command)
    ? output.replace(LONE_WORD, (word: string): string => (isHarmless(word.slice(0, JUDGED_LENGTH)) ? word : MARK))
    : output;
}
