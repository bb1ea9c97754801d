//! Asks the provider each day whether the people who signed on may still be here.

use super::{Sso, policy::Policy, provider::Provider};
use crate::{
    Result,
    model::time::{HOUR, MINUTE, Time},
    store::{Identity, Standing},
};

/// Short of a day, to leave time for a few more tries.
pub(super) const CHECK_AFTER: i64 = 23 * HOUR;
const RETRY_AFTER: i64 = 15 * MINUTE;

impl Sso {
    /// Checks everybody who is due. If the provider fails, nobody loses anything, and one person's
    /// failure keeps no other from being checked.
    pub async fn recheck(&self) -> Result<()> {
        let Some((provider, policy)) = &self.setup else { return Ok(()) };
        let (retry_at, mut outcome) = (|| Time::now().plus(RETRY_AFTER), Ok(()));
        let started_until = retry_at();
        while Time::now() < started_until
            && let Some(identity) = self.store.claim_identity(provider.issuer(), retry_at()).await?
        {
            outcome = outcome.and(self.check(provider, policy, identity).await);
        }
        outcome
    }

    async fn check(
        &self,
        provider: &Provider,
        policy: &Policy,
        mut identity: Identity,
    ) -> Result<()> {
        let (mut standing, mut person) = (Standing::Unknown, None);
        if let Some(token) = identity.refresh_token.take() {
            standing = Standing::Refused;
            if let Some(renewal) = provider.renew(&token).await? {
                // At once, since the old token may be spent, and what follows may fail.
                identity.refresh_token = Some(renewal.refresh_token().unwrap_or(token));
                self.store.keep_refresh_token(&identity).await?;
                let renewed = provider.describe_again(&identity.subject, renewal, policy).await?;
                standing = policy.standing(&renewed);
                person = Some(renewed);
            }
        }
        if standing != Standing::Admitted {
            tracing::info!(subject = ?identity.subject, ?standing, "the provider does not vouch for this person");
        }
        let next = identity.refresh_token.is_some().then(|| Time::now().plus(CHECK_AFTER));
        let claimed_until = std::mem::replace(&mut identity.check_at, next);
        let role = |present| person.as_ref().map_or(present, |it| policy.role(it, Some(present)));
        self.store.set_standing(&identity, claimed_until, standing, role).await?;
        self.cache.catch_up().await;
        Ok(())
    }
}
