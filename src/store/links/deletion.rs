//! Deletes links.

use super::edits::links_to_change;
use crate::{
    Result,
    model::{link::Link, time::Time},
    store::{
        Change, Event, Store,
        changes::publish,
        clicks::erase_clicks_later,
        engine::Tx,
        sql::{row, sql},
    },
};

/// The condition of the index by expiry.
const EXPIRING: &str = "expires_at IS NOT NULL AND url IS NOT NULL";

impl Store {
    /// Deletes all the links, or none if `check` refuses one as it is now. Their codes stay, so that
    /// they answer 410 and nobody else can take them, and so do their bans and reports.
    pub async fn delete_links(
        &self,
        ids: &[i64],
        check: impl Fn(&Link) -> Result<()>,
    ) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        let links = links_to_change(&mut tx, ids).await?;
        links.iter().try_for_each(check)?;
        let banned = links.iter().filter(|link| link.banned).map(|link| link.id);
        let statements = [
            sql!("UPDATE url_mappings SET banned = alias_of IN").list(banned).then(", was_alias_of = alias_of, alias_of = NULL WHERE alias_of IN"),
            sql!(
                "UPDATE url_mappings SET url = NULL, target_hash = NULL, title = NULL, title_folded = NULL,
                    external_id = NULL, metadata = NULL, password_hash = NULL,
                    routing = NULL, shared = FALSE, special = FALSE, max_clicks = 0
                 WHERE id IN"
            ),
            sql!("DELETE FROM link_tags WHERE link_id IN"),
            sql!("DELETE FROM target_checks WHERE link_id IN"),
            sql!("DELETE FROM link_edits WHERE link_id IN"),
            sql!("DELETE FROM imported_links WHERE link_id IN"),
        ];
        for statement in statements {
            statement.list(ids.iter().copied()).run(&mut tx).await?;
        }
        if self.is_sqlite() {
            repack(&mut tx, ids).await?;
        }
        erase_clicks_later(&mut tx, ids).await?;
        // The aliases no longer say whose they were, so they are named here.
        let codes = links.iter().flat_map(|link| {
            link.aliases.iter().chain([&link.code]).map(|code| (link.domain.clone(), code.clone()))
        });
        let change = Change::Links { codes: codes.collect(), with_aliases: Vec::new() };
        publish(&mut tx, &change).await?;
        self.announce_links(&mut tx, Event::LinkDeleted, &Vec::from_iter(&links)).await?;
        tx.commit().await
    }

    /// The expiry of the link that expired `count` places after the last one that had by `after`.
    pub async fn later_expiry(&self, after: Time, count: usize) -> Result<Option<Time>> {
        let select = sql!("SELECT expires_at FROM url_mappings WHERE").then(EXPIRING);
        let later = sql!("AND expires_at > ? ORDER BY expires_at LIMIT 1 OFFSET ?", after, count);
        Ok(select.then(later).column(&self.reader).await?.pop())
    }

    /// The IDs of the first links that expired after `after` and by `until`, without those that may have
    /// been clicked after `quiet_since`. A link can be clicked until it expires, or until the edit that
    /// moved its expiry into the past.
    pub async fn links_to_purge(
        &self,
        (after, until): (Time, Time),
        quiet_since: Time,
        limit: usize,
    ) -> Result<Vec<i64>> {
        // Subqueries for one value each, which no planner turns into a scan of the whole table.
        let is_quiet = "AND (coalesce((SELECT clicks + bots - undetailed - imported
                                       FROM link_counts WHERE link_id = m.id), 0) = 0
            OR expires_at <= ? AND coalesce((SELECT max(at) FROM link_edits WHERE link_id = m.id), 0) <= ?)";
        sql!("SELECT id FROM url_mappings m WHERE")
            .then(EXPIRING)
            .then(sql!("AND expires_at > ? AND expires_at <= ?", after, until))
            .then(sql!(is_quiet, quiet_since, quiet_since))
            .then(sql!("ORDER BY expires_at LIMIT ?", limit))
            .column(&self.reader)
            .await
    }

    /// Keeps a deleted link's codes from being taken again by anybody but an administrator. False if
    /// there is no such code.
    pub async fn ban_deleted_code(&self, id: i64) -> Result<bool> {
        let ban = "UPDATE url_mappings SET banned = TRUE
                   WHERE (id = ? AND url IS NULL AND alias_of IS NULL) OR was_alias_of = ?";
        Ok(sql!(ban, id, id).run(&self.writer).await? > 0)
    }
}

/// Stores the rows of deleted links again. SQLite frees a page only when rows leave it, never when
/// they shrink, and new links go to the end of the table: their room would not be used again.
async fn repack(tx: &mut Tx, ids: &[i64]) -> Result<()> {
    type Code = (i64, String, String, Option<String>, Option<i64>, Time, bool);
    let take = sql!("DELETE FROM url_mappings WHERE id IN").list(ids.iter().copied());
    let take = take.then("RETURNING id, domain, code, folded, owner_id, created_at, banned");
    let codes: Vec<Code> = take.all(&mut *tx).await?;
    let rows = codes.into_iter().map(|it| row![it.0, it.1, it.2, it.3, it.4, it.5, it.6, 0_i64]);
    let into = "url_mappings (id, domain, code, folded, owner_id, created_at, banned, max_clicks)";
    tx.insert(into, Vec::from_iter(rows), "").await
}
