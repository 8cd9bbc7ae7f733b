import { version } from "../package.json";

export const VERSION: string = version;

/** The bundle that is running, which is also how it starts itself again. */
export const BUNDLE: string = process.argv[1] ?? "";
