// Made by piton init, which rewrites this file. `piton uninstall` removes it.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";

// `piton init` fills in these two.
const PROGRAM: string = "piton";
const AGENT: string = "";

const TIMEOUT_MS = 10_000;
/** A hook that hangs twice in a row is left alone for this long. */
const PAUSE_MS = 60_000;

/** An answer of `piton hook`, which has the format of Claude Code's hooks. */
export interface Reply {
  hookSpecificOutput?: {
    additionalContext?: string;
    permissionDecision?: "deny" | "ask";
    permissionDecisionReason?: string;
  };
  /** Why the turn must go on. */
  reason?: string;
  /** What to put in place of the turns that a compaction removes. */
  summary?: string;
  firstKeptEntryId?: string;
  systemMessage?: string;
}

let hasWarned = false;
let timeouts = 0;
let pausedUntil = 0;

/** The text for the agent in a reply. */
export function contextOf(reply: Reply | undefined): string | undefined {
  return reply?.hookSpecificOutput?.additionalContext;
}

/** The binary's path, unless it is gone. */
export function installedProgram(): string | undefined {
  return existsSync(PROGRAM) ? PROGRAM : undefined;
}

/** Passes an event to Piton. Never throws: after a fault there is no reply, and the agent goes on. */
export async function hook(
  event: object,
  tell: (notice: string) => void,
): Promise<Reply | undefined> {
  if (Date.now() < pausedUntil) return undefined;
  try {
    const reply: Reply = JSON.parse((await run(JSON.stringify(event))).trim() || "{}");
    if (reply.systemMessage) tell(reply.systemMessage);
    return reply;
  } catch {
    if (!hasWarned)
      tell(`Piton: ${PROGRAM} is gone or fails, so your rules may not hold. Run \`piton doctor\`.`);
    hasWarned = true;
    return undefined;
  }
}

function run(input: string): Promise<string> {
  const options = {
    timeout: TIMEOUT_MS,
    killSignal: "SIGKILL",
    maxBuffer: 64 << 20,
    windowsHide: true,
  } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(
      PROGRAM,
      ["hook", "--agent", AGENT, "--unlimited"],
      options,
      (error, output) => {
        timeouts = error?.killed ? timeouts + 1 : 0;
        if (timeouts > 1) pausedUntil = Date.now() + PAUSE_MS;
        if (error) reject(error);
        else resolve(output);
      },
    );
    // One that does not read its input is judged by its answer.
    child.stdin?.on("error", () => {}).end(input);
  });
}
