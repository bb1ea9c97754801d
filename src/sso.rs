//! Single sign-on through OpenID Connect: the code flow, with PKCE, state and nonce.

mod claims;
mod policy;
mod provider;
mod recheck;
mod ticket;

use std::sync::Arc;

use serde::Deserialize;

pub use self::ticket::Ticket;
use self::{claims::Person, policy::Policy, provider::Provider, recheck::CHECK_AFTER};
use crate::{
    Error, Kind, Result,
    cache::Cache,
    config::Settings,
    model::{
        account::{Caller, Role, Scope, User, UserId},
        time::{MINUTE, Time},
    },
    msg,
    store::{Identity, Standing, Store},
};

/// Where the provider sends people back to, below the base URL.
pub const CALLBACK_PATH: &str = "/-/sso/callback";

/// How long a person has to log in at the provider, in milliseconds.
pub const TICKET_LIFE: i64 = 30 * MINUTE;

pub struct Sso {
    store: Store,
    cache: Arc<Cache>,
    setup: Option<(Provider, Policy)>,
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

/// Where to send the browser, and a ticket that it must keep for [`Sso::ticket_for`].
pub struct Departure {
    pub url: String,
    pub ticket: String,
}

/// What a callback leads to. `next` is what was given to [`Sso::start`].
pub enum Arrival {
    SignedOn { user: User, next: String },
    Connected { next: String },
    Again(Departure),
}

/// The login that a browser has already.
#[derive(Clone, Copy)]
pub struct Login<'a> {
    pub user: &'a User,
    pub token: &'a str,
}

impl Sso {
    /// Checks the settings. The provider is not asked anything until somebody logs in.
    pub fn new(store: &Store, cache: &Arc<Cache>, settings: &Settings) -> Result<Self> {
        let sso = &settings.sso;
        let setup = match &sso.oidc_issuer {
            Some(issuer) => {
                let callback = format!("{}{CALLBACK_PATH}", settings.base_url()?);
                Some((Provider::new(issuer, callback, sso)?, Policy::new(sso)?))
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

    /// Begins a sign-on or, for a login, connecting a sign-on to its account.
    pub async fn start(&self, next: &str, connect_to: Option<Login<'_>>) -> Result<Departure> {
        self.depart(Ticket::new(next, connect_to.map(|login| ticket::proof(login.token)))).await
    }

    async fn depart(&self, mut ticket: Ticket) -> Result<Departure> {
        let url = self.setup()?.0.login_url(&mut ticket).await?;
        Ok(Departure { url, ticket: ticket.encode() })
    }

    /// Whether a user can sign on; `None` if nobody can.
    pub async fn is_connected(&self, user: &User) -> Result<Option<bool>> {
        let Some((provider, _)) = &self.setup else { return Ok(None) };
        self.store.has_identity(provider.issuer(), user.id).await.map(Some)
    }

    /// The users who can sign on.
    pub async fn connected_users(&self, caller: &Caller) -> Result<Vec<UserId>> {
        caller.require(Scope::Admin)?;
        let Some((provider, _)) = &self.setup else { return Ok(Vec::new()) };
        self.store.users_with_identity(provider.issuer()).await
    }

    /// Whether the provider's groups decide which of the users who sign on are administrators.
    pub fn decides_administrators(&self) -> bool {
        self.setup.as_ref().is_some_and(|(_, policy)| policy.decides_administrators())
    }

    /// The browser's ticket, if the callback answers it.
    pub fn ticket_for(&self, callback: &Callback, kept: Option<&str>) -> Result<Ticket> {
        self.setup()?;
        let ticket = kept.and_then(Ticket::decode);
        let ticket = ticket.filter(|it| callback.state.as_ref() == Some(it.state.secret()));
        ticket.ok_or_else(|| Error::forbidden(msg!("sso-stale")))
    }

    /// The ticket is spent even if this fails, because a code must not be presented twice.
    pub async fn finish(
        &self,
        ticket: Ticket,
        callback: Callback,
        login: Option<Login<'_>>,
    ) -> Result<Arrival> {
        let (provider, policy) = self.setup()?;
        let login = login.filter(|it| ticket.connects == Some(ticket::proof(it.token)));
        if ticket.connects.is_some() && login.is_none() {
            return Err(Error::forbidden(msg!("sso-stale")));
        }
        if ticket.offline && callback.error.as_deref() == Some("invalid_scope") {
            tracing::warn!("the provider refuses the scopes; asking again without offline_access");
            let ticket = Ticket::new(&ticket.next, ticket.connects).without_offline_access();
            return self.depart(ticket).await.map(Arrival::Again);
        }
        let (person, refresh_token) = provider.identify(&ticket, callback, policy).await?;
        let identity = Identity {
            issuer: provider.issuer().into(),
            subject: person.subject.clone(),
            refresh_token,
            check_at: Some(Time::now().plus(CHECK_AFTER)),
        };
        self.admit(&identity, &person).await?;

        let (role, next) = (|present| policy.role(&person, present), ticket.next);
        if let Some(Login { user, .. }) = login {
            if user.role == Role::Admin && role(Some(user.role)) != Role::Admin {
                return Err(Error::new(Kind::Conflict, msg!("sso-would-demote")));
            }
            self.store.connect_identity(&identity, user).await?;
        }
        let user = self.store.sign_on(&identity, person.name(), role).await?;
        self.cache.catch_up().await;
        match login {
            _ if user.disabled => Err(Error::forbidden(msg!("sso-disabled"))),
            Some(_) => Ok(Arrival::Connected { next }),
            None => Ok(Arrival::SignedOn { user, next }),
        }
    }

    async fn admit(&self, identity: &Identity, person: &Person) -> Result<()> {
        let (policy, Person { subject, verified_email, organisation, groups, .. }) =
            (&self.setup()?.1, person);
        if person.is_incomplete {
            tracing::warn!(?subject, "the provider left out this person's groups");
        }
        match policy.standing(person) {
            Standing::Admitted => Ok(()),
            Standing::Unknown => Err(Error::forbidden(msg!("sso-groups-left-out"))),
            refused @ Standing::Refused => {
                tracing::info!(
                    ?subject,
                    ?verified_email,
                    ?organisation,
                    ?groups,
                    "no rule admits this person"
                );
                let role = |present| policy.role(person, Some(present));
                self.store.set_standing(identity, None, refused, role).await?;
                self.cache.catch_up().await;
                Err(Error::forbidden(msg!("sso-not-admitted")))
            }
        }
    }

    fn setup(&self) -> Result<&(Provider, Policy)> {
        self.setup.as_ref().ok_or_else(|| Error::not_found(msg!("sso-off")))
    }
}

/// The entries of a setting's list, which people write with spaces after the commas.
fn entries(list: &[String]) -> impl Iterator<Item = String> {
    list.iter().map(|entry| entry.trim().to_owned()).filter(|entry| !entry.is_empty())
}
