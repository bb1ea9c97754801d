//! `list`.

use clap::Args;

use super::output::{self, Format};
use crate::{
    Error, Result,
    app::App,
    model::{
        account::Caller,
        link::{
            State,
            query::{LinkQuery, Sort},
        },
        paging::MAX_PAGE,
    },
};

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
