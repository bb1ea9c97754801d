//! Shared reports.

use crate::{
    Result,
    model::{account::UserId, time::Time},
    store::{
        Counter, Store,
        sql::{Sql, sql},
    },
};

/// A report of one link, or of the links with one tag.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Share {
    pub id: i64,
    pub token: String,
    pub link_id: Option<i64>,
    /// The link's, as it was then.
    pub code: Option<String>,
    pub tag: Option<String>,
    /// Empty for the default one. A tag's report without any covers all.
    pub domain: Option<String>,
    pub zone: String,
    /// Who made it: a user, a key without one, or else the command line.
    pub user_id: Option<UserId>,
    pub key_id: Option<i64>,
    pub maker: String,
    /// Whether they had an administrator's rights.
    pub sees_all: bool,
    pub created_at: Time,
    pub expires_at: Option<Time>,
}

const COLUMNS: &str =
    "id, token, link_id, code, tag, domain, zone, user_id, key_id, maker, sees_all,
    created_at, expires_at";

/// A condition on `shares s`: it has not expired, and its link and a key that made it are still there.
fn is_live() -> Sql {
    let live = "(s.expires_at IS NULL OR s.expires_at > ?) AND (s.key_id IS NULL OR EXISTS
        (SELECT 1 FROM api_keys k WHERE k.id = s.key_id AND (k.expires_at IS NULL OR k.expires_at > ?)))
        AND (s.link_id IS NULL OR (SELECT url FROM url_mappings m WHERE m.id = s.link_id) IS NOT NULL)";
    sql!(live, Time::now(), Time::now())
}

fn live_shares() -> Sql {
    sql!("SELECT").then(COLUMNS).then("FROM shares s WHERE").then(is_live())
}

fn made_by(user: Option<UserId>, key: Option<i64>) -> Sql {
    let (user, key) = (user.unwrap_or(0), key.unwrap_or(0));
    sql!("AND coalesce(user_id, 0) = ? AND coalesce(key_id, 0) = ?", user, key)
}

impl Store {
    /// Returns its ID, unless its maker has `max` already.
    pub async fn add_share(&self, share: Share, max: usize) -> Result<Option<i64>> {
        let mut tx = self.writer.begin().await?;
        let id = Counter::Shares.id(&mut tx).await?;
        let count = sql!("SELECT count(*) FROM shares s WHERE").then(is_live());
        let count: i64 = count.then(made_by(share.user_id, share.key_id)).scalar(&mut tx).await?;
        if count >= max as i64 {
            return Ok(None);
        }
        let values = sql!(
            ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            id,
            share.token,
            share.link_id,
            share.code,
            share.tag,
            share.domain,
            share.zone,
            share.user_id,
            share.key_id,
            share.maker,
            share.sees_all,
            share.created_at,
            share.expires_at,
        );
        sql!("INSERT INTO shares (").then(COLUMNS).then(values).run(&mut tx).await?;
        tx.commit().await.map(|()| Some(id))
    }

    pub async fn share(&self, id: i64) -> Result<Option<Share>> {
        live_shares().then(sql!("AND id = ?", id)).optional(&self.reader).await
    }

    pub async fn share_with_token(&self, token: &str) -> Result<Option<Share>> {
        live_shares().then(sql!("AND token = ?", token)).optional(&self.reader).await
    }

    /// The newest first: everybody's, or those of one user or key.
    pub async fn shares(
        &self,
        maker: Option<(Option<UserId>, Option<i64>)>,
        limit: usize,
    ) -> Result<Vec<Share>> {
        let only = maker.map(|(user, key)| made_by(user, key)).unwrap_or_default();
        live_shares()
            .then(only)
            .then(sql!("ORDER BY id DESC LIMIT ?", limit))
            .all(&self.reader)
            .await
    }

    /// Deletes those that no longer work.
    pub async fn prune_shares(&self) -> Result<()> {
        let delete = sql!("DELETE FROM shares AS s WHERE NOT (").then(is_live()).then(")");
        delete.run(&self.writer).await.map(drop)
    }

    pub async fn remove_share(&self, id: i64) -> Result<()> {
        sql!("DELETE FROM shares WHERE id = ?", id).run(&self.writer).await.map(drop)
    }
}
