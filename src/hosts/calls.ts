import * as v from "valibot";
import { type Call, entering, TOOL_KINDS } from "../transcript/event.ts";

/** A call that never gets a result, as after a crash, is forgotten once this many follow it. */
const MAX_OPEN_CALLS = 100;

/** An open call. What only its result tells is not stored. */
export const CallSchema: v.GenericSchema<Call> = v.object({
  tool: v.picklist(TOOL_KINDS),
  name: v.string(),
  subject: v.string(),
  folder: v.optional(v.string()),
  rawPaths: v.optional(v.array(v.string())),
  byUser: v.optional(v.boolean()),
  line: v.number(),
});

export function remember<T>(open: T[], call: T): void {
  if (open.push(call) > MAX_OPEN_CALLS) open.shift();
}

/** Takes out the oldest call with this id. Ids repeat in transcripts that were scrubbed for sharing. */
export function settle<T extends { id: string }>(open: T[], id: string): T | undefined {
  const index = open.findIndex((call) => call.id === id);
  return index < 0 ? undefined : open.splice(index, 1)[0];
}

/** Tells a message from its twin, which hosts write in a second record, without keeping its text. */
export function twinKey(text: string): string {
  const trimmed = text.trim();
  const samples = [0, 0.25, 0.5, 0.75, 0.999].map((at) => trimmed.charCodeAt(Math.floor(trimmed.length * at)));
  return [trimmed.length, ...samples].join();
}

/** The name shown for a command that the user typed into the host. */
export const USER_SHELL = "user-shell";

export const userCommand = (subject: string, line: number): Call => ({
  tool: "shell",
  name: USER_SHELL,
  subject,
  byUser: true,
  line,
});

/** The name shown for a call whose record gives none, or is lost. */
export const UNNAMED = "tool";

/** A tool's name as it is shown. It comes from a model or a server, so it is held to a name's characters. */
export function toolName(name: string): string {
  return name.slice(0, 80).replace(/[^\w.:-]/g, "_") || UNNAMED;
}

/** A line that begins by going to an absolute path does the same from any folder. */
const SETS_OWN_FOLDER = /^(?:cd|Set-Location) ["']?(?:\/|[A-Za-z]:[\\/])/;

/** A command that the host ran outside the project's folder, as it could be typed there. */
export function inFolder(call: Call, given: string, project: string): Call {
  if (!given || !project || given === project || SETS_OWN_FOLDER.test(call.subject)) return call;
  const [path, root] = [given.replaceAll("\\", "/"), project.replaceAll("\\", "/")];
  if (path === root) return call;
  const folder = path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path;
  return { ...call, folder, subject: entering(folder) + call.subject };
}
