//! Takes in the conversions that sites report.

use super::service::Statistics;
use crate::{
    Error, Result,
    batcher::Batcher,
    model::{
        account::{Caller, Role, Scope},
        conversion::{Conversion, ConversionReport, Receipt, TOKEN_LIFE},
        time::{DAY, Time},
    },
    msg,
    store::{Converted, Reporter, Store},
};

/// Conversions share their commits, so a flood of them takes one writer at a time from creates.
pub(super) type ConversionWriter = Batcher<(Conversion, Reporter), Result<Converted>>;

pub(super) fn spawn_writer(store: Store) -> ConversionWriter {
    Batcher::spawn_fallible(256, move |reports| {
        let store = store.clone();
        async move { store.add_conversions(reports).await }
    })
}

impl Statistics {
    /// Returns once the conversion is durable.
    pub async fn convert(&self, caller: &Caller, report: &ConversionReport) -> Result<Receipt> {
        caller.require(Scope::Convert)?;
        let click = self.clicks.tokens.open(report.click.trim());
        let click = click.ok_or_else(|| Error::invalid("click", msg!("click-token-unknown")))?;
        if click.at < Time::now().plus(-TOKEN_LIFE) {
            return Err(Error::invalid(
                "click",
                msg!("click-token-expired", days = TOKEN_LIFE / DAY),
            ));
        }
        let conversion = report.check(click)?;
        match self.conversions.ask((conversion, self.reporter(caller).await?)).await?? {
            Converted::New(id) => Ok(Receipt { id, repeated: false }),
            Converted::Repeated(id) => Ok(Receipt { id, repeated: true }),
            Converted::Void => Err(Error::invalid("click", msg!("click-token-void"))),
            Converted::OutOfReach => Err(Error::forbidden(msg!("click-token-not-yours"))),
        }
    }

    /// Any visitor gets a token, so a member's key reports only for the links that they see. One that
    /// an administrator made serves the whole team's site.
    async fn reporter(&self, caller: &Caller) -> Result<Reporter> {
        let is_admin = match caller.user {
            Some(id) => self.store.user(id).await?.is_some_and(|user| user.role == Role::Admin),
            None => true,
        };
        Ok(Reporter {
            user: caller.user.filter(|_| !is_admin),
            domain: caller.limits.domain.clone(),
        })
    }
}
