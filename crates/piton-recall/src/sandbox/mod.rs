//! Runs model-written JavaScript over a history.
//!
//! The engine is given no way to reach files, the network or variables. It runs in a child process
//! all the same, since only a process can be stopped in the middle of a built-in function, or crash
//! without harm. This module is the parent's side.

mod child;
mod js_regex;
mod library;
mod protocol;

use std::io::{self, BufReader};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

pub use child::serve_sandbox;
use library::Library;
use protocol::{ToChild, ToParent};
use serde::{Deserialize, Serialize};

use crate::History;

/// What a script can use, for the model that writes it.
pub const SCRIPT_GLOBALS: &str = "\
Scripts are plain JavaScript, with no files, network or modules. Variables last from one script to \
the next, and the last expression's value is printed. Globals:
- history: an array of passages {ref, session, role, tool, at, text}, oldest first. A text may have \
many lines.
- grep(pattern): every line that matches a RegExp (or its source), as {ref, session, role, tool, \
at, line}. It uses an index, so prefer it to a loop over the texts.
- print(...values), console.log: show values. Long output is cut, so print counts and samples.
- llm(prompt): a sub-model's reply. It sees only the prompt, so put the text in it. \
llmBatch(prompts): the replies to many, asked at once, in order. Both throw if there is no sub-model.
- answer(text): give the final answer.";

/// How long past its time limit a child may take to stop by itself, and so keep its variables.
const GRACE: Duration = Duration::from_secs(2);

/// The resource limits for scripts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SandboxLimits {
    /// The time limit for each script, not counting waits for a sub-model.
    pub time: Duration,
    /// The memory limit in bytes.
    pub memory: usize,
    /// The characters that are kept of what each script prints.
    pub output: usize,
}

impl Default for SandboxLimits {
    fn default() -> Self {
        Self { time: Duration::from_secs(30), memory: 1 << 30, output: 8000 }
    }
}

/// The model behind `llm` and `llmBatch`.
pub trait SubModel {
    /// One reply for each prompt, in order. An error is thrown in the script.
    fn complete(&self, prompts: &[String]) -> Result<Vec<String>, String>;
}

/// The result of a script that ran to its end.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    /// What it printed, then its last value.
    pub text: String,
    /// What it passed to `answer`.
    pub answer: Option<String>,
}

/// Why a sandbox did not start, or a script did not finish. [`Sandbox::is_alive`] tells whether the
/// sandbox can still be used.
#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    /// The process could not be spawned.
    #[error("cannot start the sandbox: {0}")]
    Start(io::Error),
    /// The history could not be read.
    #[error("{0}")]
    History(String),
    /// The script threw, or was interrupted. Its variables are kept.
    #[error("{error}{}{printed}", if printed.is_empty() { "" } else { "\nIt had printed:\n" })]
    Script {
        /// What went wrong.
        error: String,
        /// The output until then.
        printed: String,
    },
    /// The process is gone.
    #[error("{0}; the variables are lost, and a new sandbox is needed")]
    Lost(String),
}

/// A JavaScript context that can read a history and lasts from script to script.
pub struct Sandbox {
    child: Child,
    input: ChildStdin,
    messages: Receiver<ToParent>,
    limits: SandboxLimits,
    library: Library,
    is_alive: bool,
}

impl Sandbox {
    /// Starts `program`, which must call [`serve_sandbox`]. Scripts see the passages that the
    /// history has now.
    pub fn start(
        mut program: Command,
        history: &dyn History,
        limits: SandboxLimits,
    ) -> Result<Self, SandboxError> {
        let library = Library::new(history.list().map_err(SandboxError::History)?, limits.memory);
        program.env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = program.spawn().map_err(SandboxError::Start)?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (sender, messages) = mpsc::sync_channel(1);
        thread::spawn(move || {
            protocol::messages(BufReader::new(output)).try_for_each(|message| sender.send(message))
        });
        let passages = library.passages.count();
        let mut sandbox = Self { child, input, messages, limits, library, is_alive: true };
        sandbox.send(&ToChild::Start { limits, passages })?;
        Ok(sandbox)
    }

    pub fn run(
        &mut self,
        code: &str,
        sub_model: Option<&dyn SubModel>,
    ) -> Result<Output, SandboxError> {
        self.run_within(self.limits.time, code, sub_model)
    }

    /// Whether it can run another script.
    pub fn is_alive(&self) -> bool {
        self.is_alive
    }

    /// How many passages there are, and the bytes of their texts.
    pub fn size(&self) -> Result<(usize, usize), SandboxError> {
        let passages = &self.library.passages;
        Ok((passages.count(), passages.bytes().map_err(SandboxError::History)?))
    }

    pub(crate) fn run_within(
        &mut self,
        time: Duration,
        code: &str,
        sub_model: Option<&dyn SubModel>,
    ) -> Result<Output, SandboxError> {
        let overrun = format!("the script ran past its time limit of {:.1} s", time.as_secs_f64());
        self.send(&ToChild::Run { code: code.into(), time })?;
        let mut deadline = Instant::now() + time + GRACE;
        loop {
            match self.messages.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(ToParent::Done(output)) => return Ok(output),
                Ok(ToParent::Prompts(prompts)) => deadline += self.relay(&prompts, sub_model)?,
                Ok(ToParent::Read(reading)) => {
                    let batch = self.library.answer(&reading);
                    self.send(&ToChild::Batch(batch))?;
                }
                Ok(ToParent::Threw { error, printed }) => {
                    return Err(SandboxError::Script { error, printed });
                }
                Ok(ToParent::Interrupted { printed }) => {
                    return Err(SandboxError::Script { error: overrun, printed });
                }
                Ok(ToParent::Stuck) | Err(RecvTimeoutError::Timeout) => {
                    return Err(self.end(&overrun));
                }
                Ok(ToParent::OutOfMemory) => {
                    let limit = self.limits.memory >> 20;
                    return Err(
                        self.end(&format!("the script ran out of its {limit} MB of memory"))
                    );
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(self.end("the sandbox crashed"));
                }
            }
        }
    }

    /// Passes a script's prompts to the sub-model and its replies back. Returns how long that took.
    fn relay(
        &mut self,
        prompts: &[String],
        sub_model: Option<&dyn SubModel>,
    ) -> Result<Duration, SandboxError> {
        let asked = Instant::now();
        let replies = match sub_model {
            Some(model) => model.complete(prompts),
            None => Err("there is no sub-model here; print the text and read it yourself".into()),
        };
        let waited = asked.elapsed();
        self.send(&ToChild::Replies { replies, waited }).map(|()| waited)
    }

    fn send(&mut self, message: &ToChild) -> Result<(), SandboxError> {
        protocol::send(&self.input, message).map_err(|_| self.end("the sandbox has ended"))
    }

    fn end(&mut self, cause: &str) -> SandboxError {
        self.kill();
        SandboxError::Lost(cause.into())
    }

    fn kill(&mut self) {
        self.is_alive = false;
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.kill();
    }
}
