// Transcripts of any size for the speed benchmark: made up, or a corpus's real sessions repeated.
import { appendFileSync, statSync } from "node:fs";
import { readCorpus } from "./corpus.mjs";
import { random } from "./random.mjs";

const SYLLABLES = "ka to mi ra su ne lo vi da pe shu gor an el is tor bu zen".split(" ");
const GLUE = "the a of to is not because so but fails still should and in with".split(" ");

/** Turns in about the proportions of real ones: little dialogue and much tool output. */
export function madeUp(transcript, seed) {
  const next = random(seed);
  const pick = (items) => items[Math.floor(next() * items.length)];
  const many = (most, make) => Array.from({ length: 1 + Math.floor(next() * most) }, make);
  const word = () => (next() < 0.4 ? pick(GLUE) : many(3, () => pick(SYLLABLES)).join(""));
  const sentence = () =>
    next() < 0.05
      ? "設定の読み込みが失敗するため、別の方法に切り替えます。"
      : `${word()} ${word()} ${many(16, word).join(" ")}.`;
  const prose = (most) => many(most, () => many(3, sentence).join(" ")).join("\n\n");
  const output = () =>
    many(160, () => `  ${word()}("${word()}", ${Math.floor(next() * 1e6)}); // ${sentence()}`).join("\n");
  const path = () => `src/${word()}/${word()}.ts`;
  const steps = [
    () => transcript.shell(`cat ${path()}`, output()),
    () => transcript.shell(`rg -n "${word()}" src | head -50`, output()),
    () => transcript.shell(`npm test -- ${path()}`, `${output()}\nError: ${sentence()}`, next() < 0.3 ? 1 : 0),
    () => transcript.edit(path()),
    () => transcript.agent(prose(1), { final: false }),
  ];
  return () => {
    transcript.user(prose(2));
    many(24, () => pick(steps)());
    transcript.agent(prose(6)).usage(20_000).endTurn();
  };
}

/** A corpus's sessions over and over, some lines at a time. */
export function repeated(transcript, folder) {
  const sessions = readCorpus(folder, "hard").filter(({ host }) => host === transcript.host);
  const lines = sessions
    .flatMap((session) => session.lines)
    .filter((line) => line && !/"session_meta"|"compact(?:ed|_boundary)"/.test(line));
  let at = 0;
  return (afterOtherTurns) => {
    const lap = Math.floor(at / lines.length);
    const batch = lines.slice(at % lines.length, (at % lines.length) + 20);
    at += batch.length;
    // Each lap gets ids of its own, or it would read as a rewind to the first.
    const relinked = batch
      .join("\n")
      .replace(
        /("(?:parentU|u)uid":"[\w-]{30})\w{6}/g,
        (uuid, start) =>
          `${start}${(Number.parseInt(uuid.slice(-6), 16) + lap).toString(16).slice(-6).padStart(6, "0")}`,
      );
    // So would a prompt that names a record from before the turns that came between.
    const unlinked = afterOtherTurns ? /"parentUuid":(?:null|"[\w-]+")/g : /"parentUuid":null/g;
    appendFileSync(transcript.path, `${relinked.replace(unlinked, '"parentUuid":"none"')}\n`);
  };
}

/** Returns a function that makes the transcript grow by at least so many bytes. */
export function grower(transcript, corpus, seed = 1) {
  const step = corpus ? repeated(transcript, corpus) : madeUp(transcript, seed);
  const size = () => statSync(transcript.path, { throwIfNoEntry: false })?.size ?? 0;
  return (bytes) => {
    for (let end = size() + bytes, first = true; size() < end; first = false) step(first);
    transcript.user("Carry on.").usage(20_000).endTurn();
  };
}
