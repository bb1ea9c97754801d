//! API keys.

use std::{collections::BTreeMap, num::NonZeroU32};

use crate::{
    Result,
    model::{
        account::{ApiKey, KeyLimits, UserId},
        time::Time,
    },
    store::{
        Change, Counter, Store,
        sql::{Sql, sql},
    },
};

#[derive(sqlx::FromRow)]
struct KeyRow {
    id: i64,
    name: String,
    prefix: String,
    scopes: String,
    user_id: Option<UserId>,
    user_name: Option<String>,
    created_at: Time,
    expires_at: Option<Time>,
    rate: Option<i64>,
    domain: Option<String>,
    max_life: Option<i64>,
    last_used_at: Option<Time>,
}

impl Store {
    /// Stores a key under a new ID, which it returns.
    pub async fn add_key(&self, key: &ApiKey, hash: &[u8]) -> Result<i64> {
        let mut tx = self.writer.begin().await?;
        let id = Counter::Keys.id(&mut tx).await?;
        let scopes: Vec<_> = key.scopes.iter().map(|scope| scope.name()).collect();
        sql!(
            "INSERT INTO api_keys (id, key_hash, prefix, name, scopes, user_id, created_at, expires_at,
                                   rate, domain, max_life)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            id,
            hash,
            &key.prefix,
            &key.name,
            scopes.join(","),
            key.user_id,
            key.created_at,
            key.expires_at,
            key.limits.rate.map(NonZeroU32::get),
            key.limits.domain.as_ref(),
            key.limits.max_life.map(NonZeroU32::get)
        )
        .run(&mut tx)
        .await?;
        tx.commit().await?;
        Ok(id)
    }

    pub async fn keys(&self) -> Result<Vec<ApiKey>> {
        self.keys_where(sql!("TRUE")).await
    }

    pub async fn key_by_hash(&self, hash: &[u8]) -> Result<Option<ApiKey>> {
        Ok(self.keys_where(sql!("k.key_hash = ?", hash)).await?.pop())
    }

    pub async fn remove_key(&self, id: i64) -> Result<()> {
        self.change(sql!("DELETE FROM api_keys WHERE id = ?", id), Change::Access).await.map(drop)
    }

    /// Takes times by the keys' IDs. A later time, from another node, stays.
    pub async fn set_keys_last_used(&self, uses: &BTreeMap<i64, Time>) -> Result<()> {
        let update =
            "UPDATE api_keys SET last_used_at = ? WHERE id = ? AND coalesce(last_used_at, 0) < ?";
        for (&id, &at) in uses {
            sql!(update, at, id, at).run(&self.writer).await?;
        }
        Ok(())
    }

    async fn keys_where(&self, condition: Sql) -> Result<Vec<ApiKey>> {
        let select = "SELECT k.id, k.name, prefix, scopes, user_id, k.created_at, expires_at,
                             rate, domain, max_life, last_used_at, u.name AS user_name
                      FROM api_keys k LEFT JOIN users u ON u.id = k.user_id WHERE";
        let rows: Vec<KeyRow> =
            sql!(select).then(condition).then("ORDER BY k.id").all(&self.quick).await?;
        let limit = |value: Option<i64>| NonZeroU32::new(value?.try_into().ok()?);
        let key = |row: KeyRow| ApiKey {
            id: row.id,
            name: row.name,
            prefix: row.prefix,
            scopes: row.scopes.split(',').filter_map(|scope| scope.parse().ok()).collect(),
            user_id: row.user_id,
            user: row.user_name,
            created_at: row.created_at,
            expires_at: row.expires_at,
            limits: KeyLimits {
                rate: limit(row.rate),
                domain: row.domain,
                max_life: limit(row.max_life),
            },
            last_used_at: row.last_used_at,
        };
        Ok(rows.into_iter().map(key).collect())
    }
}
