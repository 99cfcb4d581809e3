//! What passes between the user and the main agent, in one form for hooks and transcripts.
//!
//! Much of it travels in tool calls: questions, plans, to-dos and prompts that the agent schedules.

mod answers;
mod archived;
mod todos;

pub use answers::{Answer, Choice};
pub use archived::{in_archived_call, in_archived_prompt, reads_archived};
pub use todos::TodoChange;

use crate::json_fields::JsonFields;

const QUESTION_TOOLS: [&str; 2] = ["AskUserQuestion", "request_user_input"];
const PLAN_TOOL: &str = "ExitPlanMode";
/// A tool with one of these in its name schedules its `prompt`, as `CronCreate` does.
const SCHEDULING_WORDS: [&str; 4] = ["Cron", "cron", "Schedul", "schedul"];

pub enum DialogueEvent {
    Prompt(Prompt),
    /// What the user typed while refusing or allowing a call.
    Comment(String),
    /// The answers to one call's questions.
    Answers(Vec<Answer>),
    /// The user approved this plan.
    PlanApproved(String),
    /// The agent's last message of a turn, which may be empty.
    Reply(String),
    Todos(TodoChange),
    /// The agent wrote a text that will come back as if the user had typed it.
    AgentWrote {
        /// A scheduled prompt, or one of [`Answer::forms`].
        text: String,
        /// True if it can come back in the project's other sessions.
        outlasts_session: bool,
    },
}

/// A text in the user's role that starts a turn, or was queued during one.
#[derive(Clone)]
pub struct Prompt {
    pub text: String,
    /// The host's id for the turn.
    pub turn: Option<String>,
    pub source: PromptSource,
}

/// What a host says about where a prompt came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PromptSource {
    Person,
    /// The host itself, such as its scheduler.
    Host,
    /// The host does not tell the two apart.
    Unknown,
}

/// True if a call of `tool` waits for the user to answer it.
pub fn waits_for_user(tool: &str) -> bool {
    QUESTION_TOOLS.contains(&tool) || tool == PLAN_TOOL
}

/// An agent's reply without the citations that Codex has the model add, and does not show.
pub fn shown_part_of(reply: &str) -> &str {
    let cited = reply.trim_end().strip_suffix("</oai-mem-citation>");
    cited.and_then(|it| it.rsplit_once("<oai-mem-citation>")).map_or(reply, |it| it.0.trim_end())
}

/// True if [`in_result`] can find something for `tool`.
pub(crate) fn reads_result_of(tool: &str) -> bool {
    waits_for_user(tool) || todos::TOOLS.contains(&tool)
}

/// True if [`in_call`] can find something for `tool`.
pub(crate) fn reads_call_of(tool: &str) -> bool {
    QUESTION_TOOLS.contains(&tool) || is_scheduler(tool)
}

fn is_scheduler(tool: &str) -> bool {
    SCHEDULING_WORDS.iter().any(|word| tool.contains(word))
}

/// What the arguments of a call hold, as the model wrote them.
pub(crate) fn in_call(tool: &str, input: &JsonFields<'_>) -> Vec<DialogueEvent> {
    if is_scheduler(tool) {
        return Vec::from_iter(scheduled_prompt(input));
    }
    if !QUESTION_TOOLS.contains(&tool) {
        return Vec::new();
    }
    // A model can fill in the answers itself, and a host that shows no dialog passes them on.
    let prefilled = answers::read(input, input).into_iter().flat_map(|answer| answer.forms());
    prefilled.map(|text| DialogueEvent::AgentWrote { text, outlasts_session: false }).collect()
}

/// What a call that succeeded holds.
pub(crate) fn in_result(
    tool: &str,
    input: &JsonFields<'_>,
    response: &JsonFields<'_>,
) -> Option<DialogueEvent> {
    if QUESTION_TOOLS.contains(&tool) {
        return Some(DialogueEvent::Answers(answers::read(input, response)));
    }
    if tool == PLAN_TOOL {
        // Another agent approves the plan of a subagent or a teammate.
        if response.is_true("isAgent") || response.is_true("awaitingLeaderApproval") {
            return None;
        }
        let plan = response.text("plan").or_else(|| input.text("plan"));
        return Some(DialogueEvent::PlanApproved(plan.unwrap_or_default()));
    }
    todos::read(tool, input, response).map(DialogueEvent::Todos)
}

/// The prompt of a job, as a call, a hook event or a transcript describes it.
pub(crate) fn scheduled_prompt(job: &JsonFields<'_>) -> Option<DialogueEvent> {
    let text = job.text("prompt")?;
    Some(DialogueEvent::AgentWrote { text, outlasts_session: job.is_true("durable") })
}

/// The words that the user typed in a question tool's response.
pub(crate) fn typed_in(response: &JsonFields<'_>) -> Vec<String> {
    answers::read(response, response).into_iter().filter_map(|answer| answer.typed).collect()
}
