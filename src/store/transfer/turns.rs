//! Lets the imports of one owner take turns, in whichever processes they run.

use std::time::Duration;

use tokio::time::sleep;

use crate::{
    Result,
    model::{
        account::UserId,
        time::{SECOND, Time},
    },
    store::{Counter, Store, sql::sql},
};

/// The turn of an import that was killed ends after this long.
const LIFE: i64 = 10 * SECOND;
const RENEWAL: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_millis(50);

impl Store {
    /// Waits until no other import of this owner has the turn, and keeps it during `work`.
    pub async fn in_import_turn(
        &self,
        owner: Option<UserId>,
        work: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let turn = Counter::ImportTurn(owner);
        while !self.claim_until(turn, Time::now().plus(LIFE)).await? {
            sleep(RETRY).await;
        }
        let end_at = |time: Time| {
            sql!("UPDATE counters SET value = ? WHERE name = ?", time, turn).run(&self.writer)
        };
        let done = tokio_util::sync::CancellationToken::new();
        let working = async {
            let _ending = done.drop_guard_ref();
            work.await
        };
        let renewing = async {
            while done.run_until_cancelled(sleep(RENEWAL)).await.is_some() {
                end_at(Time::now().plus(LIFE)).await?;
            }
            end_at(Time(0)).await.map(drop)
        };
        let (outcome, ended) = tokio::join!(working, renewing);
        outcome.and(ended)
    }
}
