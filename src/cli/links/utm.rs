//! The flags that put UTM parameters into a target.

use clap::Args;

use crate::{
    Result,
    app::App,
    model::{account::Caller, utm::Utm},
};

#[derive(Debug, Args)]
#[command(next_help_heading = "Campaign")]
pub(super) struct UtmFlags {
    /// Take the UTM values that are not given here from this preset
    #[arg(long, value_name = "NAME")]
    utm_preset: Option<String>,
    /// Where the link is published, such as newsletter
    #[arg(long, value_name = "TEXT")]
    utm_source: Option<String>,
    /// The kind of channel, such as email
    #[arg(long, value_name = "TEXT")]
    utm_medium: Option<String>,
    /// The campaign's name
    #[arg(long, value_name = "TEXT")]
    utm_campaign: Option<String>,
    /// What tells this link from others in the same message
    #[arg(long, value_name = "TEXT")]
    utm_content: Option<String>,
    /// The keyword of a paid search
    #[arg(long, value_name = "TEXT")]
    utm_term: Option<String>,
}

impl UtmFlags {
    pub async fn values(self, app: &App) -> Result<Utm> {
        let Self { utm_preset, utm_source, utm_medium, utm_campaign, utm_content, utm_term } = self;
        let given = Utm { utm_source, utm_medium, utm_campaign, utm_content, utm_term };
        let Some(name) = utm_preset else { return Ok(given) };
        Ok(given.or(&app.site.utm_preset(&Caller::operator(), &name).await?.values))
    }
}
