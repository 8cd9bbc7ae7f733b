import { renderBriefing, renderStateFile } from "../briefing/briefing.ts";
import { notesRequest } from "../thread/digest.ts";
import { chooseThread } from "./choose.ts";
import { inspect } from "./inspect.ts";
import { print, printJson } from "./output.ts";

export async function show(
  name: string | undefined,
  options: { state?: boolean; digest?: boolean; json?: boolean },
): Promise<void> {
  if (options.state && options.digest) throw new Error("--state and --digest cannot be combined");
  const thread = await chooseThread(name);
  const { reading, input } = inspect(thread);
  let shown: Record<string, string>;
  if (options.digest) shown = { digest: notesRequest(thread, reading, input).input };
  else if (options.state) shown = { state: renderStateFile(input) };
  else shown = renderBriefing(input, thread.settings("BRIEFING_CHARS"));
  if (options.json) printJson({ id: thread.id, host: thread.host.name, transcript: thread.transcript, ...shown });
  else print(Object.values(shown).join("\n\n").trimEnd());
}
