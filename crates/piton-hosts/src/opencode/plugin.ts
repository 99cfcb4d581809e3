import { setTimeout } from "node:timers/promises";
import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import type { Message, Part } from "@opencode-ai/sdk";
import { contextOf, hook, installedProgram, type Reply } from "../plugin/client.ts";

/** Keeps an event within the hook's limit. Older messages were archived while they were recent. */
const MAX_MESSAGES = 2000;
const EXIT_TIMEOUT_MS = 15_000;
const IS_HEADLESS = process.argv.includes("run");

type History = { info: Message; parts: Part[] }[];
type SessionInfo = { parentID?: string; metadata?: { piton?: Brief } };

/** It is stored with its session, so that every request has the same one until a compaction. */
interface Brief {
  session: string;
  /** The id of the summary that it follows, or empty. */
  after: string;
  text: string;
}

class Session {
  /** Context that goes out with the next tool result or prompt. */
  pending: string[] = [];
  /** The slash command that the next prompt is expanded from. */
  command: string | undefined;
  isCompacting = false;
  private isStarted = false;

  constructor(
    private readonly host: PluginInput,
    private readonly id: string,
    /** The user's session, if this one is a subagent's. */
    readonly root: string | undefined,
    private brief: Brief | undefined,
  ) {}

  /** Passes an event to Piton, and keeps any context in its reply for the agent. */
  async report(name: string, fields: object): Promise<Reply | undefined> {
    const reply = await this.send(name, fields);
    const context = contextOf(reply);
    if (context) this.pending.push(context);
    return reply;
  }

  async hearPrompt(parts: Part[]): Promise<void> {
    if (!this.isStarted) await this.start();
    const typed = this.command ? [{ text: this.command }] : parts.filter(isText);
    this.command = undefined;
    await this.report("UserPromptSubmit", { parts: typed, is_headless: IS_HEADLESS });
  }

  async renewBrief(): Promise<void> {
    if (!this.brief?.text) return;
    const renewed = contextOf(await this.send("BriefHeld", { brief: this.brief.text }));
    if (renewed !== undefined) await this.keepBrief(this.brief.after, renewed);
  }

  async briefFor(history: History): Promise<string | undefined> {
    const after = summaryIn(history);
    if (this.brief?.after !== after) {
      const reply = await this.send("SessionStart", { source: "compact" });
      if (reply) await this.keepBrief(after, contextOf(reply));
    }
    return this.brief?.text;
  }

  async endTurn(): Promise<void> {
    const { info, parts = [] } = (await this.archive()).at(-1) ?? {};
    if (this.root || info?.role !== "assistant" || info.finish !== "stop" || info.summary) return;
    const texts = parts.filter(isText).map((part) => part.text);
    const text = (await this.send("Stop", { last_assistant_message: texts.join("\n") }))?.reason;
    if (!text) return;
    if (IS_HEADLESS) {
      return console.error(
        `Piton: \`run\` ends with its turn, so the agent did not get this:\n${text}`,
      );
    }
    const model = { providerID: info.providerID, modelID: info.modelID };
    const held = { type: "text", text, synthetic: true } as const;
    const body = { agent: info.mode, model, parts: [held] };
    await attempt(this.host.client.session.promptAsync({ path: { id: this.id }, body }));
  }

  async archive(): Promise<History> {
    const request = { path: { id: this.id }, query: { limit: MAX_MESSAGES } };
    const history = (await attempt(this.host.client.session.messages(request))) ?? [];
    if (history.length) await this.send("History", { messages: history.map(withoutBulk) });
    return history;
  }

  private async start(): Promise<void> {
    this.isStarted = true;
    const past = await this.archive();
    const reply = await this.send("SessionStart", { source: past.length ? "resume" : "startup" });
    const brief = contextOf(reply);
    if (brief || (reply && !past.length)) await this.keepBrief(summaryIn(past), brief);
  }

  private async keepBrief(after: string, text = ""): Promise<void> {
    const { host, id } = this;
    this.brief = { session: id, after, text };
    const body: object = { metadata: { ...(await infoOf(host, id)).metadata, piton: this.brief } };
    await attempt(host.client.session.update({ path: { id }, body }));
  }

  private send(name: string, fields: object): Promise<Reply | undefined> {
    const { host, id, root } = this;
    const common = { session_id: root ?? id, agent_id: root && id, cwd: host.directory };
    return hook({ hook_event_name: name, ...common, ...fields }, (message) => {
      if (IS_HEADLESS) console.error(message);
      else attempt(host.client.tui.showToast({ body: { message, variant: "info" } }));
    });
  }
}

export default async function piton(host: PluginInput): Promise<Hooks> {
  const sessions = new Map<string, Promise<Session>>();
  let turnEnds: Promise<unknown> = Promise.resolve();

  async function open(id: string): Promise<Session> {
    const { parentID, metadata } = await infoOf(host, id);
    const root = parentID && ((await sessionOf(parentID)).root ?? parentID);
    // A fork has a copy of its parent's.
    const brief = metadata?.piton?.session === id ? metadata.piton : undefined;
    return new Session(host, id, root, brief);
  }

  function sessionOf(id: string): Promise<Session> {
    const session = sessions.get(id) ?? open(id);
    sessions.set(id, session);
    return session;
  }

  return {
    async config(config) {
      const program = installedProgram();
      if (!program) return;
      config.mcp = { piton: { type: "local", command: [program, "mcp"] }, ...config.mcp };
    },

    async "command.execute.before"({ sessionID, command, arguments: words }) {
      (await sessionOf(sessionID)).command = `/${command} ${words}`;
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await sessionOf(sessionID);
      if (!session.root) await session.hearPrompt(parts);
      await session.renewBrief();
      const text = session.pending.splice(0).join("\n\n");
      // Parts are ordered by their ids.
      if (text) parts.push(syntheticPart(`${parts.at(-1)?.id ?? "prt_"}p`, message, text));
    },

    async "experimental.session.compacting"({ sessionID }) {
      const session = await sessionOf(sessionID);
      session.isCompacting = true;
      await session.archive();
    },

    // Unlike the system prompt's hook, this one is not called for a title.
    async "experimental.chat.messages.transform"(_, { messages }) {
      const [first] = messages;
      if (!first) return;
      const session = await sessionOf(first.info.sessionID);
      const text = session.isCompacting ? undefined : await session.briefFor(messages);
      session.isCompacting = false;
      if (!text) return;
      const brief = syntheticPart("prt_piton", first.info, text);
      messages[0] = { ...first, parts: [brief, ...first.parts] };
    },

    async "tool.execute.before"({ sessionID, tool, callID }, { args }) {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const reply = await (await sessionOf(sessionID)).report("PreToolUse", call);
      const reason = reply?.hookSpecificOutput?.permissionDecisionReason;
      if (reason) throw new Error(reason);
    },

    async "tool.execute.after"({ sessionID, tool, callID, args }, result) {
      // An MCP tool's result has another form, and a failed subtask has none.
      if (typeof result?.output !== "string") return;
      const session = await sessionOf(sessionID);
      if (tool === "bash" && result.metadata?.exit !== 0) {
        await session.report("PostToolUseFailure", { tool_use_id: callID });
      } else if (!session.root && (tool === "question" || tool === "todowrite")) {
        const call = { tool_name: tool, tool_input: args, tool_response: result.metadata };
        await session.report("PostToolUse", call);
      }
      result.output = [result.output, ...session.pending.splice(0)].join("\n\n");
    },

    async event({ event }) {
      if (event.type === "session.idle") {
        const ended = sessionOf(event.properties.sessionID).then((session) => session.endTurn());
        turnEnds = Promise.allSettled([turnEnds, ended]);
      } else if (event.type === "message.part.updated") {
        const { part } = event.properties;
        if (part.type !== "tool" || part.state.status !== "error") return;
        const session = await sessionOf(part.sessionID);
        await session.report("PostToolUseFailure", { tool_use_id: part.callID });
      }
    },

    // Nothing else waits for an event's handler.
    async dispose() {
      await Promise.race([turnEnds, setTimeout(EXIT_TIMEOUT_MS, undefined, { ref: false })]);
    },
  };
}

/** The answer of opencode's server. Its faults must not stop the agent. */
async function attempt<T>(request: Promise<{ data?: T }>): Promise<T | undefined> {
  return (await request.catch(() => undefined))?.data;
}

async function infoOf({ client }: PluginInput, id: string): Promise<SessionInfo> {
  return (await attempt(client.session.get({ path: { id } }))) ?? {};
}

function isText(part: Part): part is Extract<Part, { type: "text" }> {
  return part.type === "text";
}

function syntheticPart(id: string, { sessionID, id: messageID }: Message, text: string): Part {
  return { id, sessionID, messageID, type: "text", text, synthetic: true };
}

/** The id of the latest summary, or empty. */
function summaryIn(history: History): string {
  const ids = history.flatMap(({ info }) =>
    info.role === "assistant" && info.summary && info.finish && !info.error ? info.id : [],
  );
  return ids.sort().at(-1) ?? "";
}

/** Leaves out images, diffs and copies of output, which Piton does not read. */
function withoutBulk({ info, parts }: History[number]): object {
  const slim = parts.flatMap((part): object[] => {
    if (part.type !== "tool") return isText(part) || part.type === "reasoning" ? [part] : [];
    const exit = "metadata" in part.state ? part.state.metadata?.exit : undefined;
    return [{ ...part, state: { ...part.state, metadata: { exit }, attachments: null } }];
  });
  return { info: { ...info, summary: info.summary === true }, parts: slim };
}
