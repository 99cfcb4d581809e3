// Made by piton init --compact, which also rewrites it. It has Piton do Claude Code's compactions.
import type { Register, SessionMessage } from "claude-code";

const PROGRAM: string = "PITON_PATH";

// A number stands for one of the event's own messages.
type Answer = { messages?: (SessionMessage | number)[]; systemMessage?: string };

export const register: Register = (on) => {
  on("session.compact", async ($, event, next) => {
    if (event.trigger === "precompute") return { skip: "Piton compacts when it is time" };
    try {
      const stdin = JSON.stringify({
        hook_event_name: "Compact",
        session_id: await $.session.id(),
        cwd: await $.session.cwd(),
        transcript_path: (await $.session.info()).transcriptPath,
        window: (await $.session.usage()).context.window,
        agent_id: event.agentId,
        trigger: event.trigger,
        instructions: event.instructions,
        // The host gives each result up to four times, and Piton needs it once.
        messages: event.messages.map((message) => ({
          ...message,
          toolUses: message.toolUses.map(({ tool_use_id, tool, input }) => ({
            tool_use_id,
            tool,
            input,
          })),
          toolResults: message.toolResults?.map((result) => ({ ...result, result: undefined })),
        })),
      });
      const run = await $.process.run([PROGRAM, "hook", "--agent", "claude"], { stdin });
      const answer: Answer = JSON.parse(run.stdout);
      if (answer.systemMessage) $.ui.log(answer.systemMessage);
      const messages = answer.messages?.flatMap((it) =>
        typeof it === "number" ? (event.messages[it] ?? []) : it,
      );
      if (messages) return { messages };
    } catch {
      $.ui.log("Piton gave no answer, so Claude Code compacts by itself; run `piton doctor`.");
    }
    return next(event);
  });
};
