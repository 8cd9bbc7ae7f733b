import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";

function findIn(folder: string, id: string, recursive: boolean): string | undefined {
  try {
    const name = readdirSync(folder, { recursive, encoding: "utf8" }).find((file) =>
      file.replace(/\.zst$/, "").endsWith(`${id}.jsonl`),
    );
    return name && join(folder, name).replace(/\.zst$/, "");
  } catch {
    return undefined;
  }
}

/** The rollout that a `history_base` names: the one whose name ends in that id, on any day, archived or not. */
export function findAncestor(path: string, id: string): string {
  const home = /^(.*)[\\/](?:archived_)?sessions[\\/]/.exec(path)?.[1];
  const elsewhere = (folder: string): string | undefined => home && findIn(join(home, folder), id, true);
  return (
    findIn(dirname(path), id, false) ??
    elsewhere("sessions") ??
    elsewhere("archived_sessions") ??
    join(dirname(path), `${id}.jsonl`)
  );
}
