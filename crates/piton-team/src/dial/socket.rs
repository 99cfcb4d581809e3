//! Opens a TCP or Unix socket with libpq's options.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, lookup_host};

use crate::url::{Options, Server};

pub(crate) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

pub(crate) type Socket = Box<dyn Stream>;

#[derive(Clone)]
pub(super) enum Address {
    Tcp(SocketAddr),
    /// A path, or an abstract name after `@`.
    Unix(String),
}

pub(super) async fn resolve(server: &Server) -> io::Result<Vec<Address>> {
    let Server { host, address, port } = server;
    Ok(match address {
        _ if server.is_socket() => vec![Address::Unix(format!("{host}/.s.PGSQL.{port}"))],
        Some(address) => vec![Address::Tcp((*address, *port).into())],
        None => lookup_host((host.as_str(), *port)).await?.map(Address::Tcp).collect(),
    })
}

pub(super) async fn open(address: &Address, options: &Options) -> io::Result<Socket> {
    match address {
        Address::Tcp(address) => open_tcp(*address, options).await,
        Address::Unix(path) => open_unix(path, options).await,
    }
}

async fn open_tcp(address: SocketAddr, options: &Options) -> io::Result<Socket> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    let socket = SockRef::from(&stream);
    let seconds = |name| options.positive(name).map(|count| Duration::from_secs(count.into()));
    if !options.is("keepalives", "0") {
        let mut keepalive = TcpKeepalive::new();
        if let Some(idle) = seconds("keepalives_idle") {
            keepalive = keepalive.with_time(idle);
        }
        if let Some(interval) = seconds("keepalives_interval") {
            keepalive = keepalive.with_interval(interval);
        }
        if let Some(count) = options.positive("keepalives_count") {
            keepalive = keepalive.with_retries(count);
        }
        socket.set_tcp_keepalive(&keepalive)?;
    }
    #[cfg(target_os = "linux")]
    if let Some(millis) = options.positive("tcp_user_timeout") {
        socket.set_tcp_user_timeout(Some(Duration::from_millis(millis.into())))?;
    }
    Ok(Box::new(stream))
}

#[cfg(unix)]
async fn open_unix(path: &str, options: &Options) -> io::Result<Socket> {
    let path = path.strip_prefix('@').map_or(path.into(), |name| format!("\0{name}"));
    let stream = tokio::net::UnixStream::connect(path).await?;
    if let Some(wanted) = options.get("requirepeer") {
        let owner = uzers::get_user_by_uid(stream.peer_cred()?.uid());
        if owner.is_none_or(|owner| owner.name() != wanted) {
            return Err(io::Error::other("the server does not run as the user in requirepeer"));
        }
    }
    Ok(Box::new(stream))
}

#[cfg(not(unix))]
async fn open_unix(_: &str, _: &Options) -> io::Result<Socket> {
    Err(io::Error::other("Piton cannot use a Unix socket on this system"))
}
