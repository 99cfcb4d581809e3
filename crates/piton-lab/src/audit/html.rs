//! An audit as one page that loads nothing and runs nothing. The template escapes every text.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use piton_core::display::abridged;
use piton_store::Micros;

use super::text::{Moment, minute};
use super::{AuditReport, AuditedCompaction, AuditedFate, AuditedSession, WrittenReport};

const MAX_QUOTE_LEN: usize = 600;
/// A longer list of calls starts folded.
const MAX_OPEN_CALLS: usize = 5;

pub fn render(AuditReport { written, sessions, totals }: &AuditReport) -> String {
    let figures = [
        (totals.compactions, "compactions", ""),
        (totals.kept, "rules kept", "kept"),
        (totals.reworded, "perhaps reworded", "reworded"),
        (totals.dropped, "dropped", "dropped"),
        (totals.unknown, "unknown", "unknown"),
        (totals.violations, "calls broke a rule", "dropped"),
    ];
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Piton audit" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                (of_written(written))
                h1 { "What compaction did to your rules" }
                p { (totals.sentences().join(" ")) }
                ul.figures {
                    @for (count, label, class) in figures { li { b class=(class) { (count) } (label) } }
                }
                @for (index, session) in sessions.iter().enumerate().rev() { (of_session(index, session)) }
                @if let Some(coverage) = written.coverage() { section { p { (coverage) } } }
            }
        }
    };
    page.into_string()
}

fn of_written(report: &WrittenReport) -> Markup {
    html! {
        h1 { "How often your written rules were broken" }
        p { (report.summary()) }
        p.dim { (report.caveats().join(" ")) }
        @for broken in &report.broken {
            article {
                h3 { span.dropped { (broken.frequency()) } " " small { (broken.origin()) } }
                p { q { (abridged(&broken.rule.text, MAX_QUOTE_LEN)) } }
                details open[broken.hits.len() <= MAX_OPEN_CALLS] {
                    summary { "The calls, the latest first" }
                    table {
                        @for hit in &broken.hits {
                            tr {
                                th.dim { (minute(hit.at)) }
                                td {
                                    (abridged(&hit.deed, MAX_QUOTE_LEN))
                                    @if let Some(cause) = hit.cause() { div.dim { (cause) } }
                                    @if !hit.prompt.is_empty() { div.dim { "You had said: " q { (hit.prompt) } } }
                                }
                                td.dim title=(hit.session) { (hit.short_session()) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn of_session(index: usize, session: &AuditedSession) -> Markup {
    let moments = session.moments();
    let said = session.rules.iter().map(|(at, _)| *at);
    let mut times: Vec<Micros> = said.chain(moments.iter().map(|(at, _)| *at)).collect();
    times.sort_unstable();
    times.dedup();
    // By order and not by the clock, since a session may rest for days.
    let left = |at: Micros| {
        let place = times.partition_point(|&other| other < at);
        format!("left:{:.2}%", 100.0 * (place as f64 + 0.5) / times.len() as f64)
    };
    html! {
        section {
            h2 { (session.title()) " " small { (session.extent()) } }
            p.dim { (session.transcript) }
            nav.timeline aria-label="Timeline" {
                @for (at, text) in &session.rules { span.said style=(left(*at)) title=(abridged(text, 200)) {} }
                @for (nth, (at, moment)) in moments.iter().enumerate() {
                    @let target = format!("#at-{index}-{nth}");
                    @match moment {
                        Moment::Compaction(number, _) => a.cut href=(target) style=(left(*at)) title=(minute(*at)) { (number) },
                        Moment::Violation(_) => a.breach href=(target) style=(left(*at)) title=(minute(*at)) { "!" },
                    }
                }
            }
            p.dim { "In order: a dot is a rule that you stated, a number a compaction, and ! a call that broke a rule." }
            @for (nth, (at, moment)) in moments.iter().enumerate() {
                article id=(format!("at-{index}-{nth}")) {
                    @match moment {
                        Moment::Compaction(number, compaction) => (of_compaction(*number, compaction)),
                        Moment::Violation(violation) => {
                            h3.dropped { "Broken rule " small { (minute(*at)) } }
                            p { "A call would " (violation.deed) ", against " q { (violation.text) } }
                            p.dim { (violation.history()) }
                        }
                    }
                }
            }
        }
    }
}

fn of_compaction(number: usize, compaction: &AuditedCompaction) -> Markup {
    html! {
        h3 { "Compaction " (number) " " small { (compaction.circumstances()) } }
        @if let Some(misfire) = compaction.misfire { p.dropped { "Misfired: " (misfire) "." } }
        @for remark in compaction.remarks() { p.dim { (remark) } }
        table {
            @for (subject, verdict) in compaction.verdicts() {
                tr {
                    th class=(verdict.fate.name()) { (verdict.fate.name()) }
                    td {
                        span.dim { (subject) } (abridged(&verdict.text, MAX_QUOTE_LEN))
                        @if let Some(evidence) = &verdict.evidence { p.dim { "Now: " (abridged(evidence, MAX_QUOTE_LEN)) } }
                    }
                    td.dim { @if verdict.fate != AuditedFate::Kept && verdict.restored { "Piton restores it" } }
                }
            }
        }
    }
}
