import type { At, Change, Ledger } from "./ledger.ts";
import { append, take } from "./lists.ts";
import { foldWorkOnPlan } from "./plans.ts";

const MAX_FILES = 300;

export function foldFile(ledger: Ledger, path: string, change: Change, at: At): void {
  const earlier = take(ledger.files, (file) => file.path === path);
  const stillNew = earlier?.change === "created" && change === "edited";
  append(ledger.files, { at, path, change: stillNew ? "created" : change }, MAX_FILES);
  foldWorkOnPlan(ledger, path);
}
