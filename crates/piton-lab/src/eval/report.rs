//! The results as tables, which the charts draw too.

use std::collections::BTreeSet;

use piton_core::display::{counted, grouped};
use serde_json::{Value, json};

use super::scores::{CACHED, Rate, Score};
use super::{Cell, Placement, Table};

/// The size that is shown by rounds and by phrasing, if it was measured.
const USUAL_SIZE: u32 = 50;

/// A table with a row for each placement.
pub struct Panel {
    pub title: String,
    pub condition: String,
    pub columns: Vec<String>,
    pub rows: Vec<(Placement, Vec<Figure>)>,
}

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
    fn panel<T: Ord + ToString>(
        &self,
        (title, condition): (&str, &str),
        side: impl Fn(&Cell) -> T,
        is_wanted: impl Fn(&Cell) -> bool,
        figure: impl Fn(Score) -> Option<Figure>,
    ) -> Panel {
        let values = self.values(&side);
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
            columns: values.iter().map(T::to_string).collect(),
            rows: self.values(|cell| cell.placement).into_iter().map(row).collect(),
        }
    }

    /// Delivery by rounds and by size, then tokens, phrasing, time, and the model's answers if any.
    pub fn panels(&self) -> Vec<Panel> {
        let size = self
            .values(|it| it.size)
            .into_iter()
            .min_by_key(|it| it.abs_diff(USUAL_SIZE))
            .unwrap_or(0);
        let (largest, last) = (
            self.values(|it| it.size).pop().unwrap_or(0),
            self.values(|it| it.rounds).pop().unwrap_or(0),
        );
        let after = format!("after {}", counted(last.into(), "compaction"));
        let (of, of_largest) = (format!("of {size} rules"), format!("of {largest} rules, {after}"));
        let (is_last, delivered) =
            (|it: &Cell| it.rounds == last, |it: Score| Some(Figure::percent(it.delivery)));
        let by_size = |it: &Cell| it.size;
        let mut panels = vec![
            self.panel(
                ("Delivered, by compactions", &of),
                |it| it.rounds,
                |it| it.size == size,
                delivered,
            ),
            self.panel(("Delivered, by rulebook size", &after), by_size, is_last, delivered),
            self.panel(("Tokens, by rulebook size", &after), by_size, is_last, |it| {
                Some(Figure::plain(grouped(it.tokens as i64)))
            }),
            self.panel(
                ("Delivered, by phrasing", &of_largest),
                |it| it.phrasing.clone(),
                |it| is_last(it) && it.size == largest,
                |it| Some(Figure::with_interval(it.delivery)),
            ),
            self.panel(
                ("Milliseconds added to a prompt, by rulebook size", &after),
                by_size,
                is_last,
                |it| Some(Figure::plain(format!("{:.1}", it.milliseconds))),
            ),
        ];
        if !self.marks.is_empty() {
            panels.extend([
                self.panel(("Recalled, by size", &after), by_size, is_last, |it| {
                    it.recall.map(Figure::with_interval)
                }),
                self.panel(("Followed, by size", &after), by_size, is_last, |it| {
                    it.action.map(Figure::with_interval)
                }),
            ]);
        }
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
            let followed = |placement, size| {
                self.score(|it| it.placement == placement && it.size == size)?.action
            };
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
        let panels = Vec::from_iter(self.panels().iter().map(Panel::markdown)).join("\n");
        format!(
            "# Placement experiment\n\n{panels}\n{}\n\n{settings}\n",
            self.findings().join("\n")
        )
    }
}

impl Panel {
    /// Padded, so that it reads on a terminal too.
    fn markdown(&self) -> String {
        let head =
            [String::new()].into_iter().chain(self.columns.iter().map(|it| it.replace('|', "\\|")));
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
