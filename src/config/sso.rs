//! The settings of logins and single sign-on.

use clap::{ArgAction, Args, ValueEnum, builder::BoolishValueParser};

use super::Secret;
use crate::model::account::Role;

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Login settings")]
pub struct SsoSettings {
    /// Whether users can log in with a password
    #[arg(long, env = "SNOWLINK_PASSWORD_LOGIN", default_value = "true")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    pub password_login: bool,

    /// Whether users must log in with two steps; passwords exempts those who only sign on
    #[arg(long, env = "SNOWLINK_REQUIRE_TWO_STEP", default_value = "false", ignore_case = true)]
    pub require_two_step: TwoStepRule,

    /// The OpenID Connect provider's issuer URL [default: no single sign-on]
    #[arg(long, env = "SNOWLINK_OIDC_ISSUER")]
    pub oidc_issuer: Option<String>,

    /// This server's client ID at the provider
    #[arg(long, env = "SNOWLINK_OIDC_CLIENT_ID")]
    pub oidc_client_id: Option<String>,

    /// This server's client secret at the provider [default: none, for a public client]
    #[arg(long, env = "SNOWLINK_OIDC_CLIENT_SECRET")]
    pub oidc_client_secret: Option<Secret>,

    /// Admit people with a verified email address at one of these domains, joined by commas
    #[arg(long, env = "SNOWLINK_OIDC_ALLOWED_DOMAINS", value_delimiter = ',')]
    pub oidc_allowed_domains: Vec<String>,

    /// Admit the members of these groups, joined by commas
    #[arg(long, env = "SNOWLINK_OIDC_ALLOWED_GROUPS", value_delimiter = ',')]
    pub oidc_allowed_groups: Vec<String>,

    /// Admit this group's members as administrators, and take that role from others who sign on
    #[arg(long, env = "SNOWLINK_OIDC_ADMIN_GROUP")]
    pub oidc_admin_group: Option<String>,

    /// The role of a new user who is not in the administrator group: member or viewer
    #[arg(long, env = "SNOWLINK_OIDC_ROLE", default_value = "member")]
    pub oidc_role: Role,

    /// The claim that lists a person's groups; dots lead into nested claims
    #[arg(long, env = "SNOWLINK_OIDC_GROUPS_CLAIM", default_value = "groups")]
    pub oidc_groups_claim: String,

    /// The scopes to ask for besides openid, joined by commas
    #[arg(long, env = "SNOWLINK_OIDC_SCOPES", value_delimiter = ',')]
    #[arg(default_value = "email,profile")]
    pub oidc_scopes: Vec<String>,

    /// Audiences that an ID token may name besides the client ID, joined by commas
    #[arg(long, env = "SNOWLINK_OIDC_TRUSTED_AUDIENCES", value_delimiter = ',')]
    pub oidc_trusted_audiences: Vec<String>,
}

/// Who must have a second step. The aliases are what the other switches take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum TwoStepRule {
    #[value(name = "true", aliases = ["1", "yes", "on"])]
    Everybody,
    #[value(name = "false", aliases = ["0", "no", "off"])]
    Nobody,
    Passwords,
}
