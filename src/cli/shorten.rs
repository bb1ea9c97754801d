//! `shorten`.

mod options;

use clap::Args;

use self::options::OptionFlags;
use super::{
    arguments::{acting_for, local_time},
    output::{self, Format},
    presets::UtmFlags,
};
use crate::{
    Result,
    app::App,
    model::{
        account::Caller,
        link::{
            fields::{LinkFields, split_tags},
            metadata::Metadata,
        },
        time::Time,
        utm::Utm,
    },
};

#[derive(Debug, Args)]
pub(super) struct Shorten {
    /// The address to shorten
    url: String,
    /// Use this code instead of a generated one
    #[arg(long, allow_hyphen_values = true)]
    slug: Option<String>,
    /// A registered domain
    #[arg(long)]
    domain: Option<String>,
    /// A title, for lists and search
    #[arg(long)]
    title: Option<String>,
    /// A tag; repeat it, or join several with commas
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Print an existing plain link to this address, if there is one
    #[arg(long)]
    reuse: bool,
    /// When the link starts to work: a date or time, local unless it has an offset
    #[arg(long, value_name = "TIME", value_parser = local_time)]
    starts_at: Option<Time>,
    /// When the link ends
    #[arg(long, value_name = "TIME", value_parser = local_time)]
    expires_at: Option<Time>,
    /// End the link this many seconds from now
    #[arg(long, value_name = "SECONDS", conflicts_with = "expires_at")]
    expires_in: Option<i64>,
    /// Your own name for the link, which no other of its owner's links has
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    external_id: Option<String>,
    /// A JSON object to keep with the link
    #[arg(long, value_name = "JSON")]
    metadata: Option<Metadata>,
    /// End the link after this many people
    #[arg(long, value_name = "COUNT")]
    max_clicks: Option<i64>,
    /// Make visitors type this
    #[arg(long)]
    password: Option<String>,
    #[command(flatten)]
    options: OptionFlags,
    /// The link's owner
    #[arg(long)]
    user: Option<String>,
    /// Let every user see the link
    #[arg(long)]
    shared: bool,
    /// Let every member edit the link
    #[arg(long)]
    team_edit: bool,
    /// Keep the link from the team, whatever SNOWLINK_DEFAULT_SHARING says
    #[arg(long, conflicts_with_all = ["shared", "team_edit"])]
    private: bool,
    #[command(flatten)]
    format: Format,
    /// Take the UTM values that are not given here from this preset
    #[arg(long, value_name = "NAME", help_heading = "Campaign")]
    utm_preset: Option<String>,
    #[command(flatten, next_help_heading = "Campaign")]
    utm: UtmFlags,
}

impl Shorten {
    pub async fn run(self, app: &App) -> Result<()> {
        let mut utm = Utm::from(self.utm);
        if let Some(name) = &self.utm_preset {
            utm = utm.or(&app.site.utm_preset(&Caller::operator(), name).await?.values);
        }
        let fields = LinkFields {
            slug: self.slug,
            domain: self.domain,
            reuse: Some(self.reuse),
            title: Some(self.title),
            tags: Some(Some(split_tags(&self.tags.join(",")))),
            shared: (self.shared || self.private).then_some(self.shared),
            team_edit: self.team_edit.then_some(true),
            starts_at: Some(self.starts_at),
            expires_at: Some(self.expires_at),
            expires_in: self.expires_in,
            external_id: Some(self.external_id),
            metadata: Some(self.metadata),
            max_clicks: Some(self.max_clicks),
            password: Some(self.password),
            url: Some(utm.apply(&self.url)),
            ..self.options.0
        };
        let caller = acting_for(app, self.user.as_deref()).await?;
        app.ids.borrow_worker().await?;
        let link = app.links.create(&caller, &fields).await?.link.view(&app.cache.site());
        if self.format.json { output::json(&link) } else { output::line(link.short_url) }
    }
}
