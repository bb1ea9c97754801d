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

/// The links of a listing, each by the two texts that name it.
#[derive(Default)]
pub(super) struct Seen {
    hasher: RandomState,
    links: HashSet<u64>,
}

impl Seen {
    pub fn count(&self) -> u64 {
        self.links.len() as u64
    }

    pub fn has(&self, name: [&str; 2]) -> bool {
        self.links.contains(&self.hasher.hash_one(name))
    }

    fn insert(&mut self, name: [&str; 2]) -> bool {
        self.links.insert(self.hasher.hash_one(name))
    }
}

pub(super) struct Listing {
    file: BufWriter<File>,
    /// Links that are made or deleted meanwhile shift the pages, so a link may come twice.
    seen: Seen,
    /// How many links the server says that it has.
    pub total: u64,
}

impl Listing {
    pub fn new() -> Result<Self> {
        let file = BufWriter::new(tempfile::tempfile()?);
        Ok(Self { file, seen: Seen::default(), total: 0 })
    }

    pub fn count(&self) -> u64 {
        self.seen.count()
    }

    /// Whether the link that these keys name is new.
    pub fn lacks(&self, link: &Object, keys: [&str; 2]) -> bool {
        !self.seen.has(keys.map(|key| text(link, key)))
    }

    pub fn add(&mut self, link: &Object, keys: [&str; 2]) -> Result<()> {
        if self.seen.insert(keys.map(|key| text(link, key))) {
            serde_json::to_writer(&mut self.file, link).map_err(Error::internal)?;
            self.file.write_all(b"\n")?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(File, Seen)> {
        Ok((self.file.into_inner().map_err(|cause| cause.into_error())?, self.seen))
    }
}

/// Empty unless the key has a string.
pub(super) fn text<'a>(object: &'a Object, key: &str) -> &'a str {
    object.get(key).and_then(Value::as_str).unwrap_or_default()
}
