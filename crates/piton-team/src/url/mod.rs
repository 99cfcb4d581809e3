//! Reads a connection string as libpq does, with its service files and variables.
//!
//! An option in the string comes first, then one in a service file, then one in a variable.

pub(crate) mod files;
mod options;
mod syntax;
#[cfg(test)]
mod tests;

use std::net::IpAddr;
use std::path::{Path, PathBuf};

pub(crate) use options::Options;

use crate::dial::AuthMethods;
use crate::{Result, tls};

const DEFAULT_PORT: u16 = 5432;
/// Where Debian and Red Hat keep the system's service file.
const SYSTEM_FOLDERS: [&str; 2] = ["/etc/postgresql-common", "/etc"];

/// How to reach the team's database. It may hold a password, so it cannot be printed.
#[derive(Clone)]
pub struct Url {
    pub(crate) options: Options,
    /// In the order given.
    pub(crate) servers: Vec<Server>,
    pub(crate) user: String,
    pub(crate) auth_methods: AuthMethods,
    pub(crate) password_file: PathBuf,
    /// The folder of the default certificates and keys, if the user has a home.
    tls_folder: Option<PathBuf>,
}

/// One entry of the list of hosts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Server {
    /// A name, an address, or the folder of a Unix socket.
    pub host: String,
    /// Where to connect instead of looking up `host`.
    pub address: Option<IpAddr>,
    pub port: u16,
}

impl Url {
    /// Parses a URL or a keyword/value string. `variable` looks up an environment variable.
    pub fn parse(
        text: &str,
        variable: &dyn Fn(&str) -> Option<String>,
        home: Option<&Path>,
    ) -> Result<Self> {
        let folder = match cfg!(windows) {
            true => variable("APPDATA").map(|data| Path::new(&data).join("postgresql")),
            false => home.map(Path::to_owned),
        };
        let in_folder = |name: &str| Some(folder.as_ref()?.join(name));

        let mut options = Options::default();
        for (name, value) in syntax::parse(text)?.iter().rev() {
            options.fill(name, value, "the team's URL")?;
        }
        let mut with_variables = options.clone();
        with_variables.fill_from_variables(variable);
        if let Some(service) = with_variables.get("service") {
            let own = variable("PGSERVICEFILE").map(PathBuf::from);
            let paths = service_files(own.or(in_folder(".pg_service.conf")), variable);
            if !files::apply_service(service, &paths, &mut options)? {
                let paths = Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
                let fault = format!("names no known service; define it in {}", paths.join(" or "));
                return Err(with_variables.fault("service", &fault));
            }
        }
        options.fill_from_variables(variable);
        options.check()?;
        tls::check(&options)?;

        let user = options.get("user").map(String::from).or_else(|| whoami::username().ok());
        let password_file = (options.get("passfile").map(PathBuf::from))
            .or_else(|| in_folder(if cfg!(windows) { "pgpass.conf" } else { ".pgpass" }));
        Ok(Self {
            servers: servers(&options)?,
            user: user.ok_or_else(|| options.fault("user", "is missing; add it to the URL"))?,
            auth_methods: AuthMethods::parse(&options)?,
            password_file: password_file.unwrap_or_default(),
            tls_folder: if cfg!(windows) { folder.clone() } else { in_folder(".postgresql") },
            options,
        })
    }

    pub(crate) fn database(&self) -> &str {
        self.options.get("dbname").unwrap_or(&self.user)
    }

    /// The file that an option names, or else the one of this name in the default folder.
    pub(crate) fn tls_file(&self, option: &str, default: &str) -> Option<PathBuf> {
        let given = self.options.get(option).map(PathBuf::from);
        given.or_else(|| Some(self.tls_folder.as_ref()?.join(default)))
    }

    /// The password for a server. The error says why there is none.
    pub(crate) fn password(&self, server: &Server) -> std::result::Result<Vec<u8>, String> {
        if let Some(password) = self.options.get("password") {
            return Ok(password.into());
        }
        let host = if server.host == default_host() { "localhost" } else { &server.host };
        let login = [host, &server.port.to_string(), self.database(), &self.user];
        files::password(&self.password_file, login)
    }
}

impl Server {
    /// Whether it is reached through a Unix socket.
    pub fn is_socket(&self) -> bool {
        self.address.is_none() && self.host.starts_with(['/', '@'])
    }
}

fn service_files(own: Option<PathBuf>, variable: &dyn Fn(&str) -> Option<String>) -> Vec<PathBuf> {
    let folders = match variable("PGSYSCONFDIR") {
        Some(folder) => vec![folder],
        None if cfg!(unix) => SYSTEM_FOLDERS.map(String::from).into(),
        None => Vec::new(),
    };
    let system = folders.iter().map(|folder| Path::new(folder).join("pg_service.conf"));
    own.into_iter().chain(system).collect()
}

/// libpq has this built in. Linux distributions set it to the first folder.
fn default_host() -> &'static str {
    const PACKAGED: &str = "/var/run/postgresql";
    if cfg!(windows) {
        "localhost"
    } else if Path::new(PACKAGED).is_dir() {
        PACKAGED
    } else {
        "/tmp"
    }
}

fn servers(options: &Options) -> Result<Vec<Server>> {
    let [hosts, addresses, ports] = ["host", "hostaddr", "port"].map(|name| options.list(name));
    let count = hosts.len().max(addresses.len()).max(1);
    if !hosts.is_empty() && !addresses.is_empty() && hosts.len() != addresses.len() {
        return Err(options.invalid("hostaddr", "give one address for each host"));
    }
    if ports.len() > 1 && ports.len() != count {
        return Err(options.invalid("port", "give one port, or one for each host"));
    }
    let server = |index: usize| {
        let [host, address, port] =
            [hosts.get(index), addresses.get(index), ports.get(index).or(ports.first())]
                .map(|item| item.copied().filter(|text| !text.is_empty()));
        let port = port.map_or(Ok(DEFAULT_PORT), |text| text.trim().parse());
        Ok(Server {
            host: host.or(address).unwrap_or(default_host()).into(),
            address: (address.map(str::parse).transpose())
                .map_err(|_| options.invalid("hostaddr", "use an IP address"))?,
            port: (port.ok().filter(|&port| port > 0))
                .ok_or_else(|| options.invalid("port", "use a number from 1 to 65535"))?,
        })
    };
    (0..count).map(server).collect()
}
