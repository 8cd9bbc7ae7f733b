import { missedFolder } from "./shell/blame.ts";

/** A slip is a call that was put wrongly. It says nothing of the project, and the next call usually mends it. */

/** The wrong folder or package. */
const WRONG_PLACES = [
  /stat \S+ directory not found|pattern \S+ (?:directory prefix|lstat)|go: (?:go\.mod file not found|cannot find main module)|FAIL\s+\.\/\.\.\. \[setup failed\]|no Go files in /,
  /could not find `Cargo\.toml`|file or directory not found:|No test files found|The following filters did not match|not a git repository|pathspec '.*' did not match|npm \S+ enoent (?:.*package\.json|This is related)|\S+: can't open file|sed: can't read/,
];
const SHELL_SYNTAX =
  /(?:\(eval\)|(?:\S*\/)?(?:ba|z)?sh):(?: -c:| eval:)?(?: line | ?)\d*:? ?(?:syntax error|parse error|unexpected EOF|unmatched |no matches found|bad substitution)/;
/** Tried on the start of each line. A missing program or a denied call is a lesson, and is not here. */
const SLIPS = [
  ...WRONG_PLACES,
  // An option or a subcommand that the program does not have.
  /(?:\S+: )?(?:error: )?(?:unknown|unrecognized|no such|illegal) (?:shorthand )?(?:flag|option|switch|(?:sub)?command|argument)|unexpected argument '|flag provided but not defined|git: '\S+' is not a git command|\^ Unknown argument/,
  SHELL_SYNTAX,
  /jq: error/,
  // A pull request that was opened before.
  /a pull request for branch .* already exists/,
  // A tmux target that has gone.
  /can't find (?:session|window|pane)/,
];
const opening = (patterns: readonly RegExp[]): RegExp =>
  new RegExp(`^(?:error: |fatal: )? *(?:${patterns.map(({ source }) => source).join("|")})`, "im");
const SLIP = opening(SLIPS);
const UNPARSED = opening([SHELL_SYNTAX]);
const WRONG_PLACE = opening(WRONG_PLACES);
/** A program turns its arguments down at once. What comes later is the output of its work, or of its tests. */
const OPENING_CHARS = 600;
const RAN_TESTS = /^(?:=== RUN|[ \t]*--- FAIL|FAILED |not ok )/m;

/** How a shell or a program turns a command down. */
const REJECTION =
  /(?:[Uu]n(?:known|recognized|expected)|[Ii]nvalid|illegal) (?:flag|option|(?:sub)?command|argument)|no matches found: |command not found|: failed to run command |^gh: .*\(HTTP [45]\d\d\)|flag provided but not| accepts (?:at most|\d+ arg)/m;
const REJECTION_CHARS = 200;
/** An error by the program's own label. The bare word may be in anything that it lists. */
const LABELLED_ERROR = /^[\w :/.-]{0,40}\b(?:error|fatal): /im;
const ENDING_CHARS = 600;

/** A script that was written into the line, and the errors that are bugs of its own. */
const INLINE_SCRIPT = /\b(?:python[\d.]*|node|ruby) (?:-[ce] |-? ?<<)/;
const SCRIPT_BUG =
  /^(?:Key|Index|Type|Attribute|Name|Reference|Syntax|Indentation|FileNotFound)Error\b|^Error: ENOENT\b/;
const OTHER_FILE = /File "(?!<)|^ +at (?!.*\[(?:eval|stdin))(?:.*[( ])?(?:file:\/\/)?\//m;

const opensWith = (slip: RegExp, output: string): boolean =>
  slip.test(output.slice(0, OPENING_CHARS)) && !RAN_TESTS.test(output);

/** A check that did not find the code says nothing of it. */
export const isMisplaced = (output: string): boolean => opensWith(WRONG_PLACE, output);

/** Of a command whose exit status is not known. A usage text may stand before the complaint. */
export const wasRejected = (output: string): boolean =>
  LABELLED_ERROR.test(output.slice(-ENDING_CHARS)) ||
  REJECTION.test(output.slice(0, REJECTION_CHARS)) ||
  REJECTION.test(output.slice(-REJECTION_CHARS));

/** The shell may then have run no part of the line. */
export const isUnparsed = (output: string): boolean => opensWith(UNPARSED, output);

export function isSlip(line: string, output: string, cause: string): boolean {
  if (SCRIPT_BUG.test(cause) && INLINE_SCRIPT.test(line) && !OTHER_FILE.test(output)) return true;
  return missedFolder(output) || opensWith(SLIP, output);
}
