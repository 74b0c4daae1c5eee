/** The flags of `mcptape test`. */
export interface Options {
  /** "once" records if there is no tape, "new" adds what it lacks, and "all" records afresh. */
  record?: "once" | "new" | "all";
  ordered?: boolean;
  allowUnused?: boolean;
  allowRepeats?: boolean;
  /** Values that differ in each run, such as a temporary folder. */
  vars?: Record<string, string>;
  /** Each is written `KIND[,times=N] if EXPR`. */
  faults?: string[];
  /** Any other flags, such as `["--timing", "recorded"]`. */
  flags?: string[];
}

/** A request of the agent's with its answer. Secrets are hidden, as on a tape. */
export interface Call {
  server: string;
  method: string;
  /** The tool, prompt or resource. */
  name?: string;
  status: "ok" | "error" | "tool error" | "input required" | "cancelled" | "no answer";
  params?: { arguments?: Record<string, unknown>; [key: string]: unknown };
  result?: Record<string, unknown>;
  error?: { code: number; message: string; data?: unknown };
}

export interface Tape {
  /** The variables to add for an agent that starts `mcptape record` by itself. */
  env: Record<string, string>;
  /** Returns what an SDK's stdio transport is to start in the place of a server. */
  server(
    name: string,
    server: { command: string; args?: string[]; env?: Record<string, string> },
  ): { command: string; args: string[]; env: Record<string, string> };
  /** Returns the calls that have been made so far, in order, without lists, pings and handshakes. */
  calls(): Promise<Call[]>;
}

/** What is used of a test's context in `node:test`. */
export interface NodeContext {
  after(hook: () => Promise<void>): void;
  readonly passed?: boolean;
}

/** What is used of a test's context in Vitest. */
export interface VitestContext {
  onTestFinished(hook: () => Promise<void>): void;
  task: { result?: { state?: string } };
}

/**
 * Replays the tape at `path` for the rest of a test, or records it if it does not exist. The verdict is given when
 * the test ends, and a test that does not pass writes no tape.
 */
export function useTape(context: NodeContext | VitestContext, path: string | URL, options?: Options): Promise<Tape>;
