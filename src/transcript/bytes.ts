import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";

export interface OpenFile {
  size: number;
  inode: number;
  /** Fills `buffer` from `position` on, as far as the file goes, and returns the part that was filled. */
  read(buffer: Buffer, position: number): Buffer;
  close(): void;
}

export function openFile(path: string): OpenFile {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const stats = fstatSync(fd);
  if (!stats.isFile()) {
    closeSync(fd);
    throw new Error(`${path} is not a regular file`);
  }
  return {
    size: stats.size,
    inode: stats.ino,
    read: (buffer, position) => buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, position)),
    close: () => closeSync(fd),
  };
}

export function withFile<T>(path: string, use: (file: OpenFile) => T): T {
  const file = openFile(path);
  try {
    return use(file);
  } finally {
    file.close();
  }
}
