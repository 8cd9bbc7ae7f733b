/** Events wait for this many bytes of transcript, so that a nearby rewind drops them without a second read. */
const REWIND_WINDOW_BYTES = 2 * 1024 * 1024;

/** Holds what was read until a rewind is unlikely to undo it, and then hands it to `release` in order. */
export class Held<T extends { line: number; offset: number }> {
  readonly #release: (entry: T) => void;
  #entries: T[] = [];
  #releasedLine: number;

  /** `releasedLine` is the last line that an earlier read handed on. */
  constructor(releasedLine: number, release: (entry: T) => void) {
    this.#releasedLine = releasedLine;
    this.#release = release;
  }

  push(entry: T): void {
    this.#entries.push(entry);
  }

  /** Drops all after a line. Returns false if some of that has been released already. */
  rewindTo(line: number): boolean {
    this.#entries = this.#entries.filter((entry) => entry.line <= line);
    return line >= this.#releasedLine;
  }

  /** To be called as the read goes on, with the offset that it has reached. */
  releaseOld(reached: number): void {
    if (reached - (this.#entries[0]?.offset ?? reached) > 2 * REWIND_WINDOW_BYTES)
      this.releaseBefore(reached - REWIND_WINDOW_BYTES);
  }

  releaseBefore(offset: number): void {
    const kept = this.#entries.findIndex((entry) => entry.offset >= offset);
    for (const entry of this.#entries.splice(0, kept < 0 ? this.#entries.length : kept)) {
      this.#releasedLine = entry.line;
      this.#release(entry);
    }
  }
}
