//! The hosts that no link may lead to.

use std::collections::BTreeSet;

use url::Url;

use crate::model::target::host_of;

/// Each host also stands for those below it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Blocklist(pub BTreeSet<String>);

impl Blocklist {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// [`Blocklist::holds`], for a stored target.
    pub fn stops(&self, target: &str) -> bool {
        !self.is_empty() && Url::parse(target).is_ok_and(|url| self.holds(&url))
    }

    /// The hosts of those of these targets that are not blocked yet.
    pub fn open_hosts<'a>(&self, targets: impl Iterator<Item = &'a String>) -> BTreeSet<String> {
        targets.filter(|url| !self.stops(url)).filter_map(|url| host_of(url)).collect()
    }

    pub fn holds(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.').to_ascii_lowercase();
        std::iter::successors(Some(host.as_str()), |host| Some(host.split_once('.')?.1))
            .any(|host| self.0.contains(host))
    }
}
