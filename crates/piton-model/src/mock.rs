//! A loopback HTTP server that plays a script, for tests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

pub struct MockServer {
    pub url: String,
    requests: Receiver<String>,
}

impl MockServer {
    /// Answers one connection with each reply, in order.
    pub fn start(replies: Vec<Vec<u8>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (sender, requests) = channel();
        std::thread::spawn(move || {
            for reply in replies {
                let mut stream = BufReader::new(listener.accept().unwrap().0);
                let mut request = String::new();
                while stream.read_line(&mut request).unwrap() > 2 {}
                let length = request.lines().find_map(|line| line.strip_prefix("content-length: "));
                let length = length.map_or(0, |length| length.parse().unwrap());
                stream.by_ref().take(length).read_to_string(&mut request).unwrap();
                let _ = sender.send(request);
                let _ = stream.get_mut().write_all(&reply);
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.try_iter().collect()
    }
}

pub fn reply(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let framing = format!("connection: close\r\ncontent-length: {}", body.len());
    [format!("HTTP/1.1 {status} X\r\n{headers}{framing}\r\n\r\n").as_bytes(), body].concat()
}
