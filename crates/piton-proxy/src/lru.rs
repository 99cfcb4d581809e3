//! A least-recently-used cache, limited in both entries and bytes.

use hashlink::LinkedHashMap;
use piton_core::Address;

pub(crate) struct LruCache<V> {
    entries: LinkedHashMap<Address, (V, usize)>,
    bytes: usize,
    max_entries: usize,
    max_bytes: usize,
}

impl<V: Clone> LruCache<V> {
    pub fn new(max_entries: usize, max_bytes: usize) -> Self {
        Self { entries: LinkedHashMap::new(), bytes: 0, max_entries, max_bytes }
    }

    pub fn get(&self, key: Address) -> Option<V> {
        self.entries.get(&key).map(|(value, _)| value.clone())
    }

    /// Inserts an entry and evicts old ones. The newest entry stays, whatever its size.
    pub fn put(&mut self, key: Address, value: V, bytes: usize) {
        self.bytes += bytes;
        self.bytes -= self.entries.insert(key, (value, bytes)).map_or(0, |(_, bytes)| bytes);
        while self.entries.len() > 1
            && (self.entries.len() > self.max_entries || self.bytes > self.max_bytes)
        {
            self.bytes -= self.entries.pop_front().map_or(0, |(_, (_, bytes))| bytes);
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
