//! Refuses a target that is a short link of ours.
//!
//! A link is checked whenever it gets a code or a target, under the lock on changes. Whichever step
//! would close a loop gives a code or a target to a link that then leads to a short link, so no loop
//! can close, and nobody has to search for the links that lead to a new code.

use std::collections::BTreeMap;

use super::{
    lookup::{Candidate, candidates, choose, parts},
    rows::folded,
};
use crate::{
    Error, Result,
    model::{
        link::{
            Link,
            reading::{Reading, Tail, decode},
        },
        site::{Address, Site},
    },
    msg,
    store::{Store, engine::Tx, sql::sql},
};

/// SQLite joins at most 500 queries.
const PREFIXES_PER_QUERY: usize = 256;

/// A code that is being stored in the same transaction.
pub(super) struct Newcomer<'a> {
    pub domain: &'a str,
    pub code: &'a str,
    pub folded: Option<String>,
    pub forwards_path: bool,
}

impl<'a> Newcomer<'a> {
    pub fn of(link: &'a Link) -> Self {
        let forwards_path = link.options.takes_path();
        Self { domain: &link.domain, code: &link.code, folded: folded(link), forwards_path }
    }

    fn candidate(&self) -> Candidate {
        let below = self.forwards_path.then(String::new);
        Candidate {
            code: self.code.into(),
            folded: self.folded.clone(),
            below,
            ..Candidate::default()
        }
    }
}

/// The positions of a link and of one of its targets.
type Culprit = (usize, usize);

/// What must be free of short links, by domain.
#[derive(Default)]
struct Questions {
    paths: (Vec<Culprit>, Vec<Vec<Reading>>),
    /// A link that forwards paths reaches every code that starts with its target's path.
    prefixes: Vec<(Culprit, String)>,
}

/// Why each of `links` is refused, if it is.
pub(super) async fn refusals(
    tx: &mut Tx,
    site: &Site,
    links: &[&Link],
    newcomers: &[Newcomer<'_>],
) -> Result<Vec<Option<Error>>> {
    let mut culprits = Vec::new();
    for (domain, Questions { paths: (askers, paths), prefixes }) in questions(site, links) {
        let newcomers = || newcomers.iter().filter(|newcomer| newcomer.domain == domain);
        let mut found = Vec::new();
        for part in parts(&paths) {
            let mut stored = candidates(&domain, part).all(&mut *tx).await?;
            stored.extend(newcomers().map(Newcomer::candidate));
            found.extend(
                choose(&stored, part)
                    .into_iter()
                    .map(|it| it.is_some_and(|it| it.tail != Tail::Preview)),
            );
        }
        culprits.extend(
            askers.into_iter().zip(found).filter_map(|(asker, found)| found.then_some(asker)),
        );

        for part in prefixes.chunks(PREFIXES_PER_QUERY) {
            let any_code = part.iter().enumerate().map(|(position, (_, prefix))| {
                let taken = "SELECT ? WHERE EXISTS (SELECT 1 FROM url_mappings WHERE domain = ? AND code > ? AND code < ?)";
                sql!(taken, position, &domain, prefix, format!("{prefix}{}", char::MAX))
            });
            let taken: Vec<i64> = sql!("").joined("UNION ALL", any_code).column(&mut *tx).await?;
            culprits.extend(taken.into_iter().map(|position| part[position as usize].0));
            let is_new =
                |prefix: &str| newcomers().any(|newcomer| newcomer.code.starts_with(prefix));
            culprits.extend(part.iter().filter(|(_, prefix)| is_new(prefix)).map(|it| it.0));
        }
    }
    let mut refusals = vec![None; links.len()];
    for (link, target) in culprits {
        let message = match links[link].targets().nth(target) {
            Some(url) if site.is_on_implied_www(url) => msg!("url-own-link-www"),
            _ => msg!("url-own-link"),
        };
        refusals[link] = Some(Error::invalid(&links[link].field_of_target(target), message));
    }
    Ok(refusals)
}

fn questions(site: &Site, links: &[&Link]) -> BTreeMap<String, Questions> {
    let mut by_domain = BTreeMap::<_, Questions>::new();
    for (position, link) in links.iter().enumerate() {
        for (target, url) in link.targets().enumerate() {
            let Some(Address { domain, path }) = site.address_of(url) else { continue };
            let mut way = site.way_from(url);
            if link.options.forward_path {
                let prefix = if path.is_empty() {
                    path
                } else {
                    format!("{}/", decode(&path).trim_end_matches('/'))
                };
                by_domain.entry(domain).or_default().prefixes.push(((position, target), prefix));
                way.extend(site.way_from(&link.options.forward(url, "/any", "")));
            }
            for Address { domain, path } in way {
                let paths = &mut by_domain.entry(domain).or_default().paths;
                paths.extend([((position, target), Reading::of_path(&path))]);
            }
        }
    }
    by_domain
}

impl Store {
    /// Why each of `links` would be refused if they were stored together now.
    pub async fn own_link_refusals(
        &self,
        site: &Site,
        links: &[&Link],
    ) -> Result<Vec<Option<Error>>> {
        let newcomers: Vec<_> = links.iter().map(|link| Newcomer::of(link)).collect();
        refusals(&mut self.writer.begin().await?, site, links, &newcomers).await
    }
}
