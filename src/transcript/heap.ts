const LARGE_READ_BYTES = 32 * 1024 * 1024;

/**
 * Where memory is plentiful, V8 lets its heap grow to four times what is alive before it collects. A large read makes
 * enough garbage to get there.
 */
export function keepHeapSmall(bytesToRead: number): void {
  if (bytesToRead > LARGE_READ_BYTES)
    process.getBuiltinModule("node:v8").setFlagsFromString("--heap-growing-percent=50");
}
