import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isRunning } from "../../support/sandbox.mjs";
import { waitFor } from "./wait.mjs";

// Both hosts take keys that come in one burst for a paste, in which Enter is a line break.
const KEY_GAP_MS = 200;

let terminals = 0;

/** Runs a command in a terminal, under a tmux server of its own. */
export async function openTerminal(scratch, command) {
  const socket = ["-u", "-f", "/dev/null", "-S", join(scratch.root, `tmux-${++terminals}`)];
  const tmux = (...args) => scratch.mustRun("tmux", [...socket, ...args]);
  const running = async () => (await scratch.run("tmux", [...socket, "has-session"])).code === 0;
  // `env` keeps tmux from giving a one-word command to a shell.
  const pid = await tmux("new-session", "-dPF", "#{pane_pid}", "-x", "160", "-y", "100", "env", ...command);
  scratch.onClose(async () => {
    await scratch.run("tmux", [...socket, "kill-server"]);
    // The host saves its state when its terminal goes.
    await waitFor("the host to exit", () => !isRunning(Number(pid)));
  });

  const terminal = {
    /** The text on the screen. */
    screen: () => tmux("capture-pane", "-p", "-J"),
    /** Waits until the screen shows a text or pattern. */
    shows: (expected) =>
      waitFor(
        async () => `${expected} on this screen:\n${await terminal.screen()}`,
        async () => {
          const screen = await terminal.screen();
          return typeof expected === "string" ? screen.includes(expected) : expected.test(screen);
        },
        60_000,
      ),
    /** Presses keys by their tmux names, such as "Escape", "Up" and "C-u". */
    async press(...keys) {
      for (const key of keys) {
        await tmux("send-keys", key);
        await sleep(KEY_GAP_MS);
      }
    },
    /** Types a line and presses Enter. */
    async enter(text) {
      const copies = async () => (await terminal.screen()).split(text).length;
      const before = await copies();
      await tmux("send-keys", "-l", "--", text);
      // A busy host reads its keys late, and would find the text and Enter together.
      await waitFor(`"${text}" on the screen`, async () => (await copies()) > before, 60_000);
      await sleep(KEY_GAP_MS);
      await terminal.press("Enter");
    },
    /** Quits the host as a user does, so that its transcript is complete. */
    async close() {
      await terminal.enter("/exit");
      await waitFor("the host to exit", async () => !(await running()));
    },
  };
  return terminal;
}
