//! The settings of single sign-on.

use clap::{ArgAction, Args, builder::BoolishValueParser};

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Login settings")]
pub struct SsoSettings {
    /// Whether users can log in with a password
    #[arg(long, env = "SNOWLINK_PASSWORD_LOGIN", default_value = "true")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    pub password_login: bool,

    /// The OpenID Connect provider's issuer URL [default: no single sign-on]
    #[arg(long, env = "SNOWLINK_OIDC_ISSUER")]
    pub oidc_issuer: Option<String>,
}
