//! What `piton watch` knows, and how that looks.

use std::collections::{HashSet, VecDeque};

use piton_proxy::{EventKind, ProxyEvent};
use piton_store::Stop;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Block, Cell, Paragraph, Row, Sparkline, Table};

use crate::terminal::{abridged, grouped};

const MAX_SESSIONS: usize = 200;
const MAX_SIZES: usize = 400;
const MAX_LINES: usize = 5;
const BAR: usize = 10;

pub(super) enum BoardUpdate {
    Request(Box<ProxyEvent>),
    Down,
    Up { threshold: usize },
}

struct SessionRow {
    last: ProxyEvent,
    /// What went out, request by request.
    sizes: VecDeque<u64>,
}

#[derive(Default)]
pub(super) struct Board {
    address: String,
    /// That of the latest request, or the proxy's own before there is one.
    threshold: usize,
    is_down: bool,
    /// The latest first.
    sessions: Vec<SessionRow>,
    cuts: VecDeque<ProxyEvent>,
    /// With their sessions' aliases.
    pub stops: Vec<(String, Stop)>,
    pub is_paused: bool,
}

impl Board {
    pub fn new(address: &str, threshold: usize) -> Self {
        Self { address: address.to_owned(), threshold, ..Self::default() }
    }

    pub fn take(&mut self, news: BoardUpdate) {
        match news {
            BoardUpdate::Down => self.is_down = true,
            BoardUpdate::Up { threshold } => (self.is_down, self.threshold) = (false, threshold),
            BoardUpdate::Request(event) if event.aux => {}
            BoardUpdate::Request(event) => self.add(*event),
        }
    }

    fn add(&mut self, event: ProxyEvent) {
        if event.kind == EventKind::Compact {
            self.cuts.push_front(event.clone());
            self.cuts.truncate(MAX_LINES);
        }
        self.threshold = event.threshold;
        let known = self.sessions.iter().position(|session| session.last.sid == event.sid);
        let mut sizes = known.map(|at| self.sessions.remove(at).sizes).unwrap_or_default();
        sizes.push_back(event.est_out as u64);
        sizes.drain(..sizes.len().saturating_sub(MAX_SIZES));
        self.sessions.insert(0, SessionRow { last: event, sizes });
        self.sessions.truncate(MAX_SESSIONS);
    }

    pub fn session_aliases(&self) -> HashSet<&str> {
        self.sessions.iter().filter_map(|session| session.last.session.as_deref()).collect()
    }

    pub fn draw(&self, frame: &mut Frame<'_>) {
        let boxed = Constraint::Length(MAX_LINES as u16 + 2);
        let heights = [Constraint::Length(1), Constraint::Min(4), Constraint::Length(6), boxed];
        let [title, sessions, sizes, latest] = Layout::vertical(heights).areas(frame.area());
        let state = match (self.is_down, self.is_paused) {
            (true, _) => "not answering".red(),
            (_, true) => "paused".yellow(),
            _ => "live".green(),
        };
        let heading = format!("Piton on {}, threshold {}: ", self.address, tokens(self.threshold));
        frame.render_widget(
            Line::from_iter([heading.bold(), state, "   q quits, p pauses".dim()]),
            title,
        );
        frame.render_widget(self.table().block(Block::bordered().title("Sessions")), sessions);

        let history = self.sessions.first().map(|session| &session.sizes).into_iter().flatten();
        let shown = Vec::from_iter(history.rev().take(sizes.width.saturating_sub(2).into()));
        let chart =
            Sparkline::default().data(shown.into_iter().rev()).max(self.threshold as u64).cyan();
        frame.render_widget(
            chart.block(Block::bordered().title("Context of the latest session")),
            sizes,
        );

        let [cuts, stops] = Layout::horizontal([Constraint::Fill(1); 2]).areas(latest);
        let cut = |event: &ProxyEvent| {
            format!("{} {} to {}", event.sid, tokens(event.est_in), tokens(event.est_out))
        };
        let lines = Vec::from_iter(self.cuts.iter().map(cut).map(Line::from));
        frame.render_widget(Paragraph::new(lines).block(Block::bordered().title("Cuts")), cuts);
        let stop =
            |(_, stop): &(String, Stop)| format!("{} {}", stop.verdict, abridged(&stop.deed, 80));
        let lines =
            Vec::from_iter(self.stops.iter().rev().take(MAX_LINES).map(stop).map(Line::from));
        frame.render_widget(Paragraph::new(lines).block(Block::bordered().title("Stops")), stops);
    }

    fn table(&self) -> Table<'_> {
        let rows = self.sessions.iter().map(|SessionRow { last, .. }| {
            let filled = (last.est_out * BAR).div_ceil(last.threshold.max(1)).min(BAR);
            let stops =
                self.stops.iter().filter(|(name, _)| Some(name) == last.session.as_ref()).count();
            let pinned = match last.missing {
                0 if last.kind == EventKind::Pass => Cell::from("-"),
                0 => Cell::from(last.pinned.to_string()),
                missing => Cell::from(format!("{missing} lost")).red(),
            };
            Row::new([
                Cell::from(last.sid.as_str()),
                Cell::from(last.model.as_str()),
                Cell::from(format!(
                    "{}{} {}",
                    "█".repeat(filled),
                    "░".repeat(BAR - filled),
                    tokens(last.est_out)
                )),
                Cell::from(tokens(last.est_in)),
                Cell::from(last.cuts.to_string()),
                pinned,
                Cell::from(stops.to_string()),
            ])
        });
        let mut widths = [10, 0, 18, 10, 4, 7, 5].map(Constraint::Length);
        widths[1] = Constraint::Fill(1);
        Table::new(rows, widths).header(
            Row::new(["Session", "Model", "Context", "History", "Cuts", "Pinned", "Stops"]).bold(),
        )
    }
}

fn tokens(count: usize) -> String {
    grouped(count as i64)
}

#[cfg(test)]
mod tests {
    use ratatui::Terminal;
    use ratatui::backend::TestBackend;

    use super::*;

    #[test]
    fn the_board_shows_sessions_cuts_and_stops() {
        let mut board = Board::new("127.0.0.1:8257", 16_000);
        for (kind, est_in, est_out) in [
            (EventKind::Pass, 9000, 9000),
            (EventKind::Pass, 15_500, 15_500),
            (EventKind::Compact, 17_000, 6000),
        ] {
            let (sid, model, session) = ("7g2kq0m4xd".into(), "opus".into(), Some("a".into()));
            board.take(BoardUpdate::Request(Box::new(ProxyEvent {
                kind,
                sid,
                model,
                session,
                est_in,
                est_out,
                cuts: 1,
                pinned: 3,
                threshold: 16_000,
                ..ProxyEvent::default()
            })));
        }
        board.take(BoardUpdate::Request(Box::new(ProxyEvent {
            aux: true,
            sid: "title".into(),
            ..ProxyEvent::default()
        })));
        let (verdict, tool, deed) = ("deny".into(), "Bash".into(), "runs `npm install`".into());
        board.stops.push((
            "a".into(),
            Stop { at: 0, verdict, tool, deed, rule: None, rule_text: String::new() },
        ));
        let mut screen = Terminal::new(TestBackend::new(80, 19)).unwrap();
        screen.draw(|frame| board.draw(frame)).unwrap();
        insta::assert_snapshot!(screen.backend());
    }
}
