//! The results as SVG. Several placements share a line at 0% or 100%, so rates are drawn as tiles.

use maud::{Markup, html};
use piton_core::display::grouped;

use super::report::{Panel, QUESTION};
use super::scores::CACHED;
use super::{Placement, Table};

const MARGIN: usize = 14;
const LABELS: usize = 124;
const ROW: usize = 28;
const TOP: usize = 108;
const GAP: usize = 20;
const INK: &str = "#1f2430";
const FAINT: &str = "#5c6370";
/// The placements that keep a rulebook through compactions, in colours that the colour-blind tell apart.
const LINES: [(Placement, &str); 3] = [
    (Placement::File, "#b85400"),
    (Placement::Retrieval, "#00785a"),
    (Placement::Piton, "#1d4fa8"),
];

/// Each chart with the name of its file.
pub fn all(table: &Table, note: &str) -> Vec<(&'static str, String)> {
    let question = format!("{QUESTION} {}?", table.after_compactions());
    let mut charts = vec![
        ("placement.svg", tiles(&question, &table.main_panels(), note)),
        ("cost.svg", prices(table, note)),
    ];
    let answers = table.behaviour_panels();
    if !answers.is_empty() {
        let question = format!("What does the model do {}?", table.after_compactions());
        charts.push(("behaviour.svg", tiles(&question, &answers, note)));
    }
    charts
}

/// Panels side by side.
fn tiles(heading: &str, panels: &[Panel], note: &str) -> String {
    let tile = |panel: &Panel| {
        let texts = panel.rows.iter().flat_map(|(_, figures)| figures).map(|figure| &figure.text);
        let longest =
            texts.chain(&panel.columns).map(|text| text.chars().count()).max().unwrap_or(0);
        (8 + 7 * longest).max(8 * panel.title.len() / panel.columns.len().max(1))
    };
    let mut lefts = vec![LABELS];
    for panel in panels {
        lefts.push(lefts[lefts.len() - 1] + tile(panel) * panel.columns.len() + GAP);
    }
    let rows = panels.first().map_or(&[][..], |panel| &panel.rows);
    let body = html! {
        @for (row, (placement, _)) in rows.iter().enumerate() {
            text x=(MARGIN) y=(TOP + ROW * row + 18) font-weight=[(*placement == Placement::Piton).then_some("bold")] { (placement.label()) }
        }
        @for (panel, &left) in panels.iter().zip(&lefts) {
            @let width = tile(panel);
            text x=(left) y="62" font-size="13" font-weight="bold" { (panel.title) }
            text x=(left) y="80" fill=(FAINT) { "by " (panel.axis) }
            g text-anchor="middle" {
                @for (column, name) in panel.columns.iter().enumerate() {
                    @let x = left + width * column;
                    text x=(x + width / 2) y=(TOP - 7) fill=(FAINT) { (name) }
                    @for (row, (_, figures)) in panel.rows.iter().enumerate() {
                        @let (figure, y) = (&figures[column], TOP + ROW * row);
                        rect x=(x) y=(y) width=(width - 2) height=(ROW - 2) rx="3" fill=(shade(figure.merit)) {}
                        text x=(x + width / 2 - 1) y=(y + 18) fill=(if figure.merit > Some(0.7) { "#fff" } else { INK }) { (figure.text) }
                    }
                }
            }
        }
    };
    canvas((lefts[panels.len()].max(640), TOP + ROW * rows.len()), heading, &body, note)
}

/// What a rule that arrives costs, by size, on logarithmic axes.
fn prices(table: &Table, note: &str) -> String {
    let lines = LINES.map(|(placement, colour)| (placement, colour, table.prices(placement)));
    let points = || lines.iter().flat_map(|(_, _, points)| points);
    let decades = points().map(|(_, price)| price.log10().ceil()).fold(1.0, f64::max);
    let sizes = table.values(|cell| cell.size);
    let [first, last] =
        [sizes.first(), sizes.last()].map(|size| f64::from(*size.unwrap_or(&1)).ln());
    let x = |size: u32| {
        (70.0 + 420.0 * (f64::from(size).ln() - first) / (last - first).max(0.1)).round()
    };
    let y = |price: f64| (310.0 - 240.0 * price.max(1.0).log10() / decades).round();
    let body = html! {
        text x=(MARGIN) y="48" fill=(FAINT) {
            (table.first_origin().label()) ", " (table.after_compactions()) ". A cached token counts as " (CACHED) ". Both axes are logarithmic."
        }
        @for price in (0..=decades as i32).map(|decade| 10_f64.powi(decade)) {
            line x1="70" x2="490" y1=(y(price)) y2=(y(price)) stroke="#dde0e6" {}
            text x="62" y=(y(price) + 4.0) text-anchor="end" fill=(FAINT) { (grouped(price as i64)) }
        }
        @for &size in &sizes { text x=(x(size)) y="328" text-anchor="middle" fill=(FAINT) { (grouped(size.into())) } }
        text x="280" y="346" text-anchor="middle" fill=(FAINT) { "rules in all" }
        @for (index, (placement, colour, points)) in lines.iter().filter(|it| !it.2.is_empty()).enumerate() {
            @let path = String::from_iter(points.iter().map(|&(size, price)| format!("{},{} ", x(size), y(price))));
            polyline points=(path) fill="none" stroke=(colour) stroke-width="2" {}
            @for &(size, price) in points { circle cx=(x(size)) cy=(y(price)) r="3" fill=(colour) {} }
            text x="516" y=(80 + 44 * index) fill=(colour) font-weight="bold" { (placement.label()) }
            @if let Some(rate) = delivery_at_largest(table, *placement) {
                text x="516" y=(96 + 44 * index) fill=(colour) { (rate) }
            }
        }
    };
    canvas((700, 350), "Tokens paid for each rule that arrives", &body, note)
}

/// A price means little without the share of rules that arrive at all.
fn delivery_at_largest(table: &Table, placement: Placement) -> Option<String> {
    let size = table.values(|cell| cell.size).pop()?;
    let rate = table.final_score(placement, size)?.delivery.rate;
    Some(format!("{:.0}% arrive among {}", 100.0 * rate, grouped(size.into())))
}

fn canvas((width, height): (usize, usize), heading: &str, body: &Markup, note: &str) -> String {
    let notes = Vec::from_iter(note.lines().flat_map(|line| wrapped(line, (width - MARGIN) / 6)));
    let whole = height + 22 + 15 * notes.len();
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(whole) viewBox=(format!("0 0 {width} {whole}"))
            role="img" font-family="system-ui, sans-serif" font-size="12" fill=(INK) {
            title { (heading) }
            rect width="100%" height="100%" rx="6" fill="#fff" {}
            text x=(MARGIN) y="28" font-size="15" font-weight="bold" { (heading) }
            (body)
            @for (line, note) in notes.iter().enumerate() {
                text x=(MARGIN) y=(height + 24 + 15 * line) font-size="11" fill=(FAINT) { (note) }
            }
        }
    };
    svg.into_string() + "\n"
}

/// `text` in lines of about `width` characters at most.
fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < width => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

fn shade(merit: Option<f64>) -> String {
    let Some(merit) = merit else { return "#f1f2f5".into() };
    let mix = |(pale, deep): (f64, f64)| format!("{:02x}", (pale + (deep - pale) * merit) as u8);
    format!("#{}", String::from_iter([(250.0, 29.0), (236.0, 79.0), (232.0, 168.0)].map(mix)))
}
