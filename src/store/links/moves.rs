//! What must follow a link into another domain.

use super::codes::announce_longer_codes;
use crate::{
    Error, Kind, Result,
    model::link::Link,
    msg,
    store::{
        Change,
        changes::publish,
        engine::{Tx, is_duplicate},
        sql::{row, sql},
    },
};

/// Moves the aliases of those links whose rows have another domain now, and has every process forget
/// their old addresses. Each link is given as it was and as it is.
pub(super) async fn follow_domains(tx: &mut Tx, edited: &[(&Link, &Link)]) -> Result<()> {
    let (mut ids, mut old, mut new) = (Vec::new(), Vec::new(), Vec::new());
    let mut left = Vec::new();
    for (before, link) in edited.iter().filter(|(before, link)| before.domain != link.domain) {
        ids.push(link.id);
        for code in link.aliases.iter().chain([&link.code]) {
            old.push((before.domain.clone(), code.clone()));
            left.push(row![&before.domain, code, link.id]);
            new.push((&*link.domain, &**code));
        }
    }
    if ids.is_empty() {
        return Ok(());
    }
    let follow = "UPDATE url_mappings
        SET domain = (SELECT l.domain FROM url_mappings l WHERE l.id = url_mappings.alias_of)
        WHERE alias_of IN";
    sql!(follow).list(ids).run(&mut *tx).await.map_err(|error| match is_duplicate(&error) {
        true => Error::new(Kind::SlugTaken, msg!("slug-taken")),
        false => error,
    })?;
    let replace = "ON CONFLICT (domain, code) DO UPDATE SET link_id = excluded.link_id";
    tx.insert("moved_codes (domain, code, link_id)", left, replace).await?;
    announce_longer_codes(tx, &new).await?;
    publish(tx, &Change::Links { codes: old, with_aliases: Vec::new() }).await.map(drop)
}
