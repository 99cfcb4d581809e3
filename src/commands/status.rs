//! `piton status`: whether Piton is working here, and on what.

use std::fmt::Write;

use anyhow::Result;
use piton_hosts::diagnostics::{Diagnostics, Severity};
use piton_session::listing::enforcement::{self, Written};
use piton_session::listing::{self, Listing};
use piton_session::project;
use piton_session::rulebook::{Delivery, Rulebook};
use piton_store::{Ledger, Session};
use serde::Serialize;
use serde_json::{Map, Value};

use super::rules::files;
use super::sync::Lag;
use super::{Context, doctor};
use crate::cli::proxy::{Instance, ProxyFlags};
use crate::terminal::{self, BOLD, DIM, counted, grouped};

#[derive(Default, Serialize)]
struct Status {
    project: String,
    /// The settings files that hold Piton's hooks.
    wired: Vec<String>,
    store: String,
    rules: usize,
    pinned: usize,
    enforced: usize,
    /// The most characters that the next brief can hold.
    brief_budget: usize,
    guard: &'static str,
    /// The sentence model, if it works.
    embeddings: Option<String>,
    /// The language model that commands ask, if an endpoint is set.
    judge: Option<String>,
    sessions: usize,
    last_active: Option<String>,
    files: Vec<RuleFileSummary>,
    /// The proxy, if there is any sign of one.
    proxy: Option<ProxySummary>,
    /// How far this machine is behind the team, if there is one.
    team: Option<Lag>,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct ProxySummary {
    address: String,
    running: bool,
    /// The settings in force, or else those that `piton serve` would start with.
    settings: Map<String, Value>,
}

#[derive(Default, Serialize)]
struct RuleFileSummary {
    file: String,
    paths: Vec<String>,
    /// Its links and copies.
    other_names: Vec<String>,
    /// `host`, `on-touch`, `always`, `on-request`, `other-host`, `overridden` or `excluded`, for the
    /// first host in use that the file holds for.
    delivery: &'static str,
    /// The names and the delivery in words.
    #[serde(skip)]
    shown: (String, String),
}

pub(super) fn run(context: &Context, instance: &Instance) -> Result<()> {
    let mut status = Status {
        project: context.project.worktree_name(),
        store: project::text_of(&Ledger::path_in(&context.env.data_dir)),
        ..Status::default()
    };
    check_proxy(context, instance, &mut status)?;
    check_wiring(context, &mut status);
    check_models(context, &mut status);
    let read = context.query(|ledger| {
        ledger.verify()?;
        let rulebook = Rulebook::whole(ledger, &context.env, &context.project)?;
        let (sessions, mode) =
            (ledger.sessions(&context.project.id)?, ledger.mode(&context.project.id)?);
        let written = Written::all(ledger, &rulebook)?;
        Ok((listing::in_force(ledger, &rulebook)?, written, sessions, rulebook, mode))
    });
    match &read {
        Ok((listings, written, sessions, rulebook, mode)) => {
            status.guard = mode.name();
            count(listings, written, sessions, rulebook, &mut status);
            status.brief_budget = context.latest_conversation(&context.copy()?)?.brief_budget()?;
            match Lag::of(context) {
                Ok(lag) => status.team = lag,
                Err(error) => status.problems.push(error.to_string()),
            }
            status.problems.extend(status.team.iter().filter_map(|lag| lag.fault.clone()));
            // Reading works on a store that is locked or read-only, but capture does not.
            let can_write = Ledger::open(&context.env.data_dir, super::LOCK_TIMEOUT / 10)
                .and_then(|ledger| ledger.lock());
            status.problems.extend(can_write.err().map(|fault| fault.to_string()));
        }
        Err(fault) => status.problems.push(fault.to_string()),
    }
    if context.json {
        terminal::print_json([&status])?;
    } else {
        terminal::print(&describe(&status)?)?;
    }
    Ok(read.map(drop)?)
}

fn check_proxy(context: &Context, instance: &Instance, status: &mut Status) -> Result<()> {
    let Some(address) = super::proxy::locate(context, instance)? else { return Ok(()) };
    let (running, settings) = match crate::proxy::monitor::status(&address) {
        Ok(report) => {
            if report.code_stale {
                status.problems.push(
                    "the proxy runs a binary that has since been replaced; run `piton restart`"
                        .into(),
                );
            }
            (true, report.settings)
        }
        Err(cause) => {
            status.problems.push(format!("the proxy on {address} does not answer ({cause}); run `piton restart` or `piton serve`"));
            (
                false,
                crate::proxy::resolve::config(
                    instance,
                    &ProxyFlags::default(),
                    &context.env.data_dir,
                )?
                .shown,
            )
        }
    };
    status.proxy = Some(ProxySummary { address, running, settings });
    Ok(())
}

fn check_wiring(context: &Context, status: &mut Status) {
    let mut diagnostics = Diagnostics::default();
    status.wired = doctor::inspect_settings(context, &mut diagnostics).files;
    let problems =
        diagnostics.0.into_iter().filter(|diagnostic| diagnostic.level == Severity::Problem);
    status
        .problems
        .extend(problems.map(|it| format!("{}; {}", it.text, it.fix.unwrap_or_default())));
    if status.wired.is_empty() && status.proxy.is_none() {
        status.problems.push(format!("{}; run `piton init`", doctor::not_wired()));
    }
}

fn check_models(context: &Context, status: &mut Status) {
    let embeddings = &context.env.embeddings;
    if embeddings.is_expected() {
        match embeddings.load().and_then(|embedder| embeddings.embed(&embedder, &["a rule"])) {
            Ok(_) => status.embeddings = Some(embeddings.name.clone()),
            Err(fault) => status.problems.push(fault),
        }
    }
    status.judge = context.env.judge.as_ref().map(|endpoint| endpoint.model.clone());
}

fn count(
    listings: &[Listing],
    written: &[Written],
    sessions: &[Session],
    rulebook: &Rulebook,
    status: &mut Status,
) {
    status.rules = listings.len();
    status.pinned = listings.iter().filter(|listing| listing.rule.item.triage.pinned).count();
    status.enforced = listings.iter().filter(|listing| listing.is_enforced()).count();
    status.sessions = sessions.len();
    status.last_active = sessions.first().map(|session| terminal::timestamp(session.active_at));
    for source in rulebook.sources.iter().filter(|source| source.is_file()) {
        let holding = rulebook.hosts.iter().find(|host| source.audience.holds_for.contains(**host));
        let mut how = files::how_delivered(source, &rulebook.hosts);
        if source.is_check_file {
            let is_own =
                |it: &Listing| it.file.as_ref() == Some(&source.name) && it.paths.is_empty();
            let rules =
                if listings.iter().any(is_own) { format!("; rules {how}") } else { String::new() };
            how = enforcement::summary(written) + &rules;
        }
        status.files.push(RuleFileSummary {
            file: source.name.clone(),
            paths: source.scope.patterns(),
            other_names: source.other_names.clone(),
            delivery: match source.delivery(*holding.unwrap_or(&rulebook.hosts[0])) {
                Delivery::Host => "host",
                Delivery::HostOnTouch | Delivery::OnTouch => "on-touch",
                Delivery::Always => "always",
                Delivery::OnRequest => "on-request",
                Delivery::OtherHost => "other-host",
                Delivery::Overridden => "overridden",
            },
            shown: (files::all_names(source), how),
        });
    }
    status.files.extend(rulebook.excluded.iter().map(|name| RuleFileSummary {
        file: name.clone(),
        delivery: "excluded",
        shown: (name.clone(), files::how_excluded(name)),
        ..RuleFileSummary::default()
    }));
    status.problems.extend(rulebook.warnings.iter().map(|warning| warning.text.clone()));
}

fn describe(status: &Status) -> Result<String> {
    let wired = if status.wired.is_empty() { "no".into() } else { status.wired.join(", ") };
    let last_active =
        status.last_active.as_ref().map(|at| format!(", last active {at}")).unwrap_or_default();
    let matching = match &status.embeddings {
        Some(model) => format!("by words, and by meaning with {model}"),
        None => "by words; `piton model fetch` adds meaning".into(),
    };
    let triage = match &status.judge {
        Some(model) => format!("built in; commands also ask PITON_LLM_URL ({model})"),
        None => "built in".into(),
    };
    let proxy = match &status.proxy {
        Some(ProxySummary { address, running: true, .. }) => format!("running on http://{address}"),
        _ => "not running".into(),
    };
    let mut text = String::new();
    for (label, value) in [
        ("Project", status.project.clone()),
        ("Wired", wired),
        ("Store", status.store.clone()),
        (
            "Rules",
            format!(
                "{}, {} of them pinned and {} enforced",
                status.rules, status.pinned, status.enforced
            ),
        ),
        ("Brief", format!("up to {} characters", grouped(status.brief_budget as i64))),
        ("Guard", status.guard.to_owned()),
        ("Matching", matching),
        ("Triage", triage),
        ("Sessions", format!("{}{last_active}", status.sessions)),
        ("Proxy", proxy),
    ] {
        writeln!(text, "{BOLD}{label:9}{BOLD:#} {}", terminal::inert(&value))?;
    }
    if let Some(lag) = &status.team {
        writeln!(text, "{BOLD}{:9}{BOLD:#} {}", "Team", terminal::inert(&lag.describe()))?;
    }
    if let Some(ProxySummary { running, settings, .. }) = &status.proxy {
        let heading =
            if *running { "The proxy's settings" } else { "What `piton serve` would start with" };
        writeln!(text, "\n{BOLD}{heading}{BOLD:#}")?;
        for (flag, value) in settings {
            let value = match value {
                Value::String(text) => text.clone(),
                Value::Null if flag == "threshold" => "by model".into(),
                Value::Null | Value::Bool(false) => "off".into(),
                Value::Bool(true) => "on".into(),
                number => number.to_string(),
            };
            writeln!(text, "  {}", terminal::inert(&format!("{flag:19} {value}")))?;
        }
    }
    if !status.files.is_empty() {
        writeln!(text, "\n{BOLD}{}{BOLD:#}", counted(status.files.len(), "rule file"))?;
    }
    for RuleFileSummary { shown: (file, how), .. } in &status.files {
        writeln!(text, "  {}  {DIM}{}{DIM:#}", terminal::inert(file), terminal::inert(how))?;
    }
    if !status.problems.is_empty() {
        writeln!(text, "\n{BOLD}{}{BOLD:#}", counted(status.problems.len(), "problem"))?;
    }
    for problem in &status.problems {
        writeln!(text, "  {}", terminal::inert(problem))?;
    }
    Ok(text)
}
