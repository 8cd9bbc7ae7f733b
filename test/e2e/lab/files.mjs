import { rmSync } from "node:fs";
import { globSync } from "tinyglobby";
import { isRunning } from "../../support/sandbox.mjs";
import { waitFor } from "./wait.mjs";

/** Sorted absolute paths. Unlike a recursive `readdir`, this is not upset when a running host removes a folder. */
export const findFiles = (folder, pattern) => globSync(pattern, { cwd: folder, absolute: true, dot: true }).sort();

/** Removes a lab's folder once the plugin's detached workers have ended, since they would make it again. */
export async function removeWhenQuiet(root) {
  const workers = () => findFiles(root, "*/.*/compact-plus/*/{job,lock}-*").map((path) => path.split("-").at(-1));
  await waitFor("the workers to end", () => !workers().some(isRunning));
  await waitFor(`${root} to be removed`, () => {
    try {
      rmSync(root, { recursive: true, force: true });
      return true;
    } catch (error) {
      // A child of the killed host is still writing.
      if (error.code !== "ENOTEMPTY") throw error;
      return false;
    }
  });
}
