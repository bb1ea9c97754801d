//! Bounds the UTM values that visitors bring to a link which forwards them.

use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet, fast::RandomState};
use parking_lot::Mutex;

use crate::model::{
    click::{campaign::Campaign, dimension::OTHERS},
    time::Time,
};

/// For one link and one parameter, on one node and one UTC day.
const VALUES_PER_LINK: usize = 500;

/// With this many values of all links, a few megabytes, the day starts over. So no link's values can
/// crowd out another's.
const VALUES_IN_ALL: usize = 50_000;

#[derive(Default)]
pub struct ForwardedValues {
    hasher: RandomState,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    day: i64,
    hashes: HashSet<u64>,
    /// By link and parameter.
    counts: HashMap<(i64, usize), usize>,
}

impl ForwardedValues {
    /// `sent`, with [`OTHERS`] for each value that is one too many. The target's `own` always count.
    pub fn bound<'a>(
        &self,
        link: i64,
        at: Time,
        own: Campaign<'_>,
        mut sent: Campaign<'a>,
    ) -> Campaign<'a> {
        for (position, value) in sent.0.iter_mut().enumerate() {
            let is_brought = !value.is_empty() && *value != own.0[position];
            if is_brought && !self.admit((link, position), at.day(), value) {
                *value = OTHERS.as_bytes();
            }
        }
        sent
    }

    fn admit(&self, parameter: (i64, usize), day: i64, value: &[u8]) -> bool {
        let (hash, mut seen) = (self.hasher.hash_one((parameter, value)), self.seen.lock());
        if seen.day < day || seen.hashes.len() >= VALUES_IN_ALL {
            *seen = Seen { day, ..Seen::default() };
        }
        let Seen { hashes, counts, .. } = &mut *seen;
        let count = counts.entry(parameter).or_default();
        if *count < VALUES_PER_LINK && hashes.insert(hash) {
            *count += 1;
        }
        hashes.contains(&hash)
    }
}
