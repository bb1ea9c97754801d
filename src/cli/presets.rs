//! `preset`, and the flags that give UTM values.

use clap::{Args, Subcommand};

use super::output::{self, Format};
use crate::{
    Result,
    app::App,
    model::{
        account::Caller,
        utm::{Utm, UtmPreset},
    },
};

#[derive(Debug, Subcommand)]
pub(super) enum Preset {
    /// Add a preset, or replace its values
    Save {
        name: String,
        #[command(flatten)]
        values: UtmFlags,
    },
    /// List the presets
    List(Format),
    /// Remove a preset; the links that were made with it stay as they are
    Remove { name: String },
}

impl Preset {
    pub async fn run(self, app: &App) -> Result<()> {
        let (site, operator) = (&app.site, &Caller::operator());
        match self {
            Self::Save { name, values } => {
                site.save_utm_preset(operator, &name, &values.into()).await.map(drop)
            }
            Self::List(Format { json: true }) => output::json(&site.utm_presets(operator).await?),
            Self::List(_) => output::table(site.utm_presets(operator).await?.into_iter().map(row)),
            Self::Remove { name } => site.remove_utm_preset(operator, &name).await,
        }
    }
}

fn row(preset: UtmPreset) -> [String; 2] {
    let pairs = preset.values.given().map(|(name, value)| format!("{name}={value}"));
    [preset.name, Vec::from_iter(pairs).join("  ")]
}

#[derive(Debug, Args)]
pub(super) struct UtmFlags {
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

impl From<UtmFlags> for Utm {
    fn from(flags: UtmFlags) -> Self {
        let UtmFlags { utm_source, utm_medium, utm_campaign, utm_content, utm_term } = flags;
        Self { utm_source, utm_medium, utm_campaign, utm_content, utm_term }
    }
}
