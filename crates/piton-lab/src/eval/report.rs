//! The results as tables, which the charts draw too.

use std::collections::BTreeSet;

use piton_core::display::{counted, grouped};
use serde_json::{Value, json};

use super::scores::{CACHED, Rate, Score};
use super::{Cell, Origin, Placement, Table};

/// The size that is shown by rounds and by phrasing, if it was measured.
const USUAL_SIZE: u32 = 50;
/// What a rate of delivery answers.
pub(super) const QUESTION: &str = "How often is the needed rule in the model's context";

/// A table with a row for each placement.
pub struct Panel {
    pub title: String,
    pub condition: String,
    /// What the columns count.
    pub axis: &'static str,
    pub columns: Vec<String>,
    pub rows: Vec<(Placement, Vec<Figure>)>,
}

/// What differs between the columns of a panel.
struct Axis<T> {
    name: &'static str,
    side: fn(&Cell) -> T,
    label: fn(&T) -> String,
}

const SIZES: Axis<u32> =
    Axis { name: "rules in all", side: |cell| cell.size, label: |&size| grouped(size.into()) };
const ROUNDS: Axis<u8> =
    Axis { name: "compactions", side: |cell| cell.rounds, label: u8::to_string };
const PHRASINGS: Axis<String> =
    Axis { name: "phrasing", side: |cell| cell.phrasing.clone(), label: String::clone };

#[derive(Default)]
pub struct Figure {
    pub text: String,
    /// From 0 to 1, if more is better.
    pub merit: Option<f64>,
}

impl Figure {
    fn percent(rate: Rate) -> Self {
        Self { text: format!("{:.0}%", 100.0 * rate.rate), merit: Some(rate.rate) }
    }

    fn with_interval(rate @ Rate { low, high, .. }: Rate) -> Self {
        let Self { text, merit } = Self::percent(rate);
        Self { text: format!("{text} ({:.0}–{:.0})", 100.0 * low, 100.0 * high), merit }
    }

    fn plain(text: String) -> Self {
        Self { text, merit: None }
    }
}

impl Table {
    fn panel<T: Ord>(
        &self,
        (title, condition): (&str, &str),
        Axis { name: axis, side, label }: Axis<T>,
        is_wanted: impl Fn(&Cell) -> bool,
        figure: impl Fn(Score) -> Option<Figure>,
    ) -> Panel {
        let values = self.values(side);
        let row = |placement| {
            let score = |value: &T| {
                self.score(|it| it.placement == placement && side(it) == *value && is_wanted(it))
            };
            (
                placement,
                values
                    .iter()
                    .map(|value| score(value).and_then(&figure).unwrap_or_default())
                    .collect(),
            )
        };
        Panel {
            title: title.into(),
            condition: condition.into(),
            axis,
            columns: values.iter().map(label).collect(),
            rows: self.values(|cell| cell.placement).into_iter().map(row).collect(),
        }
    }

    fn for_each_origin(&self, panel: impl Fn(Origin) -> Panel) -> Vec<Panel> {
        self.values(|cell| cell.origin).into_iter().map(panel).collect()
    }

    /// A panel by size, after the last compaction.
    fn by_size(
        &self,
        title: &str,
        origin: Origin,
        figure: impl Fn(Score) -> Option<Figure>,
    ) -> Panel {
        let last = self.last_round();
        let is_wanted = |cell: &Cell| cell.origin == origin && cell.rounds == last;
        self.panel((title, &self.after_compactions()), SIZES, is_wanted, figure)
    }

    fn last_round(&self) -> u8 {
        self.values(|cell| cell.rounds).pop().unwrap_or(0)
    }

    pub fn after_compactions(&self) -> String {
        format!("after {}", counted(self.last_round().into(), "compaction"))
    }

    /// Delivery for each origin, and then tokens.
    pub fn main_panels(&self) -> Vec<Panel> {
        let mut panels = self.for_each_origin(|origin| {
            self.by_size(origin.label(), origin, |it| Some(Figure::percent(it.delivery)))
        });
        panels.push(self.by_size("Tokens in the context", self.first_origin(), |it| {
            Some(Figure::plain(grouped(it.tokens as i64)))
        }));
        panels
    }

    /// Delivery by compactions and by phrasing, and then time.
    fn detailed_panels(&self) -> Vec<Panel> {
        let sizes = self.values(|cell| cell.size);
        let usual = sizes.iter().copied().min_by_key(|size| size.abs_diff(USUAL_SIZE)).unwrap_or(0);
        let (largest, last) = (sizes.last().copied().unwrap_or(0), self.last_round());
        let among = |size: u32| format!("among {}", counted(size as usize, "rule"));
        let mut panels = self.for_each_origin(|origin| {
            self.panel(
                (origin.label(), &among(usual)),
                ROUNDS,
                |cell| (cell.origin, cell.size) == (origin, usual),
                |it| Some(Figure::percent(it.delivery)),
            )
        });
        panels.extend(self.for_each_origin(|origin| {
            self.panel(
                (origin.label(), &format!("{}, {}", among(largest), self.after_compactions())),
                PHRASINGS,
                |cell| (cell.origin, cell.size, cell.rounds) == (origin, largest, last),
                |it| Some(Figure::with_interval(it.delivery)),
            )
        }));
        panels.push(self.by_size("Milliseconds added to a prompt", self.first_origin(), |it| {
            Some(Figure::plain(format!("{:.1}", it.milliseconds)))
        }));
        panels
    }

    /// The model's answers, if it was asked.
    pub fn behaviour_panels(&self) -> Vec<Panel> {
        if self.marks.is_empty() {
            return Vec::new();
        }
        let marked = |verb: &str, rate: fn(Score) -> Option<Rate>| {
            self.for_each_origin(|origin| {
                let title = format!("{}: {verb}", origin.label());
                self.by_size(&title, origin, |it| rate(it).map(Figure::with_interval))
            })
        };
        let mut panels = marked("recalled", |it| it.recall);
        panels.extend(marked("followed", |it| it.action));
        panels
    }

    pub fn findings(&self) -> Vec<String> {
        let mut findings = Vec::new();
        if [Placement::File, Placement::Retrieval].iter().all(|&it| !self.prices(it).is_empty()) {
            findings.push(match self.crossover() {
                Some(size) => format!(
                    "From about {size} rules, retrieval pays fewer tokens for each rule that arrives than the file does, with a cached token at {CACHED} of the price. It never delivers more."
                ),
                None => format!(
                    "At no size measured does retrieval pay less for each rule that arrives than the file does, whose cached tokens cost {CACHED} of the price."
                ),
            });
            let followed = |placement, size| self.final_score(placement, size)?.action;
            let is_better = |&size: &u32| {
                let pair =
                    followed(Placement::Retrieval, size).zip(followed(Placement::File, size));
                pair.is_some_and(|(retrieval, file)| retrieval.low > file.high)
            };
            if !self.marks.is_empty() {
                findings.push(match self.values(|it| it.size).into_iter().find(is_better) {
                    Some(size) => format!("From {size} rules, the model follows retrieved rules more often than the file's."),
                    None => "At no size measured does the model follow retrieved rules more often, beyond the intervals.".into(),
                });
            }
        }
        if self.refused > 0 {
            let questions = counted(self.refused, "question");
            findings.push(format!("The server refused {questions}, which count as wrong."));
        }
        findings
    }

    /// Every cell.
    pub fn json(&self, settings: &Value) -> Value {
        let cells = BTreeSet::from_iter(self.samples.iter().map(|sample| &sample.cell));
        let scored = cells
            .into_iter()
            .map(|cell| json!({"cell": cell, "score": self.score(|it| it == cell)}));
        json!({"settings": settings, "crossover": self.crossover(), "cells": Vec::from_iter(scored)})
    }

    pub fn markdown(&self, settings: &str) -> String {
        let panels = [self.main_panels(), self.detailed_panels(), self.behaviour_panels()];
        let panels = Vec::from_iter(panels.iter().flatten().map(Panel::markdown)).join("\n");
        format!(
            "# Placement experiment\n\n{QUESTION}?\n\n{panels}\n{}\n\n{settings}\n",
            self.findings().join("\n")
        )
    }
}

impl Panel {
    /// Padded, so that it reads on a terminal too.
    fn markdown(&self) -> String {
        let head = [format!("By {}", self.axis)]
            .into_iter()
            .chain(self.columns.iter().map(|it| it.replace('|', "\\|")));
        let mut lines: Vec<Vec<String>> = vec![head.collect()];
        lines.extend(self.rows.iter().map(|(placement, figures)| {
            [placement.label().into()]
                .into_iter()
                .chain(figures.iter().map(|it| it.text.clone()))
                .collect()
        }));
        let width =
            |at: usize| lines.iter().map(|line| line[at].chars().count()).fold(3, usize::max);
        let widths = Vec::from_iter((0..=self.columns.len()).map(width));
        lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
        let padded = lines.iter().map(|line| {
            let cells = line.iter().zip(&widths).map(|(text, width)| format!("| {text:width$} "));
            String::from_iter(cells) + "|\n"
        });
        format!("## {} ({})\n\n{}", self.title, self.condition, String::from_iter(padded))
    }
}
