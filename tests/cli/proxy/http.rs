//! Just enough HTTP to see and to send exact bytes.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;

/// A request or a reply.
#[derive(Clone, Debug, Default)]
pub struct Message {
    /// Of a reply.
    pub status: u16,
    pub first_line: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// Whether the body ended as its framing said.
    pub is_whole: bool,
}

impl Message {
    pub fn read(stream: &mut impl BufRead) -> Option<Self> {
        let mut message = Self::read_head(stream)?;
        if message.header("transfer-encoding").is_some() {
            while let Some(chunk) = read_chunk(stream) {
                message.is_whole = chunk.is_empty();
                message.body.extend(chunk);
                if message.is_whole {
                    break;
                }
            }
        } else {
            let length =
                message.header("content-length").map_or(0, |length| length.parse().unwrap());
            _ = stream.take(length).read_to_end(&mut message.body);
            message.is_whole = message.body.len() as u64 == length;
        }
        Some(message)
    }

    pub fn read_head(stream: &mut impl BufRead) -> Option<Self> {
        let mut lines = stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first_line = lines.next()?;
        let header = |line: String| {
            line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        };
        let status = first_line.split(' ').nth(1)?.parse().unwrap_or(0);
        Some(Self {
            status,
            first_line,
            headers: lines.filter_map(header).collect(),
            ..Self::default()
        })
    }

    /// Fails on a header that is there twice.
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut values =
            self.headers.iter().filter(|(own, _)| own == name).map(|(_, value)| value.as_str());
        values.next().inspect(|_| assert_eq!(values.next(), None, "{name}"))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

/// An empty chunk is the last.
pub fn read_chunk(stream: &mut impl BufRead) -> Option<Vec<u8>> {
    let length = usize::from_str_radix(&stream.lines().next()?.ok()?, 16).ok()?;
    let mut chunk = vec![0; length + 2];
    stream.read_exact(&mut chunk).ok()?;
    chunk.truncate(length);
    Some(chunk)
}

/// `line` is a method and a path.
pub fn open(port: u16, line: &str, headers: &[(&str, &str)], body: &[u8]) -> BufReader<TcpStream> {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let (host, length) = (format!("127.0.0.1:{port}"), body.len().to_string());
    let usual = [("host", host.as_str()), ("content-length", &length)];
    let usual = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name));
    let head =
        String::from_iter(usual.chain(headers).map(|(name, value)| format!("{name}: {value}\r\n")));
    stream
        .write_all(&[format!("{line} HTTP/1.1\r\n{head}\r\n").as_bytes(), body].concat())
        .unwrap();
    BufReader::new(stream)
}

pub fn request(port: u16, line: &str, headers: &[(&str, &str)], body: &[u8]) -> Message {
    Message::read(&mut open(port, line, headers, body)).unwrap()
}

/// `headers` is whole lines.
pub fn reply(stream: &mut TcpStream, status: u16, headers: &str, body: impl AsRef<[u8]>) {
    let head = format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}content-length: {}\r\n\r\n",
        body.as_ref().len()
    );
    _ = stream.write_all(&[head.as_bytes(), body.as_ref()].concat());
}

pub fn start_events(stream: &mut TcpStream) {
    let head = "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";
    _ = stream.write_all(head.as_bytes());
}

pub fn write_chunk(stream: &mut TcpStream, chunk: &str) {
    _ = stream.write_all(format!("{:x}\r\n{chunk}\r\n", chunk.len()).as_bytes());
}
