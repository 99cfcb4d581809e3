//! The embeddings of the conversation's texts, by which a search finds them by meaning.

use piton_core::Address;
use piton_core::retrieval::Vector;
use piton_core::search::Ranking;
use rusqlite::params;

use super::Archive;
use crate::Result;

/// SQL condition: the entry `e` of the window `s`, with the text `o`, is worth embedding. A very short
/// text, such as "go on", has no meaning of its own.
const IS_CONVERSATION: &str = "s.agent = '' AND NOT e.is_hidden AND length(o.packed) > 
    CASE e.role WHEN 'title' THEN 0 WHEN 'user' THEN 30 WHEN 'assistant' THEN 100 END";

/// A query's embedding, and the name of the model that made it.
#[derive(Clone, Debug)]
pub struct Meaning {
    pub model: String,
    pub vector: Vector,
}

/// A text that has no embedding yet.
#[derive(Clone, Copy, Debug)]
pub struct Unembedded {
    original: i64,
    address: [u8; 16],
}

impl Archive {
    /// The texts that a model has yet to embed, of one project or of all, the latest first.
    pub fn unembedded(&self, model: &str, project: Option<&str>) -> Result<Vec<Unembedded>> {
        let sql = format!(
            "SELECT o.id, o.address FROM sessions s CROSS JOIN entries e ON e.session = s.id CROSS JOIN originals o ON o.id = e.original
             WHERE coalesce(s.project = ?1, 1) AND e.role IN ('title', 'user', 'assistant') AND {IS_CONVERSATION}
                 AND NOT EXISTS (SELECT 1 FROM vectors WHERE original = e.original AND model = ?2)
             GROUP BY o.id ORDER BY max(e.at) DESC"
        );
        self.database.rows(&sql, params![project, key_of(model)], |row| {
            Ok(Unembedded { original: row.get(0)?, address: row.get(1)? })
        })
    }

    /// Stores what `embed` gives for some texts. One that is erased or redacted meanwhile gets nothing.
    pub fn embed<E: From<crate::Error>>(
        &self,
        model: &str,
        batch: &[Unembedded],
        embed: impl FnOnce(&[&str]) -> std::result::Result<Vec<Vector>, E>,
    ) -> std::result::Result<(), E> {
        let (database, mut found) = (&self.database, Vec::new());
        for Unembedded { original, address } in batch {
            let sql = "SELECT packed FROM originals WHERE id = ? AND address = ?";
            let packed = database.row(sql, params![original, address], |row| row.get(0))?;
            if let Some(packed) = packed.filter(|packed: &Vec<u8>| !packed.is_empty()) {
                found.push((original, super::read::decompress(&packed)?, packed));
            }
        }
        let vectors = embed(&Vec::from_iter(found.iter().map(|(_, text, _)| text.as_str())))?;
        Ok(database.change(|| {
            for ((original, _, packed), Vector(vector)) in found.iter().zip(vectors) {
                let sql = "REPLACE INTO vectors SELECT id, ?, ? FROM originals WHERE id = ? AND packed = ?";
                database.write(sql, params![key_of(model), vector, original, packed])?;
            }
            Ok(())
        })?)
    }

    /// Whether a model has embedded any text.
    pub fn has_vectors(&self, model: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM vectors WHERE model = ?";
        Ok(self.database.row(sql, [key_of(model)], |_| Ok(()))?.is_some())
    }

    pub(super) fn compare_meanings(&self, meaning: &Meaning, ranking: &mut Ranking) -> Result<()> {
        let sql =
            "SELECT original, vector FROM vectors WHERE original BETWEEN ? AND ? AND model = ?";
        let (first, last) = ranking.id_bounds();
        self.database.rows(sql, params![first, last, key_of(&meaning.model)], |row| {
            ranking.add_meaning(row.get(0)?, meaning.vector.cosine(row.get_ref(1)?.as_blob()?));
            Ok(())
        })?;
        Ok(())
    }
}

fn key_of(model: &str) -> i64 {
    Address::of(model).reference().into()
}
