//! `require_auth`, which limits how a server may ask the client to log in.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_postgres::tls::{ChannelBinding, TlsStream};

use crate::Result;
use crate::url::Options;

/// Each method with the code of the server's request for it. OAuth shares its code with SCRAM, but
/// Piton never answers it.
const METHODS: [(&str, Option<u32>); 7] = [
    ("none", Some(0)),
    ("password", Some(3)),
    ("md5", Some(5)),
    ("gss", Some(7)),
    ("sspi", Some(9)),
    ("scram-sha-256", Some(10)),
    ("oauth", None),
];
/// A request starts with its type, its length and its code.
const REQUEST_LEN: usize = 9;

/// The methods that the user has ruled out.
#[derive(Clone)]
pub(crate) struct AuthMethods(Vec<(&'static str, Option<u32>)>);

impl AuthMethods {
    pub fn parse(options: &Options) -> Result<Self> {
        let items = options.list("require_auth");
        let is_negated = items.iter().all(|item| item.starts_with('!'));
        let listed = Vec::from_iter(items.iter().map(|item| &item[usize::from(is_negated)..]));
        let names = METHODS.map(|(name, _)| name);
        if !listed.iter().all(|name| names.contains(name)) {
            let advice = format!("list some of {}, with ! before all or none", names.join(", "));
            return Err(options.invalid("require_auth", &advice));
        }
        let is_banned = |(name, _): &(&str, _)| listed.contains(name) == is_negated;
        Ok(Self(METHODS.into_iter().filter(is_banned).collect()))
    }

    /// Wraps a connection so that it fails before a request for a banned method is answered.
    pub(super) fn guard<S>(&self, stream: S) -> Guarded<S> {
        Guarded { stream, banned: self.clone(), start: Vec::new() }
    }

    fn check(&self, request: &[u8]) -> io::Result<()> {
        let [b'R', _, _, _, _, a, b, c, d] = *request else { return Ok(()) };
        let code = Some(u32::from_be_bytes([a, b, c, d]));
        match self.0.iter().find(|(_, banned)| *banned == code) {
            Some((name, _)) => Err(io::Error::other(format!(
                "require_auth rules out the server's method, which is {name}"
            ))),
            None => Ok(()),
        }
    }
}

/// A connection whose first message from the server is checked. The driver accepts nothing there
/// but an error or a request to log in.
pub(super) struct Guarded<S> {
    stream: S,
    banned: AuthMethods,
    /// The first bytes that were read.
    start: Vec<u8>,
}

impl<S: AsyncRead + Unpin> AsyncRead for Guarded<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        let missing = REQUEST_LEN - self.start.len();
        self.start.extend(buffer.filled()[before..].iter().take(missing));
        Poll::Ready(self.banned.check(&self.start))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Guarded<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

impl<S: TlsStream + Unpin> TlsStream for Guarded<S> {
    fn channel_binding(&self) -> ChannelBinding {
        self.stream.channel_binding()
    }
}
