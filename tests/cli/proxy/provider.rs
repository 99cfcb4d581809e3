//! A model API that records what it gets, and refuses what a real one would.

use std::io::BufReader;
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::json;

use super::http::{self, Message};
use super::strict;

/// Sees each request first, and returns whether it has answered.
type Script = Arc<dyn Fn(&Message, &mut TcpStream) -> bool + Send + Sync>;

#[derive(Clone)]
pub struct Provider {
    port: u16,
    seen: Arc<Mutex<Vec<Message>>>,
    script: Arc<Mutex<Option<Script>>>,
}

impl Provider {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let provider = Self {
            port: listener.local_addr().unwrap().port(),
            seen: Arc::default(),
            script: Arc::default(),
        };
        let shared = provider.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let provider = shared.clone();
                std::thread::spawn(move || provider.answer(stream));
            }
        });
        provider
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn script(
        &self,
        script: impl Fn(&Message, &mut TcpStream) -> bool + Send + Sync + 'static,
    ) {
        *self.script.lock().unwrap() = Some(Arc::new(script));
    }

    pub fn accept_all(&self) {
        self.script(|_, stream| {
            http::reply(stream, 200, "", "{}");
            true
        });
    }

    /// Gives one reply to every request that is longer than `most` bytes.
    pub fn refuse_over(&self, most: usize, status: u16, message: &str) {
        let error =
            json!({"error": {"type": "invalid_request_error", "message": message}}).to_string();
        self.script(move |request, stream| {
            (request.body.len() > most).then(|| http::reply(stream, status, "", &error)).is_some()
        });
    }

    pub fn count(&self) -> usize {
        self.seen.lock().unwrap().len()
    }

    pub fn last(&self) -> Message {
        self.seen.lock().unwrap().last().unwrap().clone()
    }

    fn answer(&self, mut stream: TcpStream) {
        let Some(request) = Message::read(&mut BufReader::new(&stream)) else { return };
        {
            let mut seen = self.seen.lock().unwrap();
            seen.last_mut().into_iter().for_each(|last| last.body = Vec::new());
            seen.push(request.clone());
        }
        let script = self.script.lock().unwrap().clone();
        if script.is_some_and(|script| script(&request, &mut stream)) {
            return;
        }
        let body = serde_json::from_slice(&request.body).unwrap_or_default();
        match strict::check(strict::dialect_of(&request.first_line), &body) {
            Ok(signature) => {
                http::reply(&mut stream, 200, "", json!({"signature": signature}).to_string())
            }
            Err(fault) => {
                http::reply(&mut stream, 400, "", json!({"error": {"message": fault}}).to_string())
            }
        }
    }
}
