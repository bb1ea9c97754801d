//! `key`.

use std::num::NonZeroU32;

use clap::Subcommand;

use super::{
    arguments::{local_time, seconds},
    output::{self, Format},
};
use crate::{
    Error, Result,
    accounts::NewKey,
    app::App,
    model::{
        account::{ApiKey, Caller, KeyLimits, Scope},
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
