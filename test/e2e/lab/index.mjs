// A lab runs a real host against a scripted model, in a scratch home. Both hosts' labs and sessions have the
// same methods, so one test can serve both:
//
//   test.each(hosts)("%s keeps a rule", async (host) => {
//     const lab = await openLab(host);
//     await lab.install();
//     const session = await lab.start();
//     await session.prompt("Never touch billing.", [lab.shell("ls"), "Understood."]);
//     await session.compact();
//     const [request] = await session.prompt("Go on.");
//     expect(request.text).toContain("Never touch billing.");
//   });
import { onTestFinished } from "vitest";
import { createClaudeLab } from "./claude/lab.mjs";
import { createCodexLab } from "./codex/lab.mjs";

export { FULL_CONTEXT, notesReply } from "./mock.mjs";
export { waitFor } from "./wait.mjs";

const LABS = { claude: createClaudeLab, codex: createCodexLab };

export const hosts = Object.keys(LABS);

/** Opens a lab that closes when the running test ends. See `createClaudeLab` and `createCodexLab` for `options`. */
export async function openLab(host, options) {
  const lab = await LABS[host](options);
  onTestFinished(() => lab.close());
  return lab;
}
