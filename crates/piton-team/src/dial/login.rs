//! Logs in at one address, with or without TLS as `sslmode` says.

use std::convert::Infallible;
use std::future::{Ready, ready};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::task::JoinHandle;
use tokio_postgres::config::{ChannelBinding, SslMode, SslNegotiation};
use tokio_postgres::tls::{TlsConnect, TlsStream};
use tokio_postgres::{Client, Config, NoTls};

use super::auth::Guarded;
use super::socket::{self, Address, Socket, Stream};
use crate::url::Server;
use crate::{Error, Result, Url, tls};

/// The message by which a client asks for TLS: its length and its code.
const SSL_REQUEST: [u32; 2] = [8, 80_877_103];

/// The task that serves a connection. Dropping this ends it, since a server that hangs would keep
/// the socket open.
pub(crate) struct Driver(JoinHandle<()>);

impl Drop for Driver {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub(super) struct Login<'a> {
    pub url: &'a Url,
    pub server: &'a Server,
    pub address: &'a Address,
}

impl Login<'_> {
    pub async fn run(&self) -> Result<(Client, Driver)> {
        let mode = match self.server.is_socket() {
            true => Some("disable"),
            false => self.url.options.get("sslmode"),
        };
        let (starts_with_tls, has_fallback) = match mode {
            Some("disable") => (false, false),
            Some("allow") => (false, true),
            Some("prefer") => (true, true),
            _ => (true, false),
        };
        let first = match self.attempt(starts_with_tls).await {
            Err(error) if has_fallback && allows_fallback(&error) => error,
            result => return result,
        };
        self.attempt(!starts_with_tls).await.map_err(|second| match (first, second) {
            (Error::NoTls, error) | (error, Error::NoTls) => error,
            // What went wrong with TLS says more than a server's demand for it.
            (first, _) if starts_with_tls => first,
            (_, second) => second,
        })
    }

    async fn attempt(&self, with_tls: bool) -> Result<(Client, Driver)> {
        let options = &self.url.options;
        let mut socket = socket::open(self.address, options).await?;
        let mut config = self.config();
        if !with_tls {
            if options.is("sslcertmode", "require") {
                return Err(Error::Login("sslcertmode=require needs TLS".into()));
            }
            return self.start(config.ssl_mode(SslMode::Disable), socket, NoTls).await;
        }
        if !options.is("sslnegotiation", "direct") {
            ask_for_tls(&mut socket).await?;
        }
        let stream = tls::handshake(self.url, &self.server.host, socket).await?;
        config.ssl_mode(SslMode::Require).ssl_negotiation(SslNegotiation::Direct);
        self.start(&mut config, stream, AlreadyEncrypted).await
    }

    async fn start<S, T>(&self, config: &mut Config, stream: S, tls: T) -> Result<(Client, Driver)>
    where
        S: Stream + 'static,
        T: TlsConnect<Guarded<S>, Stream: Send + 'static>,
    {
        let password = self.url.password(self.server);
        if let Ok(password) = &password {
            config.password(password);
        }
        let result = config.connect_raw(self.url.auth_methods.guard(stream), tls).await;
        match (result.map_err(Error::from), password) {
            (Ok((client, connection)), _) => {
                Ok((client, Driver(tokio::spawn(async { _ = connection.await }))))
            }
            (Err(Error::Unreachable(cause)), Err(why)) if cause == "password missing" => {
                Err(Error::NoPassword(why))
            }
            (Err(Error::Unreachable(cause)), _) if is_own_refusal(&cause) => {
                Err(Error::Login(cause))
            }
            (Err(error), _) => Err(error),
        }
    }

    fn config(&self) -> Config {
        let options = &self.url.options;
        let name = options.get("application_name").or(options.get("fallback_application_name"));
        let mut config = Config::new();
        config.user(&self.url.user).dbname(self.url.database());
        config.application_name(name.unwrap_or("piton"));
        if let Some(arguments) = options.get("options") {
            config.options(arguments);
        }
        config.channel_binding(match options.get("channel_binding") {
            Some("disable") => ChannelBinding::Disable,
            Some("require") => ChannelBinding::Require,
            _ => ChannelBinding::Prefer,
        });
        config
    }
}

/// Whether TLS has failed or the server has refused, so that the other way may still work.
fn allows_fallback(error: &Error) -> bool {
    matches!(error, Error::Refused(_) | Error::NoTls | Error::Untrusted(_) | Error::File { .. })
}

/// Whether it was this side that ended a login. The driver's errors tell that only by their text.
fn is_own_refusal(cause: &str) -> bool {
    ["require_auth", "channel binding", "unsupported"].iter().any(|words| cause.contains(words))
}

async fn ask_for_tls(socket: &mut Socket) -> Result<()> {
    socket.write_all(SSL_REQUEST.map(u32::to_be_bytes).as_flattened()).await?;
    match socket.read_u8().await? {
        b'S' => Ok(()),
        b'N' => Err(Error::NoTls),
        _ => Err(Error::Unreachable("its answer is not PostgreSQL's".into())),
    }
}

/// Gives the driver a stream whose handshake is over.
struct AlreadyEncrypted;

impl<S: TlsStream + Unpin> TlsConnect<S> for AlreadyEncrypted {
    type Stream = S;
    type Error = Infallible;
    type Future = Ready<std::result::Result<S, Infallible>>;

    fn connect(self, stream: S) -> Self::Future {
        ready(Ok(stream))
    }
}
