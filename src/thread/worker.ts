import { setTimeout as pause } from "node:timers/promises";
import * as v from "valibot";
import { HOSTS } from "../hosts/hosts.ts";
import { openHome, openThread } from "../store/home.ts";
import { finishJob } from "../store/jobs.ts";
import { removeExpired } from "../store/retention.ts";
import { messageOf } from "../text/errors.ts";
import { JOB_VARIABLE, Job } from "./job.ts";
import { recordSettings } from "./seen.ts";

/** The detached process that PreCompact starts. */
export async function runWorker(): Promise<void> {
  const job = v.parse(v.pipe(v.string(), v.parseJson(), Job), process.env[JOB_VARIABLE]);
  delete process.env[JOB_VARIABLE];
  const home = openHome(HOSTS[job.host], false);
  const thread = openThread(home, { id: job.id, sessionId: job.sessionId, transcript: job.transcript, cwd: job.cwd });
  try {
    recordSettings(home);
  } catch (error) {
    thread.log(`could not record the settings: ${messageOf(error)}`);
  }
  try {
    const [{ work }] = await Promise.all([
      import("./work.ts"),
      pause(Math.max(home.host.transcriptLagMs - performance.now(), 0)),
    ]);
    await work(thread, job, { byHand: false, force: false });
    thread.debug(`${thread.id} worker done after ${Math.round(performance.now())} ms`);
    removeExpired(home);
  } catch (error) {
    thread.log(`the worker gave up: ${messageOf(error)}`);
  } finally {
    finishJob(thread.folder);
  }
}
