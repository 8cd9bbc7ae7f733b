import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { readRecords } from "../json-lines.mjs";
import { openTerminal } from "../terminal.mjs";
import { waitFor } from "../wait.mjs";

/** Moves a menu's cursor by `key` until it is on `label`, and confirms. */
async function choose(terminal, key, label) {
  for (let moves = 0; moves < 30; moves++) {
    // The menu is drawn below the conversation, whose prompts have the same mark as its cursor.
    const cursor = (await terminal.screen()).split("\n").findLast((line) => line.includes("❯"));
    if (cursor?.includes(label)) return terminal.press("Enter");
    await terminal.press(key);
  }
  throw new Error(`No "${label}" in this menu:\n${await terminal.screen()}`);
}

/** Claude Code's terminal interface: a terminal (see `openTerminal`) with the main methods of a session. */
export async function openTui(lab, { args = [] } = {}) {
  const id = randomUUID();
  const terminal = await openTerminal(lab, [lab.binary, "--permission-mode", "manual", "--session-id", id, ...args]);
  await terminal.shows("❯");

  /** Runs `action`, then waits for one more `system` record of `subtype`. Gives the requests. */
  function until(subtype, action) {
    const count = () => tui.transcript().filter((record) => record.subtype === subtype).length;
    const before = count();
    return lab.mock.during(async () => {
      await action();
      await waitFor(
        async () => `a ${subtype} record, with this screen:\n${await terminal.screen()}`,
        () => count() > before,
      );
    });
  }

  const tui = {
    ...terminal,
    id,
    /** Runs one turn, in which the model gives `replies` in order. Gives the turn's requests. */
    prompt(text, replies = []) {
      lab.mock.queue("main", ...replies);
      return until("turn_duration", () => terminal.enter(text));
    },
    /** Compacts by hand. Gives the requests. */
    compact: (instructions = "") => until("compact_boundary", () => terminal.enter(`/compact ${instructions}`.trim())),
    /** Picks the prompt `text` in the Esc Esc menu. `action` may be "Summarize from here" or "Summarize up to here". */
    async rewind(text, action = "Restore conversation") {
      await terminal.press("Escape", "Escape");
      await terminal.shows("Rewind");
      await choose(terminal, "Up", text.slice(0, 60));
      await terminal.shows(action);
      const confirm = () => choose(terminal, "Down", action);
      await (action.startsWith("Summarize") ? until("compact_boundary", confirm) : confirm());
      await waitFor("the menu to close", async () => !(await terminal.screen()).includes("Never mind"));
      await terminal.press("C-u"); // The host puts the prompt back in the input box.
    },
    /** Forks with `/branch`, and follows the fork from then on. */
    async branch() {
      const sessions = () => readdirSync(dirname(tui.transcriptPath())).filter((name) => name.endsWith(".jsonl"));
      const before = sessions();
      await terminal.enter("/branch");
      await terminal.shows(/Branched/i);
      tui.id = basename(await waitFor("the fork", () => sessions().find((name) => !before.includes(name))), ".jsonl");
    },
    transcriptPath: () => lab.transcriptPath(tui.id),
    transcript: () => (tui.transcriptPath() ? readRecords(tui.transcriptPath()) : []),
  };
  return tui;
}
