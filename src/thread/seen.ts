import { badVariables, SETTING_NAMES, variableOf } from "../settings.ts";
import type { Home } from "../store/home.ts";
import { writeSeen } from "../store/status.ts";
import { clean } from "../text/clean.ts";
import { VERSION } from "../version.ts";

/** Hooks may get another environment than the user's shell, so `doctor` shows what they saw. */
export function recordSettings(home: Home): void {
  const given = SETTING_NAMES.flatMap((name) => {
    const value = home.env[variableOf(name)];
    // Asking for it logs a bad value.
    home.settings(name);
    // The pattern may itself spell a secret.
    return value === undefined ? [] : [[variableOf(name), name === "REDACT" && value ? "(set)" : clean(value)]];
  });
  writeSeen(home, {
    at: Date.now(),
    version: VERSION,
    settings: Object.fromEntries(given),
    bad: badVariables(home.env),
  });
}
