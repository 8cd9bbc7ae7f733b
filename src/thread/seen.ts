import { SETTING_NAMES, variableOf } from "../settings.ts";
import type { Home } from "../store/home.ts";
import { writeSeen } from "../store/status.ts";
import { clean } from "../text/clean.ts";
import { VERSION } from "../version.ts";

/** Hooks may get another environment than the user's shell, so `doctor` shows what they saw. */
export function recordSettings(home: Home): void {
  const given = SETTING_NAMES.flatMap((name) => {
    const value = home.env[variableOf(name)];
    // Asking for it logs a bad value. The pattern may itself spell a secret.
    const usable = home.settings(name) !== undefined;
    return value === undefined
      ? []
      : [[variableOf(name), name === "REDACT" && value ? (usable ? "(set)" : "(invalid") : clean(value)]];
  });
  writeSeen(home, { at: Date.now(), version: VERSION, settings: Object.fromEntries(given) });
}
