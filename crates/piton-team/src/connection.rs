//! One connection, which threads can share. Statements are unnamed, so they take one round trip and
//! pass through a pooler.

use std::sync::LazyLock;
use std::time::Duration;

use piton_core::Address;
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::types::{FromSql, ToSql, Type};
use tokio_postgres::{Client, Row};

use crate::dial::{self, Driver};
use crate::{Error, Result, Url, schema};

/// The runtime is never shut down, since that may not be done from the proxy's own threads.
static RUNTIME: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build());

/// A connection to the team's database.
pub struct Team {
    pub(crate) client: Client,
    /// The database's own id.
    pub(crate) store: String,
    timeout: Duration,
    _driver: Driver,
}

impl Team {
    /// Connects, giving each server `timeout`, and creates or migrates the schema if need be.
    pub fn connect(url: &Url, timeout: Duration) -> Result<Self> {
        let (client, driver) = block_on(dial::connect(url, timeout))?;
        let mut team = Self { client, store: String::new(), timeout, _driver: driver };
        let stored = schema::prepare(&team)?;
        team.store = stored.id;
        team = team.with_timeout(schema::TIMEOUT);
        if stored.is_owner && stored.is_masking_due {
            team.mask_again()?;
        }
        if stored.is_owner && stored.is_reindex_due {
            team.reindex()?;
        }
        Ok(team.with_timeout(timeout))
    }

    /// Sets how long each later statement may take.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Whether the connection has broken.
    pub fn is_closed(&self) -> bool {
        self.client.is_closed()
    }

    pub(crate) fn query(&self, sql: &str, values: &[&dyn SqlParam]) -> Result<Vec<Row>> {
        let typed = Vec::from_iter(values.iter().map(|value| value.typed()));
        within(self.timeout, self.client.query_typed(sql, &typed))
    }

    /// The first column of the first row.
    pub(crate) fn one<T: for<'a> FromSql<'a>>(
        &self,
        sql: &str,
        values: &[&dyn SqlParam],
    ) -> Result<Option<T>> {
        Ok(self.query(sql, values)?.first().map(|row| row.try_get(0)).transpose()?)
    }
}

pub(crate) fn within<T>(
    timeout: Duration,
    work: impl Future<Output = std::result::Result<T, tokio_postgres::Error>>,
) -> Result<T> {
    block_on(dial::within(timeout, async { Ok(work.await?) }))
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    RUNTIME.as_ref().map_err(|error| Error::Unreachable(error.to_string()))?.block_on(work)
}

pub(crate) fn address_in(row: &Row, column: usize) -> Result<Address> {
    let bytes = row.try_get::<_, &[u8]>(column)?.try_into();
    bytes.map(Address).map_err(|_| Error::Refused("an address is not 16 bytes".into()))
}

pub(crate) fn text_in(row: &Row, column: usize) -> Result<String> {
    Ok(String::from_utf8_lossy(row.try_get(column)?).into_owned())
}

/// A parameter that knows its SQL type.
pub(crate) trait SqlParam {
    fn typed(&self) -> (&(dyn ToSql + Sync), Type);
}

macro_rules! values {
    ($($rust:ty => $one:ident, $many:ident;)*) => {$(
        values!(@ $one: $rust, Option<$rust>);
        values!(@ $many: Vec<$rust>, Vec<Option<$rust>>);
    )*};
    (@ $sql:ident: $($rust:ty),*) => {$(
        impl SqlParam for $rust {
            fn typed(&self) -> (&(dyn ToSql + Sync), Type) {
                (self, Type::$sql)
            }
        }
    )*};
}

values! {
    bool => BOOL, BOOL_ARRAY;
    i64 => INT8, INT8_ARRAY;
    &str => TEXT, TEXT_ARRAY;
    String => TEXT, TEXT_ARRAY;
    &[u8] => BYTEA, BYTEA_ARRAY;
    [u8; 16] => BYTEA, BYTEA_ARRAY;
}
