//! `piton watch`: a live view in a terminal, and a line for each request anywhere else.

mod board;

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use board::{Board, BoardUpdate};
use piton_proxy::ProxyEvent;
use piton_store::Ledger;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};

use crate::commands::Context;
use crate::proxy::monitor;
use crate::terminal;

const FRAME: Duration = Duration::from_millis(100);
const REFRESH: Duration = Duration::from_secs(1);
const MAX_STOPS: u32 = 200;

pub(super) fn run(context: &Context, address: &str) -> Result<()> {
    let unreachable =
        |cause| anyhow!("no proxy answers on {address} ({cause}); start one, or give --port");
    let status = monitor::status(address).map_err(unreachable)?;
    if context.json || !io::stdout().is_terminal() {
        let print = |event: ProxyEvent| {
            if context.json {
                terminal::print_json([event])
            } else {
                terminal::print_verbatim(&event.to_string())
            }
        };
        return monitor::follow(address, |event| print(event).is_ok()).map_err(unreachable);
    }
    let board = Board::new(address, status.threshold_tokens);
    let shown = show(context, &mut ratatui::try_init()?, board, &listen(address.to_owned()));
    ratatui::restore();
    shown
}

/// Follows the proxy across its restarts.
fn listen(address: String) -> Receiver<BoardUpdate> {
    let (sender, news) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            _ = monitor::follow(&address, |event| {
                sender.send(BoardUpdate::Request(event.into())).is_ok()
            });
            _ = sender.send(BoardUpdate::Down);
            std::thread::sleep(REFRESH);
            if let Ok(status) = monitor::status(&address) {
                _ = sender.send(BoardUpdate::Up { threshold: status.threshold_tokens });
            }
        }
    });
    news
}

fn show(
    context: &Context,
    screen: &mut DefaultTerminal,
    mut board: Board,
    news: &Receiver<BoardUpdate>,
) -> Result<()> {
    let mut refreshed = Instant::now().checked_sub(REFRESH - FRAME).unwrap_or_else(Instant::now);
    loop {
        if !board.is_paused {
            for news in news.try_iter() {
                board.take(news);
            }
            if refreshed.elapsed() >= REFRESH {
                // A busy ledger leaves the last stops on view.
                _ = context.query(|ledger| stops(ledger, &board)).map(|stops| board.stops = stops);
                refreshed = Instant::now();
            }
        }
        screen.draw(|frame| board.draw(frame))?;
        if event::poll(FRAME)?
            && let Event::Key(key) = event::read()?
            && key.kind == KeyEventKind::Press
        {
            match key.code {
                KeyCode::Char('q') | KeyCode::Esc => return Ok(()),
                KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                    return Ok(());
                }
                KeyCode::Char('p') => board.is_paused = !board.is_paused,
                _ => {}
            }
        }
    }
}

/// What the guard has stopped in the sessions on view, oldest first.
fn stops(ledger: &Ledger, board: &Board) -> piton_store::Result<Vec<(String, piton_store::Stop)>> {
    let (aliases, mut stops) = (board.session_aliases(), Vec::new());
    for project in ledger.projects()? {
        let all = ledger.stops(&project, MAX_STOPS)?.into_iter();
        let named = all.filter_map(|(stop, name)| Some((ProxyEvent::alias_of(&name?), stop)));
        stops.extend(named.filter(|(alias, _)| aliases.contains(alias.as_str())));
    }
    stops.sort_by_key(|(_, stop)| stop.at);
    Ok(stops)
}
