import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { contextOf, hook, installedProgram, type Reply } from "../plugin/client.ts";

/** The type of Piton's entries and messages in a session. */
const PITON = "piton";
/** Set by `piton init --compact`. */
const REPLACES_COMPACTION: boolean = false;

function send(ctx: ExtensionContext, name: string, fields: object): Promise<Reply | undefined> {
  const { sessionManager: session, cwd } = ctx;
  const common = {
    session_id: session.getSessionId(),
    transcript_path: session.getSessionFile(),
    cwd,
  };
  const tell = (notice: string) =>
    ctx.hasUI ? ctx.ui.notify(notice, "info") : console.error(notice);
  return hook({ hook_event_name: name, ...common, ...fields }, tell);
}

/**
 * The brief for the current context, which is stored in the session so that every request has the
 * same one. It is empty after Piton's own compaction, whose digest has it, and undefined if it is due.
 */
function storedBrief(ctx: ExtensionContext): string | undefined {
  const isBoundary = (entry: SessionEntry) =>
    entry.type === "compaction" || (entry.type === "custom" && entry.customType === PITON);
  const entry = ctx.sessionManager.getBranch().findLast(isBoundary);
  if (entry?.type === "custom") return String(entry.data);
  return entry?.type === "compaction" && entry.details === PITON ? "" : undefined;
}

export default function piton(pi: ExtensionAPI): void {
  /** Prompts that the user typed and that have yet to reach the session. */
  const typed = new Set<string>();

  async function fetchBrief(ctx: ExtensionContext, source: string): Promise<void> {
    const reply = await send(ctx, "SessionStart", { source });
    const brief = contextOf(reply);
    if (reply && (brief || source !== "resume")) pi.appendEntry(PITON, brief ?? "");
  }

  function addContext(reply: Reply | undefined): void {
    const content = contextOf(reply);
    if (content)
      pi.sendMessage({ customType: PITON, content, display: false }, { triggerTurn: false });
  }

  const command = installedProgram();
  // pi has had MCP since 0.99.
  if (command) pi.registerMcpServer?.(PITON, { command, args: ["mcp"], exposure: "direct" });

  pi.on("session_start", async (_, ctx) => {
    const hasPast = ctx.sessionManager.getEntries().some((entry) => entry.type === "message");
    await fetchBrief(ctx, hasPast ? "resume" : "startup");
  });

  pi.on("context_with_system", async ({ messages }, ctx) => {
    if (storedBrief(ctx) === undefined) await fetchBrief(ctx, "compact");
    const content = storedBrief(ctx);
    if (!content) return undefined;
    const at =
      messages.findLastIndex((it, index) => index === 0 || it.role === "compactionSummary") + 1;
    const brief = {
      role: "custom",
      customType: PITON,
      content,
      display: false,
      timestamp: 0,
    } as const;
    return { messages: messages.toSpliced(at, 0, brief) };
  });

  pi.on("input", async ({ text, source }, ctx) => {
    if (source === "extension") return;
    typed.add(text);
    addContext(await send(ctx, "UserPromptSubmit", { prompt: text, source: "user" }));
    const brief = storedBrief(ctx);
    if (!brief) return;
    const renewed = contextOf(await send(ctx, "BriefHeld", { brief }));
    if (renewed !== undefined) pi.appendEntry(PITON, renewed);
  });

  // The transcript does not tell a prompt from an extension's message or an expanded template.
  pi.on("message_start", async ({ message }, ctx) => {
    if (message.role !== "user") return;
    const { content } = message;
    const prompt =
      typeof content === "string" ? content : content.find((it) => it.type === "text")?.text;
    if (prompt && !typed.delete(prompt))
      await send(ctx, "UserPromptSubmit", { prompt, source: "system" });
  });

  pi.on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    const reply = await send(ctx, "PreToolUse", {
      tool_name: toolName,
      tool_input: input,
      tool_use_id: toolCallId,
    });
    addContext(reply);
    const { permissionDecision: decision, permissionDecisionReason: reason } =
      reply?.hookSpecificOutput ?? {};
    if (!decision) return undefined;
    if (decision === "deny") return { block: true, reason };
    if (ctx.hasUI && (await ctx.ui.confirm("Run this call?", reason ?? ""))) return undefined;
    return { block: true, reason: `${reason}\nThe user has not agreed, so the call did not run.` };
  });

  pi.on("tool_execution_end", async ({ toolCallId, isError }, ctx) => {
    if (isError) await send(ctx, "PostToolUseFailure", { tool_use_id: toolCallId });
  });

  pi.on("agent_before_settle", async ({ outcome, entries, context }, ctx) => {
    if (outcome !== "completed") return undefined;
    const last = context.contextMessages.findLast((it) => it.role === "assistant");
    const texts = last?.content.flatMap((it) => (it.type === "text" ? it.text : []));
    const content = (await send(ctx, "Stop", { last_assistant_message: texts?.join("\n") }))
      ?.reason;
    if (!content) return undefined;
    const held = { type: "custom_message", customType: PITON, content, display: true } as const;
    return { entries: [...entries, held], continue: true };
  });

  if (!REPLACES_COMPACTION) return;
  pi.on("session_before_compact", async ({ preparation, customInstructions }, ctx) => {
    const entries = ctx.sessionManager.buildContextEntries();
    const fields = { instructions: customInstructions, window: ctx.model?.contextWindow, entries };
    const { summary, firstKeptEntryId } = (await send(ctx, "Compact", fields)) ?? {};
    if (typeof summary !== "string" || !firstKeptEntryId) return undefined;
    const { tokensBefore } = preparation;
    return { compaction: { summary, firstKeptEntryId, tokensBefore, details: PITON } };
  });
}
