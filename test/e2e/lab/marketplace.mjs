import { cpSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { serve } from "./server.mjs";

export const PLUGIN = "compact-plus@compact-plus";

const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));

/** Serves the repositories in the scratch home by git's smart protocol: hosts reject file:// and clone shallowly. */
const serveGit = (scratch) =>
  serve(scratch, async (request, response) => {
    const [path, query = ""] = request.url.split("?");
    const env = {
      GIT_PROJECT_ROOT: scratch.home,
      GIT_HTTP_EXPORT_ALL: "1",
      PATH_INFO: path,
      QUERY_STRING: query,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    };
    const backend = scratch.spawn("git", ["http-backend"], { env });
    request.pipe(backend.stdin);
    const output = await buffer(backend.stdout);
    const end = output.indexOf("\r\n\r\n");
    const lines = output.toString("latin1", 0, end).split("\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
    response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
  });

/**
 * Copies the marketplace at `source` into the scratch home, and gives what to pass to `plugin marketplace add`:
 * the folder, or with `from: "git"` a loopback URL. Claude Code runs a folder's plugin in place, and a URL's from
 * its cache.
 */
export async function publish(scratch, { from = "folder", source = REPOSITORY } = {}) {
  const name = from === "git" ? "marketplace.git" : "marketplace";
  const folder = join(scratch.home, name);
  for (const part of [".claude-plugin", "plugin"]) cpSync(join(source, part), join(folder, part), { recursive: true });
  if (from !== "git") return folder;

  const git = (...args) => scratch.mustRun("git", args, { cwd: folder });
  await git("init", "--initial-branch=main");
  await git("add", ".");
  await git("-c", "user.name=Lab", "-c", "user.email=lab@example.invalid", "commit", "--message=Publish");
  return `${await serveGit(scratch)}/${name}`;
}
