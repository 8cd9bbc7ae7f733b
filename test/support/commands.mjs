import { read } from "./reading.mjs";

/** What is known after some commands. Each run is [command, output, exit]. */
export function afterCommands(transcript, runs) {
  transcript.user("Go.");
  for (const run of runs) transcript.shell(...run);
  const { ledger, facts } = read(transcript);
  return {
    ledger,
    facts,
    checks: Object.fromEntries(ledger.runs.filter(({ check }) => check).map((run) => [run.command, run.status])),
    failures: ledger.failures.map(({ rerun, minor }) => rerun?.status ?? (minor ? "minor" : "open")),
  };
}
