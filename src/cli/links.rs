//! `shorten`, `list` and `inspect`.

mod options;

use clap::Args;
use jiff::tz::TimeZone;

use self::options::OptionFlags;
use super::{
    output::{self, Format},
    presets::UtmFlags,
};
use crate::{
    Error, Result,
    app::App,
    model::{
        account::Caller,
        link::{
            State,
            fields::{LinkFields, split_tags},
            metadata::Metadata,
            query::{LinkQuery, Sort},
        },
        paging::MAX_PAGE,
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

pub(super) fn local_time(text: &str) -> Result<Time> {
    Time::parse_in(text, &TimeZone::system())
}

/// The operator, creating links for the named user or for nobody.
pub(super) async fn acting_for(app: &App, user: Option<&str>) -> Result<Caller> {
    let operator = Caller::operator();
    let Some(name) = user else { return Ok(operator) };
    let user = app.accounts.user_named(&operator, name).await?;
    Ok(operator.acting_for(&user))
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

#[derive(Debug, Args)]
pub(super) struct List {
    /// Words that must all be in a code, the domain, the target, the title or a tag
    search: Vec<String>,
    /// Only links with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only links in this domain
    #[arg(long)]
    domain: Option<String>,
    /// Only this user's links
    #[arg(long, value_name = "USER")]
    owner: Option<String>,
    /// Only links with this external ID
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    external_id: Option<String>,
    /// active, scheduled, ended, disabled or blocked
    #[arg(long)]
    state: Option<State>,
    /// Only links whose targets are broken
    #[arg(long)]
    broken: bool,
    /// newest, oldest or clicks
    #[arg(long, default_value = "newest")]
    sort: Sort,
    /// Stop after this many [default: all]
    #[arg(long)]
    limit: Option<usize>,
    #[command(flatten)]
    format: Format,
}

impl List {
    /// Prints a page at a time, so that any number of links takes little memory.
    pub async fn run(self, app: &App) -> Result<()> {
        let mut query = LinkQuery {
            q: Some(self.search.join(" ")),
            tag: self.tag,
            domain: self.domain,
            owner: self.owner,
            external_id: self.external_id,
            state: self.state,
            broken: self.broken.then_some(true),
            sort: Some(self.sort),
            ..LinkQuery::default()
        };
        let (limit, mut printed) = (self.limit.unwrap_or(usize::MAX), 0);
        loop {
            query.limit = Some((limit - printed).min(MAX_PAGE));
            let page = app.links.list(&Caller::operator(), &query).await?;
            let count = page.items.len();
            if self.format.json {
                let mut text = Vec::new();
                for (position, link) in (printed..).zip(page.items) {
                    text.extend(if position == 0 { b"[\n" } else { b",\n" });
                    serde_json::to_writer(&mut text, &link.view(&app.cache.site()))
                        .map_err(Error::internal)?;
                }
                output::bytes(&text)?;
            } else {
                let rows = page.items.into_iter();
                output::table(rows.map(|it| {
                    [
                        it.short_url(&app.base_url),
                        it.clicks.to_string(),
                        it.url,
                        it.owner_name.unwrap_or_default(),
                    ]
                }))?;
            }
            printed += count;
            query.cursor = page.next.filter(|_| printed < limit).map(|cursor| cursor.to_string());
            if query.cursor.is_none() {
                break;
            }
        }
        match (self.format.json, printed) {
            (true, 0) => output::line("[]")?,
            (true, _) => output::line("\n]")?,
            (false, 0) => eprintln!("No links found. `snowlink shorten URL` makes one."),
            (false, _) => {}
        }
        Ok(())
    }
}

#[derive(Debug, Args)]
pub(super) struct Inspect {
    /// A code, a short link or a decimal ID
    code_or_id: String,
    #[command(flatten)]
    format: Format,
}

impl Inspect {
    pub async fn run(self, app: &App) -> Result<()> {
        let (domain, code) = app.cache.site().locate(&self.code_or_id);
        let inspection = app.ids.inspect(&domain, &code).await?;
        if self.format.json {
            return output::json(&inspection);
        }
        output::table(inspection.fields().into_iter().map(|(name, value)| [name.into(), value]))
    }
}
