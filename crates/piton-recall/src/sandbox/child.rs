//! The child's side: the engine, and the functions through which a script reaches out of it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{io, process, thread};

use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Exception, Function, Object, Persistent, Promise, Runtime, Value};

use super::protocol::{self, Reading, ToChild, ToParent};
use super::{Output, SandboxLimits};
use crate::text::start_of;

const PRELUDE: &str = include_str!("prelude.js");
const HISTORY: &str = include_str!("history.js");
const SCRIPT_STACK: usize = 2 << 20;
/// Texts that a script has read are kept within a small part of its memory.
const MEMORY_PER_CACHED_CHARACTER: usize = 16;
const MAX_ERROR_LEN: usize = 600;

/// Serves the [`Sandbox`](super::Sandbox) at the other end of standard input and output.
pub fn serve_sandbox() -> io::Result<()> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        _ = protocol::messages(io::stdin().lock()).try_for_each(|request| sender.send(request));
        // The parent is gone, so nobody else would stop a script.
        process::exit(0);
    });
    // The main thread's stack may be smaller than the engine's limit.
    let engine = thread::Builder::new().stack_size(4 * SCRIPT_STACK).spawn(|| serve(requests))?;
    engine.join().map_err(|_| io::Error::other("the engine crashed"))?
}

fn serve(requests: Receiver<ToChild>) -> io::Result<()> {
    let Ok(ToChild::Start { limits, passages }) = requests.recv() else { return Ok(()) };
    let parent = Rc::new(ParentLink {
        requests,
        limits,
        deadline: Cell::default(),
        output: RefCell::default(),
        printed: Cell::default(),
    });
    let engine = Engine::new(&parent, passages).map_err(io::Error::other)?;
    while let Ok(ToChild::Run { code, time }) = parent.requests.recv() {
        protocol::send(io::stdout(), &engine.run(&code, time))?;
    }
    Ok(())
}

/// State outside the JavaScript engine, which therefore survives a script's failure.
struct ParentLink {
    requests: Receiver<ToChild>,
    limits: SandboxLimits,
    deadline: Cell<Option<Instant>>,
    output: RefCell<Output>,
    /// The number of characters printed, including those that were dropped.
    printed: Cell<usize>,
}

impl ParentLink {
    fn is_late(&self) -> bool {
        self.deadline.get().is_some_and(|deadline| Instant::now() > deadline)
    }

    fn write(&self, text: &str) {
        let room = self.limits.output.saturating_sub(self.printed.get());
        self.output.borrow_mut().text += start_of(text, room);
        self.printed.set(self.printed.get().saturating_add(text.chars().count()));
    }

    fn take_output(&self) -> Output {
        let mut output = self.output.take();
        output.text.truncate(output.text.trim_end().len());
        if let cut @ 1.. = self.printed.take().saturating_sub(self.limits.output) {
            output.text += &format!("\n[{cut} more characters were cut; print less]");
        }
        output
    }

    fn ask(&self, prompts: Vec<String>) -> Result<Vec<String>, String> {
        protocol::send(io::stdout(), &ToParent::Prompts(prompts)).map_err(|it| it.to_string())?;
        let Ok(ToChild::Replies { replies, waited }) = self.requests.recv() else {
            return Err("no reply came".into());
        };
        self.deadline.set(self.deadline.get().map(|deadline| deadline + waited));
        replies
    }

    /// Waiting for the history counts as the script's time.
    fn read<'js>(&self, ctx: &Ctx<'js>, reading: Reading) -> rquickjs::Result<Value<'js>> {
        if self.is_late() {
            return Err(Exception::throw_message(ctx, "the time is up"));
        }
        protocol::send(io::stdout(), &ToParent::Read(reading))?;
        let batch = match self.requests.recv() {
            Ok(ToChild::Batch(batch)) => batch,
            _ => Err("no reply came".into()),
        };
        let batch = batch.map_err(|error| Exception::throw_message(ctx, &error))?;
        ctx.json_parse(serde_json::to_vec(&batch).map_err(io::Error::from)?)
    }
}

struct Engine {
    /// What the prelude returned. It must be dropped before the context.
    prelude: Persistent<Object<'static>>,
    context: Context,
    parent: Rc<ParentLink>,
}

impl Engine {
    fn new(parent: &Rc<ParentLink>, passages: usize) -> rquickjs::Result<Self> {
        let runtime = Runtime::new()?;
        let context = Context::full(&runtime)?;
        let prelude = context.with(|ctx| {
            let (writer, asker, answerer) = (parent.clone(), parent.clone(), parent.clone());
            let write = Function::new(ctx.clone(), move |text: String| writer.write(&text))?;
            let ask = Function::new(ctx.clone(), move |ctx: Ctx<'_>, prompts: Vec<String>| {
                asker.ask(prompts).map_err(|error| Exception::throw_message(&ctx, &error))
            })?;
            let finish = Function::new(ctx.clone(), move |text: String| {
                answerer.output.borrow_mut().answer = Some(text);
            })?;
            let history = history_globals(&ctx, parent, passages)?;
            let prelude: Object =
                ctx.eval::<Function, _>(PRELUDE)?.call((write, ask, finish, history))?;
            rquickjs::Result::Ok(Persistent::save(&ctx, prelude))
        })?;
        let clock = parent.clone();
        runtime.set_interrupt_handler(Some(Box::new(move || clock.is_late())));
        runtime.set_max_stack_size(SCRIPT_STACK);
        runtime.set_memory_limit(parent.limits.memory);
        Ok(Self { prelude, context, parent: parent.clone() })
    }

    fn function<'js>(&self, ctx: &Ctx<'js>, name: &str) -> rquickjs::Result<Function<'js>> {
        self.prelude.clone().restore(ctx)?.get(name)
    }

    fn run(&self, code: &str, time: Duration) -> ToParent {
        self.parent.deadline.set(Some(Instant::now() + time));
        let result = self
            .context
            .with(|ctx| self.evaluate(&ctx, code).map_err(|error| self.describe(&ctx, error)));
        let output = self.parent.take_output();
        let has_work = self.context.runtime().is_job_pending();
        match result {
            Ok(()) => ToParent::Done(output),
            Err(_) if self.parent.is_late() && has_work => ToParent::Stuck,
            Err(_) if self.parent.is_late() => ToParent::Interrupted { printed: output.text },
            Err(Some(error)) => ToParent::Threw { error, printed: output.text },
            Err(None) => ToParent::OutOfMemory,
        }
    }

    fn evaluate(&self, ctx: &Ctx<'_>, code: &str) -> rquickjs::Result<()> {
        let code: String = self.function(ctx, "prepare")?.call((code,))?;
        let mut options = EvalOptions::default();
        options.strict = false;
        // Models write `await llm(…)` out of habit.
        options.promise = true;
        options.filename = Some("script".into());
        let completion: Object = ctx.eval_with_options::<Promise, _>(code, options)?.finish()?;
        let mut value: Value = completion.get("value")?;
        if let Some(promise) = value.as_promise() {
            value = promise.finish()?;
        }
        if let Err(error) = ctx.drain_jobs() {
            return Err(ctx.throw(error.into_value(ctx)?));
        }
        self.function(ctx, "conclude")?.call((value,))
    }

    /// Describes a script's error. `None` means that memory ran out.
    fn describe(&self, ctx: &Ctx<'_>, error: rquickjs::Error) -> Option<String> {
        match error {
            rquickjs::Error::Exception => {}
            rquickjs::Error::Allocation => return None,
            rquickjs::Error::WouldBlock => return Some("a promise can never be settled".into()),
            error => return Some(error.to_string()),
        }
        // The engine throws null when it has no room even for an error.
        let thrown = Some(ctx.catch()).filter(|thrown| !thrown.is_null())?;
        let text: String = self.function(ctx, "describe").ok()?.call((thrown,)).ok()?;
        let is_memory = text.starts_with("InternalError: out of memory");
        if is_memory { None } else { Some(start_of(&text, MAX_ERROR_LEN).into()) }
    }
}

/// An object with `history` and `grep`.
fn history_globals<'js>(
    ctx: &Ctx<'js>,
    parent: &Rc<ParentLink>,
    passages: usize,
) -> rquickjs::Result<Object<'js>> {
    let (reader, searcher) = (parent.clone(), parent.clone());
    let read = Function::new(ctx.clone(), move |ctx: Ctx<'js>, positions, with_text| {
        reader.read(&ctx, Reading::Passages { positions, with_text })
    })?;
    let search = Function::new(ctx.clone(), move |ctx: Ctx<'js>, source, flags, start| {
        searcher.read(&ctx, Reading::Lines { source, flags, start })
    })?;
    let cache_size = parent.limits.memory / MEMORY_PER_CACHED_CHARACTER;
    ctx.eval::<Function, _>(HISTORY)?.call((passages, cache_size, read, search))
}
