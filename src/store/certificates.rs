//! The certificates that nodes share, and the orders for them.

use super::{
    Store,
    sql::{Sql, sql},
};
use crate::{Result, model::time::Time};

/// A host name at one authority.
#[derive(Clone, Copy)]
pub struct CertificateKey<'a> {
    pub directory: &'a str,
    pub name: &'a str,
}

/// How things stand for a name, without the certificate itself.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct CertificateRecord {
    pub name: String,
    pub stored_at: Option<Time>,
    pub due_at: Time,
    pub failure: Option<String>,
    pub detail: Option<String>,
}

pub struct FailedOrder<'a> {
    pub failure: &'a str,
    pub detail: &'a str,
    pub due_at: Time,
    pub retry_from: Time,
}

impl CertificateKey<'_> {
    fn row(self) -> Sql {
        sql!("WHERE directory = ? AND name = ?", self.directory, self.name)
    }
}

impl Store {
    pub async fn certificates(&self, directory: &str) -> Result<Vec<CertificateRecord>> {
        let select = "SELECT name, stored_at, due_at, failure, detail FROM certificates WHERE";
        sql!(select).then(sql!("directory = ?", directory)).all(&self.quick).await
    }

    /// The chain and its key.
    pub async fn certificate_pem(&self, key: CertificateKey<'_>) -> Result<String> {
        sql!("SELECT pem FROM certificates").then(key.row()).scalar(&self.quick).await
    }

    /// If an order is due, keeps other nodes from it `until` then, and returns how many have failed
    /// in a row.
    pub async fn claim_order(&self, key: CertificateKey<'_>, until: Time) -> Result<Option<i64>> {
        let claim =
            "INSERT INTO certificates (directory, name, due_at, retry_from) VALUES (?, ?, ?, ?)
                     ON CONFLICT (directory, name)
                     DO UPDATE SET due_at = excluded.due_at, retry_from = excluded.retry_from
                     WHERE certificates.due_at <= ? RETURNING failures";
        let claim = sql!(claim, key.directory, key.name, until, until, Time::now());
        Ok(claim.column(&self.writer).await?.pop())
    }

    pub async fn set_challenge(&self, key: CertificateKey<'_>, answer: &str) -> Result<()> {
        self.update_certificate(key, sql!("challenge = ?", answer)).await
    }

    /// The answer to the challenge that is under way, if there is one.
    pub async fn challenge(&self, key: CertificateKey<'_>) -> Result<Option<String>> {
        let select = sql!("SELECT challenge FROM certificates").then(key.row());
        Ok(select.column::<Option<String>>(&self.quick).await?.pop().flatten())
    }

    pub async fn store_certificate(
        &self,
        key: CertificateKey<'_>,
        pem: &str,
        renew_at: Time,
    ) -> Result<()> {
        let set = "pem = ?, stored_at = ?, due_at = ?,
                   challenge = NULL, failures = 0, failure = NULL, detail = NULL";
        self.update_certificate(key, sql!(set, pem, Time::now(), renew_at)).await
    }

    pub async fn fail_order(&self, key: CertificateKey<'_>, order: FailedOrder<'_>) -> Result<()> {
        let FailedOrder { failure, detail, due_at, retry_from } = order;
        let set = "failure = ?, detail = ?, due_at = ?, retry_from = ?,
                   challenge = NULL, failures = failures + 1";
        self.update_certificate(key, sql!(set, failure, detail, due_at, retry_from)).await
    }

    /// Brings each order that has failed forward, as far as the authority's limits allow.
    pub async fn hasten_orders(&self) -> Result<()> {
        let hasten = "UPDATE certificates SET due_at = retry_from WHERE failures > 0";
        sql!(hasten).run(&self.writer).await.map(drop)
    }

    /// Forgets the names that no node has ordered for, though it has been due since `time`.
    pub async fn prune_certificates(&self, time: Time) -> Result<()> {
        sql!("DELETE FROM certificates WHERE due_at < ?", time).run(&self.writer).await.map(drop)
    }

    async fn update_certificate(&self, key: CertificateKey<'_>, set: Sql) -> Result<()> {
        sql!("UPDATE certificates SET").then(set).then(key.row()).run(&self.writer).await.map(drop)
    }
}
