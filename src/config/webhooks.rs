//! The settings of webhooks.

use clap::{ArgAction, Args, builder::BoolishValueParser};

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Webhook settings")]
pub struct WebhookSettings {
    /// Whether endpoints, and targets that are checked, may be at private and loopback addresses
    #[arg(long, env = "SNOWLINK_WEBHOOK_ALLOW_PRIVATE", default_value = "false")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    pub webhook_allow_private: bool,

    /// Link events of each kind that are kept for an endpoint that has failed for an hour
    #[arg(long, env = "SNOWLINK_WEBHOOK_BACKLOG", default_value = "1000000")]
    pub webhook_backlog: u32,
}
