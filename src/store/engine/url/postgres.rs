//! The parameters of a PostgreSQL URL. sqlx passes over those that it does not know, so that a
//! promise of security could go unkept; here each is honoured or refused.

use std::collections::HashMap;

use sqlx::postgres::{PgConnectOptions, PgSslMode};
use url::Url;

use crate::{Error, Result};

const READ_BY_SQLX: &str = "sslmode ssl-mode sslrootcert ssl-root-cert ssl-ca sslcert ssl-cert sslkey \
    ssl-key statement-cache-capacity host hostaddr port dbname user password application_name options";

/// Hosts add these for other programs. Snowlink has its own time limits, and notices a pooler.
const WITHOUT_EFFECT: &str = "connect_timeout keepalives keepalives_count keepalives_idle \
    keepalives_interval tcp_user_timeout fallback_application_name pgbouncer supa";

/// The variables in which libpq looks for what the URL does not say.
const VARIABLES: [(&str, &str); 3] = [
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("channel_binding", "PGCHANNELBINDING"),
];

pub(super) fn parse(text: &str) -> Result<PgConnectOptions> {
    let options: PgConnectOptions = text.parse().map_err(Error::operator)?;
    let url = Url::parse(text).map_err(Error::operator)?;
    let inherited = VARIABLES.into_iter().filter_map(|(name, variable)| {
        Some((name.to_owned(), std::env::var(variable).ok().filter(|it| !it.is_empty())?))
    });
    let given: HashMap<_, _> = inherited.chain(url.query_pairs().into_owned()).collect();
    given.iter().try_for_each(|(name, value)| check(name, value))?;

    let any_of = |names: &[&str]| names.iter().find_map(|&name| given.get(name));
    let (mode, roots) =
        (options.get_ssl_mode(), any_of(&["ssl-root-cert", "ssl-ca", "sslrootcert"]));
    Ok(match (roots.map(String::as_str), mode) {
        (Some("system"), _) => {
            // Anybody can get a certificate from a public authority, so the name must be checked.
            if any_of(&["sslmode", "ssl-mode"]).is_some() && !matches!(mode, PgSslMode::VerifyFull)
            {
                return Err(Error::operator("sslrootcert=system needs sslmode=verify-full"));
            }
            // sqlx always trusts the system's roots, and would take the word for a file's name.
            options.ssl_root_cert_from_pem(Vec::new()).ssl_mode(PgSslMode::VerifyFull)
        }
        // As libpq does: whoever names an authority expects the certificate to be checked.
        (Some(_), PgSslMode::Require) => options.ssl_mode(PgSslMode::VerifyCa),
        _ => options,
    })
}

fn check(name: &str, value: &str) -> Result<()> {
    let is_in = |list: &str| list.split(' ').any(|it| it == name);
    match (name, value) {
        _ if is_in(READ_BY_SQLX) || is_in(WITHOUT_EFFECT) || name.starts_with("options[") => Ok(()),
        ("channel_binding" | "gssencmode", "disable" | "prefer")
        | ("target_session_attrs", "any")
        | ("sslnegotiation", "postgres") => Ok(()),
        ("channel_binding", _) => Err(Error::operator(
            "channel binding is not supported; remove channel_binding and set \
             sslmode=verify-full, which also proves that the server is the right one",
        )),
        // The value is left out, because it may be a password.
        _ => Err(Error::operator(format!("the parameter {name} is not supported; remove it"))),
    }
}
