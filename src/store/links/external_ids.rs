//! Finds the links whose external IDs are in the way of others. The unique index has the last word.

use foldhash::{HashMap, HashSet};

use crate::{
    Result,
    model::{
        account::UserId,
        link::{
            Link,
            external_id::{taken, taken_at_new_owner},
        },
    },
    store::{
        Store,
        engine::{Tx, Via},
        sql::{Sql, sql},
    },
};

/// Links with only what says who may see them, and their external IDs.
async fn links_where(via: impl Into<Via<'_>>, condition: Sql) -> Result<Vec<Link>> {
    let select = "SELECT id, domain, code, owner_id, shared, external_id FROM url_mappings m
                  WHERE external_id IS NOT NULL AND";
    let link = |(id, domain, code, owner, shared, external_id)| Link {
        id,
        domain,
        code,
        owner,
        shared,
        external_id,
        ..Link::default()
    };
    Ok(sql!(select).then(condition).all(via).await?.into_iter().map(link).collect())
}

/// For each link, the other one that has its owner and external ID, if there is one.
pub(super) async fn holders(tx: &mut Tx, links: &[&Link]) -> Result<Vec<Option<Link>>> {
    let ids = Vec::from_iter(links.iter().filter_map(|link| link.external_id.as_ref()));
    if ids.is_empty() {
        return Ok(vec![None; links.len()]);
    }
    let stored = links_where(tx, sql!("external_id IN").list(ids)).await?;
    let stored = HashMap::from_iter(stored.iter().map(|it| ((it.owner, &it.external_id), it)));
    let holder = |link: &&Link| {
        let holder = stored.get(&(link.owner, &link.external_id)).copied();
        holder.filter(|holder| holder.id != link.id).cloned()
    };
    Ok(links.iter().map(holder).collect())
}

/// Refuses edits, given as each link before and after, that would leave an owner with one ID twice.
pub(super) async fn refuse_twins(tx: &mut Tx, edits: &[(&Link, &Link)]) -> Result<()> {
    let mut edits = edits.to_vec();
    edits.retain(|(before, link)| takes_external_id(before, link));
    let holders = holders(tx, &Vec::from_iter(edits.iter().map(|edit| edit.1))).await?;
    let mut seen = HashSet::default();
    for ((before, link), holder) in edits.into_iter().zip(holders) {
        if holder.is_some() || !seen.insert((link.owner, &link.external_id)) {
            let stays = before.owner == link.owner;
            return Err(if stays { taken(holder) } else { taken_at_new_owner(link, holder) });
        }
    }
    Ok(())
}

pub(super) fn takes_external_id(before: &Link, link: &Link) -> bool {
    link.external_id.is_some()
        && (before.owner, &before.external_id) != (link.owner, &link.external_id)
}

impl Store {
    /// Refuses to hand all of one user's links over to another who has one of their external IDs.
    pub async fn refuse_shared_external_ids(&self, from: UserId, to: UserId) -> Result<()> {
        let twin = "+m.owner_id = ? AND EXISTS (SELECT 1 FROM url_mappings t
            WHERE t.external_id = m.external_id AND coalesce(t.owner_id, 0) = ?) LIMIT 1";
        let twins = links_where(&self.reader, sql!(twin, from, to)).await?;
        twins.first().map_or(Ok(()), |link| Err(taken_at_new_owner(link, None)))
    }
}
