//! A map that forgets what was used longest ago, past a number of entries or of bytes.

use hashlink::LinkedHashMap;
use piton_core::Address;

pub(crate) struct LruCache<V> {
    entries: LinkedHashMap<Address, (V, usize)>,
    bytes: usize,
    most_entries: usize,
    most_bytes: usize,
}

impl<V: Clone> LruCache<V> {
    pub fn new(most_entries: usize, most_bytes: usize) -> Self {
        Self { entries: LinkedHashMap::new(), bytes: 0, most_entries, most_bytes }
    }

    pub fn get(&self, key: Address) -> Option<V> {
        self.entries.get(&key).map(|(value, _)| value.clone())
    }

    /// The newest entry stays, whatever its size.
    pub fn put(&mut self, key: Address, value: V, bytes: usize) {
        self.bytes += bytes;
        self.bytes -= self.entries.insert(key, (value, bytes)).map_or(0, |(_, bytes)| bytes);
        while self.entries.len() > 1
            && (self.entries.len() > self.most_entries || self.bytes > self.most_bytes)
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
