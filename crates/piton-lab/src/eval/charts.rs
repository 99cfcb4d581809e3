//! The results as SVG. Several placements share a line at 0% or 100%, so rates are drawn as tiles.

use maud::{Markup, html};

use super::report::Panel;
use super::{Placement, Table};

const LABELS: usize = 130;
const ROW: usize = 28;
const TOP: usize = 70;
const GAP: usize = 22;
const INK: &str = "#1f2430";
const FAINT: &str = "#5c6370";

/// Panels side by side.
pub fn tiles(panels: &[Panel], settings: &str) -> String {
    let tile = |panel: &Panel| {
        let texts = panel.rows.iter().flat_map(|(_, figures)| figures).map(|figure| &figure.text);
        let longest =
            texts.chain(&panel.columns).map(|text| text.chars().count()).max().unwrap_or(0);
        (16 + 7 * longest).max(190 / panel.columns.len().max(1))
    };
    let mut lefts = vec![LABELS];
    for panel in panels {
        lefts.push(lefts[lefts.len() - 1] + tile(panel) * panel.columns.len() + GAP);
    }
    let rows = panels.first().map_or(&[][..], |panel| &panel.rows);
    let body = html! {
        @for (row, (placement, _)) in rows.iter().enumerate() {
            text x="14" y=(TOP + ROW * row + 18) font-weight=[(*placement == Placement::Piton).then_some("bold")] { (placement.label()) }
        }
        @for (panel, &left) in panels.iter().zip(&lefts) {
            @let width = tile(panel);
            text x=(left) y="24" font-weight="bold" { (panel.title) }
            text x=(left) y="41" fill=(FAINT) { (panel.condition) }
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
    canvas(lefts[panels.len()], TOP + ROW * rows.len(), settings, &body)
}

/// What a rule that arrives costs, by size, on logarithmic axes.
pub fn prices(table: &Table, settings: &str) -> String {
    let lines = [(Placement::File, "#c0262d"), (Placement::Retrieval, "#17753a")]
        .map(|(placement, colour)| (placement, colour, table.prices(placement)));
    let points = || lines.iter().flat_map(|(_, _, points)| points);
    let decades = points().map(|(_, price)| price.log10().ceil()).fold(1.0, f64::max);
    let sizes = table.values(|cell| cell.size);
    let [first, last] =
        [sizes.first(), sizes.last()].map(|size| f64::from(*size.unwrap_or(&1)).ln());
    let x = |size: u32| {
        (70.0 + 420.0 * (f64::from(size).ln() - first) / (last - first).max(0.1)).round()
    };
    let y = |price: f64| (290.0 - 240.0 * price.max(1.0).log10() / decades).round();
    let body = html! {
        text x="14" y="24" font-weight="bold" { "Tokens paid for each rule that arrives, by rulebook size" }
        @for price in (0..=decades as i32).map(|decade| 10_f64.powi(decade)) {
            line x1="70" x2="490" y1=(y(price)) y2=(y(price)) stroke="#dde0e6" {}
            text x="62" y=(y(price) + 4.0) text-anchor="end" fill=(FAINT) { (price) }
        }
        @for &size in &sizes { text x=(x(size)) y="308" text-anchor="middle" fill=(FAINT) { (size) } }
        @for (index, (placement, colour, points)) in lines.iter().filter(|it| !it.2.is_empty()).enumerate() {
            @let path = String::from_iter(points.iter().map(|&(size, price)| format!("{},{} ", x(size), y(price))));
            polyline points=(path) fill="none" stroke=(colour) stroke-width="2" {}
            @for &(size, price) in points { circle cx=(x(size)) cy=(y(price)) r="3" fill=(colour) {} }
            text x="506" y=(60 + 20 * index) fill=(colour) { (placement.label()) }
        }
    };
    canvas(640, 312, settings, &body)
}

fn canvas(width: usize, height: usize, settings: &str, body: &Markup) -> String {
    let mut notes = vec![String::new()];
    for word in settings.split_whitespace() {
        match notes.last_mut() {
            Some(line) if 6 * (line.len() + word.len()) < width => *line += &format!("{word} "),
            _ => notes.push(format!("{word} ")),
        }
    }
    let whole = height + 18 + 14 * notes.len();
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(whole) viewBox=(format!("0 0 {width} {whole}"))
            role="img" font-family="system-ui, sans-serif" font-size="12" fill=(INK) {
            title { "Placement experiment" }
            rect width="100%" height="100%" rx="6" fill="#fff" {}
            (body)
            @for (line, note) in notes.iter().enumerate() {
                text x="14" y=(height + 20 + 14 * line) font-size="10" fill=(FAINT) { (note.trim_end()) }
            }
        }
    };
    svg.into_string() + "\n"
}

fn shade(merit: Option<f64>) -> String {
    let Some(merit) = merit else { return "#f1f2f5".into() };
    let mix = |(pale, deep): (f64, f64)| format!("{:02x}", (pale + (deep - pale) * merit) as u8);
    format!("#{}", String::from_iter([(250.0, 29.0), (236.0, 79.0), (232.0, 168.0)].map(mix)))
}
