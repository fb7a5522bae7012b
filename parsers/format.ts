/** What the watcher needs to know about a kind of transcript. Adding an agent means implementing this. */
import type { Sink } from './drafts.ts';
import type { JsonObject } from './json.ts';

export interface Layout {
  /** An environment variable that replaces `defaultRoots` or, with `isHome`, the home that they lie in. */
  rootVariable?: { name: string; commaList: boolean; isHome?: true };
  /** Relative to the user's home. */
  defaultRoots: string[];
  /** A desktop app that runs the agent with a new root for each task. */
  app?: AppLayout;
  /** A file, under the system's folder for app data, in which the agent also keeps chats that are not read. */
  unreadChats?: string;
  /** Folders and files under a root that hold transcripts; folders are searched at any depth. */
  places: string[];
  /**
   * Takes an absolute path with forward slashes. Returns null for a file that is not to be read, else a
   * key that stays the same when the agent moves or compresses the file.
   */
  identify(path: string): string | null;
  /**
   * Takes a path with forward slashes. False for a folder of the agent's other files, which is neither searched nor
   * watched.
   */
  mayHoldTranscripts?(folder: string): boolean;
  /** True if `identify` accepts files under any name, so that a name is no evidence of the format. */
  anyName?: true;
  /** For transcripts that name no directory: the directory's path with each non-alphanumeric turned to `-`. */
  directorySlug?(path: string): string | null;
  /** True if a transcript may be one JSON document, over many lines. It is read whole, and parsed like one line. */
  hasDocuments?: true;
  /** What other files say of the transcript at `path`. `read` gives a small file's text, or nothing if it is absent. */
  readSideFiles?(path: string, read: (path: string) => string | undefined): Pick<FileContext, 'cwd' | 'title'>;
  /** A folder under a root where the agent keeps a JSON file for each running process. */
  processes?: { folder: string; read(entry: JsonObject): { pid: number; sessionId: string } | null };
}

export interface AppLayout {
  /** The app's own folders, under the system's folder for app data. */
  folders: string[];
  /** Its package in the Microsoft Store, which Windows gives a folder for app data of its own. */
  windowsPackage: string;
  /** The name of the folder, in the app's own, under which all tasks lie. */
  tasks: string;
}

/** The roots that the agent's own variable names, as typed. */
export function rootsNamedIn(
  env: Record<string, string | undefined>,
  { rootVariable, defaultRoots }: Layout,
): string[] {
  const value = (rootVariable && env[rootVariable.name]) || '';
  const named = (rootVariable?.commaList ? value.split(',') : [value]).map((root) => root.trim()).filter(Boolean);
  return rootVariable?.isHome ? named.flatMap((home) => defaultRoots.map((root) => `${home}/${root}`)) : named;
}

/** A folder or file that holds transcripts of one format. */
export interface Source {
  format: Format;
  root: string;
}

export interface FileContext {
  /** Absolute, with forward slashes; empty for a stream. `backfill` accepts files under any name. */
  path: string;
  /** The time to infer for a line that offers no better one. */
  modifiedMs: number;
  /** The directory that a side file names, or the one existing directory that matches `directorySlug`. */
  cwd?: string;
  /** The session's title, from a side file. */
  title?: string;
}

/** Returning nothing means that the line was used, or is a known kind with nothing to keep. */
export type LineProblem = { skipped: string } | { unknownType: string };

/** Lets a first report take usage from a large history quickly. The lines that it needs still go through `parse`. */
export interface Skim<State = unknown> {
  /**
   * False for a line that changes neither a usage record nor its thread's directory. In place of true, it can return
   * the line as text, less any long part that the parser would not read.
   */
  select(line: Buffer, state: State): boolean | string;
  /** Removes from a parsed line what only other kinds of record use. */
  trim?(line: JsonObject): void;
  /** The JSON keys of a line's time and of its directory. Their values are only used to choose which files to read. */
  timeKey: string;
  directoryKey?: string;
  /** The remote that a file's first line names. `valueOf` gives the string that follows a key in that line. */
  remoteIn?(valueOf: (key: string) => string | undefined): string | undefined;
}

/** `State` is saved as JSON with each checkpoint. It stays small and never holds conversation text. */
export interface Format<State = unknown> {
  /** The source type in config and, for an agent's transcripts, the records' `agent`. */
  name: string;
  /**
   * Raise it when the parser makes something else of lines that it has read before, or changes its state's shape. Files
   * that were read with another revision are read again. Default 0.
   */
  revision?: number;
  layout: Layout;
  /** False if its transcripts hold no token counts, so that its cost is unknown rather than zero. */
  recordsUsage: boolean;
  /** A variable that the agent sets in the shells that it starts. */
  shellVariable: string | null;
  /** True if this line can only be from this format. Detects formats, and vets records salvaged from damage. */
  recognises(line: JsonObject): boolean;
  start(file: FileContext): State;
  /** Updates `state` in place. */
  parse(line: JsonObject, state: State, sink: Sink, file: FileContext): LineProblem | undefined;
  /** True for a line that the agent replaces while it is the last one. The checkpoint stays before it. */
  isProvisional?(line: JsonObject): boolean;
  /** Without it, every report waits until all of this format's files are read. */
  skim?: Skim<State>;
  resumeCommand?(sessionId: string): string;
  /** The main checkout, if `cwd` lies in a worktree that this agent made and its path says so. */
  worktreeOwner?(cwd: string): string | null;
}
