const MEDIUM_READ_BYTES = 8 * 1024 * 1024;
const LARGE_READ_BYTES = 32 * 1024 * 1024;

/**
 * V8's defaults suit a program that runs for long, and a read is over in a moment. Not every flag is safe to set this
 * late: those of the regular expression engine crash it.
 */
export function tuneForRead(bytes: number): void {
  if (bytes < MEDIUM_READ_BYTES) return;
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  // The optimiser's work is then ready sooner, which saves about a tenth.
  setFlagsFromString("--no-turbo-inlining");
  // Where memory is plentiful, the heap would grow to four times what is alive before it is collected.
  if (bytes > LARGE_READ_BYTES) setFlagsFromString("--heap-growing-percent=50");
}
