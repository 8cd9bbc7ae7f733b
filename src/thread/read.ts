import { join } from "node:path";
import * as v from "valibot";
import { fold } from "../ledger/fold.ts";
import { emptyLedger, Ledger } from "../ledger/ledger.ts";
import { HistoryEnd } from "../store/history.ts";
import type { Thread } from "../store/home.ts";
import { writeStored } from "../store/stored.ts";
import { Progress } from "../transcript/progress.ts";
import type { Sink } from "../transcript/source.ts";
import { derivation, readDerived } from "./derivation.ts";
import { storable, walk } from "./walk.ts";

export interface Reading {
  ledger: Ledger;
  progress: Progress;
}

const Checkpoint = v.object({ derivation: v.string(), ledger: Ledger, progress: Progress, history: HistoryEnd });
export type Checkpoint = v.InferOutput<typeof Checkpoint>;

const checkpointPath = (thread: Thread): string => join(thread.folder, "checkpoint.json");

export function readCheckpoint(thread: Thread): Checkpoint | undefined {
  return readDerived(thread, checkpointPath(thread), Checkpoint);
}

export function writeCheckpoint(thread: Thread, reading: Reading, history: HistoryEnd): void {
  writeStored(checkpointPath(thread), {
    derivation: derivation(thread),
    ledger: reading.ledger,
    progress: storable(reading.progress),
    history,
  } satisfies Checkpoint);
}

export interface ReadOptions {
  /** An earlier reading to go on from. Its ledger is used up. */
  from: Reading | undefined;
  until?: number | undefined;
  /** Others that want the same events, so that the transcript is read once. */
  alongside?: (resumed: boolean) => Sink[];
}

/** Folds what the transcript has gained. It writes nothing. */
export function readThread(thread: Thread, { from, until, alongside }: ReadOptions): Reading {
  let ledger = emptyLedger();
  const progress = walk(thread, {
    from: from?.progress,
    until,
    begin(resumed) {
      ledger = resumed && from ? from.ledger : emptyLedger();
      const others = alongside?.(resumed) ?? [];
      return (event, place, sources) => {
        fold(ledger, event, place);
        for (const sink of others) sink(event, place, sources);
      };
    },
  });
  return { ledger, progress };
}
