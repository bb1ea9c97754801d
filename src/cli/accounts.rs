//! `key` and `user`.

use std::{
    io::{self, BufRead, IsTerminal, Read},
    num::NonZeroU32,
};

use clap::Subcommand;

use super::{
    links::local_time,
    output::{self, Format},
};
use crate::{
    Error, Result,
    accounts::NewKey,
    app::App,
    model::{
        account::{ApiKey, Caller, KeyLimits, Role, Scope},
        time::Time,
    },
};

#[derive(Debug, Subcommand)]
pub(super) enum Key {
    /// Make a key and print it; it cannot be shown again
    Create {
        /// What the key is for
        #[arg(long)]
        name: String,
        /// create, read, convert, write or admin; may be repeated
        #[arg(
            long = "scope",
            value_name = "SCOPE",
            default_value = "write",
            value_delimiter = ','
        )]
        scopes: Vec<Scope>,
        /// Whom the key acts for [default: nobody; it reaches only links without an owner]
        #[arg(long)]
        user: Option<String>,
        /// When the key stops working
        #[arg(long, value_name = "TIME", value_parser = local_time)]
        expires_at: Option<Time>,
        /// The most links that it may make in a minute, on each node
        #[arg(long, value_name = "COUNT")]
        rate: Option<NonZeroU32>,
        /// The only domain whose links it reaches
        #[arg(long)]
        domain: Option<String>,
        /// Its links expire after this long at the latest: seconds, or such as 12h or 30d
        #[arg(long, value_name = "DURATION", value_parser = seconds)]
        max_life: Option<NonZeroU32>,
        #[command(flatten)]
        format: Format,
    },
    /// List the keys, without their secrets
    List(Format),
    /// Stop a key, on every node within a second
    Revoke {
        /// The key's ID, name or prefix, or the key itself
        key: String,
    },
}

impl Key {
    pub async fn run(self, app: &App) -> Result<()> {
        let (accounts, operator) = (&app.accounts, &Caller::operator());
        match self {
            Self::Create { name, scopes, user, expires_at, rate, domain, max_life, format } => {
                let user = match user {
                    Some(name) => Some(accounts.user_named(operator, &name).await?),
                    None => None,
                };
                let new = NewKey { name: &name, scopes: &scopes, user: user.as_ref(), expires_at };
                let limits = KeyLimits { rate, domain, max_life };
                let (key, secret) = accounts.create_limited_key(operator, new, limits).await?;
                let mut json = serde_json::json!(key);
                json["key"] = secret.as_str().into();
                if format.json { output::json(&json) } else { output::line(secret) }
            }
            Self::List(Format { json: true }) => output::json(&accounts.keys(operator).await?),
            Self::List(_) => {
                let header =
                    ["ID", "KEY", "SCOPES", "USER", "EXPIRES", "LAST USED", "LIMITS", "NAME"]
                        .map(String::from);
                output::table(
                    [header].into_iter().chain(
                        accounts.keys(operator).await?.into_iter().map(|key| key_row(app, key)),
                    ),
                )
            }
            Self::Revoke { key } => {
                let key = find_key(app, &key).await?;
                accounts.revoke_key(operator, key.id).await?;
                eprintln!("Revoked key {} ({}).", key.id, key.name);
                Ok(())
            }
        }
    }
}

fn seconds(text: &str) -> Result<NonZeroU32> {
    let of_span = || {
        let span = text.parse::<jiff::Span>().ok()?;
        let duration = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
        NonZeroU32::new(duration.as_secs().try_into().ok()?)
    };
    let expected =
        || Error::operator("expected a number of seconds, or a duration such as 12h or 30d");
    text.parse().ok().or_else(of_span).ok_or_else(expected)
}

fn key_row(app: &App, key: ApiKey) -> [String; 8] {
    let scopes: Vec<_> = key.scopes.iter().map(|scope| scope.name()).collect();
    let or_never = |time: Option<Time>| time.map_or("never".into(), |time| time.to_string());
    let KeyLimits { rate, domain, max_life } = key.limits;
    let limits = [
        rate.map(|rate| format!("rate={rate}")),
        domain.map(|name| format!("domain={}", app.cache.site().domain_label(&name))),
        max_life.map(|seconds| format!("max-life={seconds}")),
    ];
    let limits = Vec::from_iter(limits.into_iter().flatten());
    [
        key.id.to_string(),
        key.prefix,
        scopes.join(","),
        key.user.unwrap_or("-".into()),
        or_never(key.expires_at),
        or_never(key.last_used_at),
        if limits.is_empty() { "-".into() } else { limits.join(",") },
        key.name,
    ]
}

async fn find_key(app: &App, text: &str) -> Result<ApiKey> {
    if let Some(key) = app.accounts.key_with_secret(text).await? {
        return Ok(key);
    }
    let mut keys = app.accounts.keys(&Caller::operator()).await?;
    if let Some(key) = keys.iter().find(|key| key.id.to_string() == text) {
        return Ok(key.clone());
    }
    keys.retain(|key| key.name == text || key.prefix == text);
    match &keys[..] {
        [key] => Ok(key.clone()),
        [] => Err(Error::operator("no key has this ID, name or prefix; see `snowlink key list`")),
        _ => {
            Err(Error::operator("several keys have this name; give an ID from `snowlink key list`"))
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum User {
    /// Add a user; the password is asked for, or read from standard input
    Add {
        /// A user name or an email address
        name: String,
        /// admin, member or viewer [default: admin for the first user, then member]
        #[arg(long)]
        role: Option<Role>,
    },
    /// Set a user's password, which ends their logins
    Passwd { name: String },
    /// Print a link with which a user sets their password, once within a day
    ResetLink { name: String },
    /// Turn off the two-step login of a user who has lost their app and their recovery codes
    ResetTwoStep { name: String },
    /// Change a user's role
    Role {
        name: String,
        /// admin, member or viewer
        role: Role,
    },
    /// End a user's logins and stop their keys
    Disable { name: String },
    /// Let a user in again who is disabled, or whom the login provider refused
    Enable { name: String },
    /// Hand all of one user's links over to another
    Transfer {
        /// Whose links they are
        from: String,
        /// Who is to own them
        to: String,
    },
    /// List the users
    List(Format),
}

impl User {
    pub async fn run(self, app: &App) -> Result<()> {
        let (accounts, operator) = (&app.accounts, &Caller::operator());
        let id_of = async |name: &str| accounts.user_named(operator, name).await.map(|it| it.id);
        match self {
            Self::Add { name, role } => {
                let usual = if accounts.has_users().await? { Role::Member } else { Role::Admin };
                let user =
                    accounts.add_user(operator, &name, role.unwrap_or(usual), &password()?).await?;
                eprintln!("Added {} as {}.", user.name, user.role);
                Ok(())
            }
            Self::Passwd { name } => {
                accounts.reset_password(operator, id_of(&name).await?, &password()?).await
            }
            Self::ResetLink { name } => {
                let user = accounts.user_named(operator, &name).await?;
                output::line(accounts.reset_link(operator, &user).await?)
            }
            Self::ResetTwoStep { name } => {
                let user = accounts.user_named(operator, &name).await?;
                accounts.reset_two_step(operator, &user).await?;
                eprintln!("{} is logged out, and needs no code for the next login.", user.name);
                Ok(())
            }
            Self::Role { name, role } => {
                accounts.set_role(operator, id_of(&name).await?, role).await
            }
            Self::Disable { name } => {
                let id = id_of(&name).await?;
                accounts.set_disabled(operator, id, true).await?;
                if app.links.counts_by_owner(operator).await?.contains_key(&id) {
                    eprintln!(
                        "Their links go on working. `snowlink user transfer` hands them over."
                    );
                }
                Ok(())
            }
            Self::Enable { name } => {
                accounts.set_disabled(operator, id_of(&name).await?, false).await
            }
            Self::Transfer { from, to } => {
                let named = async |field, name: &str| {
                    accounts.user_named(operator, name).await.map_err(|it| it.at(field))
                };
                let (from, to) = (named("FROM", &from).await?, named("TO", &to).await?);
                let count = app.links.transfer(operator, &from, &to).await?;
                eprintln!("Links handed over from {} to {}: {count}.", from.name, to.name);
                Ok(())
            }
            Self::List(Format { json: true }) => output::json(&accounts.users(operator).await?),
            Self::List(_) => {
                output::table(accounts.users(operator).await?.into_iter().map(|user| {
                    [
                        user.name,
                        user.role.to_string(),
                        match (user.disabled, user.refused) {
                            (true, _) => "disabled",
                            (_, true) => "refused by the login provider",
                            _ if user.two_step => "two-step",
                            _ => "",
                        }
                        .into(),
                    ]
                }))
            }
        }
    }
}

/// Never a flag, which other users of the machine could read.
fn password() -> Result<String> {
    if !io::stdin().is_terminal() {
        // Far more than a password may be, so that a longer one is refused for its length.
        let input = io::stdin().lock().take(1 << 16);
        return Ok(input.lines().next().transpose()?.unwrap_or_default());
    }
    let password = rpassword::prompt_password("Password: ")?;
    let same = password == rpassword::prompt_password("Again: ")?;
    same.then_some(password).ok_or_else(|| Error::operator("the two passwords differ"))
}
