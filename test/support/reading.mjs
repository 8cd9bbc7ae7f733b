// Reads built transcripts with the source's own readers, in this process.
import { afterEach } from "vitest";
import { factLists } from "../../src/briefing/facts.ts";
import { fold } from "../../src/ledger/fold.ts";
import { emptyLedger } from "../../src/ledger/ledger.ts";
import { walk } from "../../src/thread/walk.ts";
import { Sandbox } from "./sandbox.mjs";

/** Gives a function that opens a sandbox, which is closed after the test. */
export function sandboxes() {
  const opened = [];
  afterEach(() => Promise.all(opened.splice(0).map((sandbox) => sandbox.close())));
  return (...options) => opened[opened.push(new Sandbox(...options)) - 1];
}

/** With `earlier`, it goes on from that reading, as from a checkpoint. */
export function read({ host, path }, { earlier = undefined, until = undefined } = {}) {
  let [events, ledger] = [[], emptyLedger()];
  const from = earlier && JSON.parse(JSON.stringify(earlier.progress));
  const begin = (resumed) => {
    [events, ledger] = resumed ? [earlier.events, earlier.ledger] : [[], emptyLedger()];
    return (event, place) => {
      events.push(event);
      fold(ledger, event, place);
    };
  };
  const progress = walk({ host: { name: host }, transcript: path }, { from, until, begin });
  const of = (kind) => events.filter((event) => event.kind === kind);
  const items = () => factLists({ ledger, sources: progress.sources }).flatMap((list) => list.items);
  return {
    events,
    ledger,
    progress,
    of,
    words: of("user").map(({ text }) => text),
    /** The computed facts of one section of the state. */
    facts: (section) => items().flatMap((item) => (item.section === section ? [item.text] : [])),
  };
}
