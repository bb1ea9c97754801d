//! Deletes links.

use super::edits::links_to_change;
use crate::{
    Result,
    model::link::Link,
    store::{Change, Event, Store, changes::publish, clicks::erase_clicks_later, sql::sql},
};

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
                    password_hash = NULL, routing = NULL, shared = FALSE, special = FALSE, max_clicks = 0
                 WHERE id IN"
            ),
            sql!("DELETE FROM link_tags WHERE link_id IN"),
            sql!("DELETE FROM link_edits WHERE link_id IN"),
        ];
        for statement in statements {
            statement.list(ids.iter().copied()).run(&mut tx).await?;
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

    /// Keeps a deleted link's codes from being taken again by anybody but an administrator. False if
    /// there is no such code.
    pub async fn ban_deleted_code(&self, id: i64) -> Result<bool> {
        let ban = "UPDATE url_mappings SET banned = TRUE
                   WHERE (id = ? AND url IS NULL AND alias_of IS NULL) OR was_alias_of = ?";
        Ok(sql!(ban, id, id).run(&self.writer).await? > 0)
    }
}
