//! Users' secrets for one-time codes, and their recovery codes.

use super::sessions::end_logins;
use crate::{
    Result,
    model::{account::UserId, time::Time},
    store::{
        Counter, Store,
        engine::Tx,
        sql::{row, sql},
    },
};

/// What a user starts two-step login with.
pub struct Enrolment<'a> {
    pub secret: &'a [u8],
    /// The time step of the code that proved the secret.
    pub step: i64,
    pub recovery_hashes: &'a [[u8; 32]],
}

impl Store {
    /// The secret that a session is setting up, which is `first` if it had none.
    pub async fn draft_secret(&self, token_hash: &[u8], first: &[u8]) -> Result<Option<Vec<u8>>> {
        let keep = "UPDATE sessions SET draft_secret = coalesce(draft_secret, ?)
                    WHERE token_hash = ? RETURNING draft_secret";
        Ok(sql!(keep, first, token_hash).column(&self.writer).await?.pop())
    }

    pub async fn totp_secret(&self, user: UserId) -> Result<Option<Vec<u8>>> {
        let select = "SELECT totp_secret FROM users WHERE id = ? AND totp_secret IS NOT NULL";
        Ok(sql!(select, user).column(&self.quick).await?.pop())
    }

    /// Turns two-step login on, and ends the user's logins. False if the session that asks has ended.
    pub async fn start_two_step(
        &self,
        user: UserId,
        token_hash: &[u8],
        new: Enrolment<'_>,
    ) -> Result<bool> {
        let mut tx = self.writer.begin().await?;
        Counter::Changes.lock(&mut tx).await?;
        let start =
            "UPDATE users SET totp_secret = ?, totp_step = ?, wrong_codes = 0, next_code_at = 0
                     WHERE id = ? AND totp_secret IS NULL
                     AND id = (SELECT user_id FROM sessions WHERE token_hash = ?)";
        if sql!(start, new.secret, new.step, user, token_hash).run(&mut tx).await? == 0 {
            return Ok(false);
        }
        set_recovery_codes(&mut tx, user, new.recovery_hashes).await?;
        end_logins(&mut tx, user).await?;
        tx.commit().await.map(|()| true)
    }

    /// Turns two-step login off, and ends the user's logins.
    pub async fn stop_two_step(&self, user: UserId) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        Counter::Changes.lock(&mut tx).await?;
        sql!("UPDATE users SET totp_secret = NULL WHERE id = ?", user).run(&mut tx).await?;
        set_recovery_codes(&mut tx, user, &[]).await?;
        end_logins(&mut tx, user).await?;
        tx.commit().await
    }

    /// Counts a code as wrong until it is spent. From the `free`th in a row, each makes the next wait
    /// `penalty` longer than the last. Returns when the wait ends, if this code comes before that.
    pub async fn count_code(&self, user: UserId, free: i64, penalty: i64) -> Result<Option<Time>> {
        let count = "UPDATE users SET wrong_codes = wrong_codes + 1,
                next_code_at = CASE WHEN wrong_codes + 1 < ? THEN 0 ELSE ? + (wrong_codes + 2 - ?) * ? END
            WHERE id = ? AND next_code_at <= ?";
        let now = Time::now();
        if sql!(count, free, now, free, penalty, user, now).run(&self.writer).await? == 1 {
            return Ok(None);
        }
        sql!("SELECT next_code_at FROM users WHERE id = ?", user)
            .scalar(&self.quick)
            .await
            .map(Some)
    }

    /// False if a code of this time step, or of a later one, was used before.
    pub async fn spend_totp_step(&self, user: UserId, step: i64) -> Result<bool> {
        let spend = "UPDATE users SET totp_step = ?, wrong_codes = 0, next_code_at = 0
                     WHERE id = ? AND totp_step < ?";
        Ok(sql!(spend, step, user, step).run(&self.writer).await? == 1)
    }

    /// False if the user has no such code.
    pub async fn spend_recovery_code(&self, user: UserId, hash: &[u8]) -> Result<bool> {
        let spend = "DELETE FROM recovery_codes WHERE user_id = ? AND code_hash = ?";
        Ok(sql!(spend, user, hash).run(&self.writer).await? == 1)
    }

    pub async fn replace_recovery_codes(&self, user: UserId, hashes: &[[u8; 32]]) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        Counter::Changes.lock(&mut tx).await?;
        set_recovery_codes(&mut tx, user, hashes).await?;
        tx.commit().await
    }

    pub async fn count_recovery_codes(&self, user: UserId) -> Result<i64> {
        sql!("SELECT count(*) FROM recovery_codes WHERE user_id = ?", user)
            .scalar(&self.reader)
            .await
    }
}

async fn set_recovery_codes(tx: &mut Tx, user: UserId, hashes: &[[u8; 32]]) -> Result<()> {
    sql!("DELETE FROM recovery_codes WHERE user_id = ?", user).run(&mut *tx).await?;
    let rows = Vec::from_iter(hashes.iter().map(|hash| row![user, &hash[..]]));
    tx.insert("recovery_codes (user_id, code_hash)", rows, "").await.map(drop)
}
