//! A server's links, gathered in a temporary file that is then imported as any other is.

use std::{
    fs::File,
    hash::BuildHasher,
    io::{BufWriter, Write},
};

use foldhash::{HashSet, quality::RandomState};
use serde_json::{Map, Value};

use crate::{Error, Result};

pub(super) type Object = Map<String, Value>;

pub(super) struct Listing {
    file: BufWriter<File>,
    hasher: RandomState,
    /// Links that are made or deleted meanwhile shift the pages, so a link may come twice.
    seen: HashSet<u64>,
    /// How many links the server says that it has.
    pub total: u64,
}

impl Listing {
    pub fn new() -> Result<Self> {
        let file = BufWriter::new(tempfile::tempfile()?);
        Ok(Self { file, hasher: RandomState::default(), seen: HashSet::default(), total: 0 })
    }

    pub fn count(&self) -> u64 {
        self.seen.len() as u64
    }

    /// Whether the link that these keys name is new.
    pub fn lacks(&self, link: &Object, keys: [&str; 2]) -> bool {
        !self.seen.contains(&self.hash(link, keys))
    }

    pub fn add(&mut self, link: &Object, keys: [&str; 2]) -> Result<()> {
        if self.seen.insert(self.hash(link, keys)) {
            serde_json::to_writer(&mut self.file, link).map_err(Error::internal)?;
            self.file.write_all(b"\n")?;
        }
        Ok(())
    }

    fn hash(&self, link: &Object, keys: [&str; 2]) -> u64 {
        self.hasher.hash_one(keys.map(|key| text(link, key)))
    }

    pub fn into_file(self) -> Result<File> {
        Ok(self.file.into_inner().map_err(|cause| cause.into_error())?)
    }
}

/// Empty unless the key has a string.
pub(super) fn text<'a>(object: &'a Object, key: &str) -> &'a str {
    object.get(key).and_then(Value::as_str).unwrap_or_default()
}
