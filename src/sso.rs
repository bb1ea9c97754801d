//! Single sign-on through OpenID Connect: the code flow, with PKCE, state and nonce.

mod admission;
mod claims;
mod provider;
mod ticket;

use std::sync::Arc;

use serde::Deserialize;

pub use self::ticket::Ticket;
use self::{admission::Admission, provider::Provider};
use crate::{
    Error, Result,
    cache::Cache,
    config::Settings,
    model::{account::User, time::MINUTE},
    msg,
    store::Store,
};

/// Where the provider sends people back to, below the base URL.
pub const CALLBACK_PATH: &str = "/-/sso/callback";

/// How long a person has to log in at the provider, in milliseconds.
pub const TICKET_LIFE: i64 = 30 * MINUTE;

pub struct Sso {
    store: Store,
    cache: Arc<Cache>,
    setup: Option<(Provider, Admission)>,
}

/// The query that the provider sends a person back with.
#[derive(Deserialize)]
pub struct Callback {
    state: Option<String>,
    code: Option<String>,
    iss: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

impl Sso {
    /// Checks the settings. The provider is not asked anything until somebody logs in.
    pub fn new(store: &Store, cache: &Arc<Cache>, settings: &Settings) -> Result<Self> {
        let sso = &settings.sso;
        let setup = match &sso.oidc_issuer {
            Some(issuer) => {
                let callback = format!("{}{CALLBACK_PATH}", settings.base_url()?);
                Some((Provider::new(issuer, callback, sso)?, Admission::new(sso)?))
            }
            None if sso.password_login => None,
            None => {
                let cause =
                    "without passwords, nobody could log in unless SNOWLINK_OIDC_ISSUER is set";
                return Err(Error::operator(cause).at("SNOWLINK_PASSWORD_LOGIN"));
            }
        };
        Ok(Self { store: store.clone(), cache: cache.clone(), setup })
    }

    /// Where to send the browser, and a ticket that it must keep for [`Sso::ticket_for`].
    pub async fn start(&self, next: &str) -> Result<(String, String)> {
        let ticket = Ticket::new(next);
        Ok((self.setup()?.0.login_url(&ticket).await?, ticket.encode()))
    }

    /// The browser's ticket, if the callback answers it.
    pub fn ticket_for(&self, callback: &Callback, kept: Option<&str>) -> Result<Ticket> {
        self.setup()?;
        let ticket = kept.and_then(Ticket::decode);
        let ticket = ticket.filter(|it| callback.state.as_ref() == Some(it.state.secret()));
        ticket.ok_or_else(|| Error::forbidden(msg!("sso-stale")))
    }

    /// The user whom the provider vouches for, and the `next` that was given to [`Sso::start`].
    /// The ticket is spent even if this fails, because a code must not be presented twice.
    pub async fn finish(&self, ticket: Ticket, callback: Callback) -> Result<(User, String)> {
        let (provider, admission) = self.setup()?;
        let person = provider.identify(&ticket, callback, admission).await?;

        let (issuer, subject) = (provider.issuer(), &person.subject);
        let role = |present| admission.role(&person, present);
        if !admission.admits(&person) {
            let (email, groups) = (&person.verified_email, &person.groups);
            tracing::info!(?subject, verified_email = ?email, ?groups, "no rule admits this person");
            self.store.sign_off(issuer, subject, role).await?;
            self.cache.catch_up().await;
            return Err(Error::forbidden(msg!("sso-not-admitted")));
        }
        let user = self.store.sign_on(issuer, subject, person.name(), role).await?;
        self.cache.catch_up().await;
        if user.disabled {
            return Err(Error::forbidden(msg!("sso-disabled")));
        }
        Ok((user, ticket.next))
    }

    fn setup(&self) -> Result<&(Provider, Admission)> {
        self.setup.as_ref().ok_or_else(|| Error::not_found(msg!("sso-off")))
    }
}

/// The entries of a setting's list, which people write with spaces after the commas.
fn entries(list: &[String]) -> impl Iterator<Item = String> {
    list.iter().map(|entry| entry.trim().to_owned()).filter(|entry| !entry.is_empty())
}
