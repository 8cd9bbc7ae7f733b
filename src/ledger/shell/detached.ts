import { shorten } from "../../text/shorten.ts";
import type { At, Ledger } from "../ledger.ts";
import { append, take } from "../lists.ts";
import { commandOf } from "./places.ts";
import { hasTimeout } from "./programs.ts";
import { MAX_RUN_CHARS } from "./runs.ts";
import { type Step, unquoted, wordsOf } from "./steps.ts";

/** What a command line leaves running behind the host's back. No end is recorded, so any sign of one takes it off the list. */

const MAX_DETACHED = 8;
/** Any other `docker run` is a wrapper, and its program is the one in the container. */
const STARTS_CONTAINER = /^docker(?: run|[ -]compose (?:\S+ )*up) (?:\S+ )*?(?:-[it]*d[it]*|--detach)(?: |$)/;
const ENDS_CONTAINER = /\bdocker(?:[ -]compose(?: \S+)*| container)? (?:stop|rm|kill|down)(?: |$)/;
/** Any other option may leave out a container, or its name. */
const LISTS_CONTAINERS = /^docker ps(?: -a| --all| --no-trunc| --format (?=.*Names)(?!.* -).*)*$/;
/** A container may be picked by its id, by the shell or by a pipe. */
const PICKS_UNNAMED = /[$`]|^xargs | [0-9a-f]{4,}(?: |$)/;
const DID_NOT_START =
  /Cannot connect to the Docker|Error response from daemon|No such file|not found|EADDRINUSE|already in use/i;
const CONTAINER_NAME = / --name[ =]["']?([\w.-]+)/;
/** These seldom name their process by the words that started it. Signal 0 only asks. */
const ENDS_PROCESS = /(?:^|[ '"])(?:p?kill|killall|taskkill|Stop-Process|kill-port|fuser -k)(?! -0)(?: |$)/;

const showsUp = (listing: string, name: string | undefined): boolean =>
  listing
    .split("\n")
    .some((line) => (name ? line.split(/\s+/).includes(name) && !line.includes("Exited (") : /\bUp /.test(line)));

/** Whether a step may have ended it, or shows it to be gone. */
function isGone({ container, text }: Ledger["detached"][number], { program, next }: Step, output: string): boolean {
  const name = CONTAINER_NAME.exec(text)?.[1];
  if (ENDS_CONTAINER.test(program))
    return container && (!name || PICKS_UNNAMED.test(program) || wordsOf(program).map(unquoted).includes(name));
  if (ENDS_PROCESS.test(program)) return !container;
  return container && LISTS_CONTAINERS.test(program) && next !== "|" && !showsUp(output, name);
}

export function endDetached(ledger: Ledger, step: Step, output: string): void {
  if (ledger.detached.length > 0) ledger.detached = ledger.detached.filter((started) => !isGone(started, step, output));
}

/** For a step that ran, and is not known to have failed. */
export function startDetached(ledger: Ledger, steps: readonly Step[], step: Step, output: string, at: At): void {
  const container = STARTS_CONTAINER.test(step.program);
  if (!container && (step.next !== "&" || hasTimeout(step.text))) return;
  if (!step.decides && DID_NOT_START.test(output.slice(0, 2000))) return;
  const index = steps.indexOf(step);
  if (steps[index - 1]?.next === "|" || steps.slice(index).some(({ program }) => /^wait(?: |$)/.test(program))) return;
  // Where its output goes is what the agent will ask next.
  const command = commandOf(ledger, step) + (container ? "" : `${step.redirects} &`);
  const text = shorten(command, MAX_RUN_CHARS);
  take(ledger.detached, (earlier) => earlier.text === text);
  append(ledger.detached, { at, text, container }, MAX_DETACHED);
}
