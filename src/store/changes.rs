//! The change table, through which one process tells the others what to drop from their caches.

use serde::{Deserialize, Serialize};

use super::{
    Counter, Store,
    engine::Tx,
    sql::{Sql, sql},
};
use crate::{Error, Result, model::link::Link};

/// How many changes are kept. A process that falls further behind empties its caches.
const KEPT: i64 = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// What these codes, each after its domain, stand for has changed, and so has what the aliases
    /// of these links do. Naming each alias would make a change as large as its link's past.
    Links { codes: Vec<(String, String)>, with_aliases: Vec<i64> },
    /// A key or a user changed.
    Access,
    /// A domain, the blocklist or a webhook endpoint changed.
    Site,
}

impl Change {
    pub(super) fn of_links<'a>(links: impl Iterator<Item = &'a Link> + Clone) -> Self {
        Self::Links {
            codes: links.clone().map(|link| (link.domain.clone(), link.code.clone())).collect(),
            with_aliases: links
                .filter(|link| !link.aliases.is_empty())
                .map(|link| link.id)
                .collect(),
        }
    }
}

/// Records a change and returns its number. Numbers have no gaps and follow commit order.
pub(super) async fn publish(tx: &mut Tx, change: &Change) -> Result<i64> {
    let seq = Counter::Changes.id(tx).await?;
    let json = serde_json::to_string(change).map_err(Error::internal)?;
    sql!("INSERT INTO changes (seq, change) VALUES (?, ?)", seq, json).run(&mut *tx).await?;
    if seq % 100 == 0 {
        sql!("DELETE FROM changes WHERE seq <= ?", seq - KEPT).run(tx).await?;
    }
    Ok(seq)
}

impl Store {
    pub async fn latest_change(&self) -> Result<i64> {
        self.counter(Counter::Changes).await
    }

    /// The changes after `seen`, up to and including `latest`. `None` if some are no longer known.
    pub async fn changes_between(&self, seen: i64, latest: i64) -> Result<Option<Vec<Change>>> {
        let rows: Vec<String> =
            sql!("SELECT change FROM changes WHERE seq > ? AND seq <= ?", seen, latest)
                .column(&self.quick)
                .await?;
        let complete = rows.len() as i64 == latest - seen;
        let changes = rows.iter().map(|json| serde_json::from_str(json).ok());
        Ok(complete.then(|| changes.collect()).flatten())
    }

    /// The domains and codes of these links' aliases.
    pub async fn aliases_of(&self, links: &[i64]) -> Result<Vec<(String, String)>> {
        sql!("SELECT domain, code FROM url_mappings WHERE alias_of IN")
            .all_of(links, &self.quick)
            .await
    }

    /// Runs one statement and, if it changed a row, publishes `change` with it.
    pub(super) async fn change(&self, statement: Sql, change: Change) -> Result<bool> {
        let mut tx = self.writer.begin().await?;
        publish(&mut tx, &change).await?;
        let changed = statement.run(&mut tx).await? > 0;
        if changed {
            tx.commit().await?;
        }
        Ok(changed)
    }
}
