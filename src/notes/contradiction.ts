import type { Ledger } from "../ledger/ledger.ts";

/** What a note says of a command or a worker. `@` stands for its name. */
const said = (english: string, japanese: string): RegExp =>
  new RegExp(
    String.raw`@\)?(?: \([^()]{0,60}\))?:? (?:(?:is|are|has|now|still|all|currently|again) ){0,3}(?:${english})\b|@ ?[はがも]?[^@、]{0,8}(?:${japanese})`,
    "i",
  );
const PASSES = [said("pass(?:es|ed|ing)?|green|succe(?:eds|eded)", "成功|通過|通った|通る"), /\b(?:pass|green) \(@\)/i];
/** "Failed" is history, which a later pass does not make false. */
const FAILS = [said("fail(?:s|ing)|red|broken", "失敗する|失敗中|失敗している|落ちている|落ちる")];
const RUNS = [said("running|in progress", "実行中|稼働中")];
const ENDED = [said("finished|done|completed?|exited", "完了|終了")];

/** A clause with one of these speaks of another time or of a condition. */
const QUALIFIED =
  /\b(?:earlier|before|until|once|if|after|without|unless|when|whether|only|must|should|make|get|ensure|check|verify|confirm|locally|at first)\b|ない|まで|たら|れば|場合|以前|必要|こと|か[をど]|待|させ/i;
const CLAUSE_END = /[;。]|\. |,? but /;

/** Whether the text flatly says one of these things of the name. */
function asserts(text: string, name: string, patterns: readonly RegExp[]): boolean {
  if (!text.includes(name)) return false;
  // Other code is masked, so that a longer command does not pass for this one.
  const marked = text
    .replaceAll("@", " ")
    .replace(/`([^`]*)`/g, (_, code) => (code === name.replaceAll("@", " ") ? "@" : "code"))
    .replaceAll(name, (_, at: number, whole: string) => (/[\w/-]/.test(whole.charAt(at - 1)) ? "code" : "@"));
  return marked
    .split(CLAUSE_END)
    .some((clause) => !QUALIFIED.test(clause) && patterns.some((pattern) => pattern.test(clause)));
}

/** Computed facts win: a note goes if it flatly says the opposite of one. */
export function contradictsFacts(text: string, { workers, runs }: Pick<Ledger, "workers" | "runs">): boolean {
  const opposites: Record<string, readonly RegExp[]> = {
    passed: FAILS,
    failed: PASSES,
  };
  return (
    runs.some(({ check, command, status }) => check && asserts(text, command, opposites[status] ?? [])) ||
    workers.some(({ id, status }) => status !== "unknown" && asserts(text, id, status === "running" ? ENDED : RUNS))
  );
}
