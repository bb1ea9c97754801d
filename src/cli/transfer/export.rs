//! `export`.

use std::pin::pin;

use bytes::Bytes;
use clap::Args;
use futures_util::{Stream, TryStreamExt};

use crate::{
    Result,
    app::App,
    cli::output,
    model::{account::Caller, export::ExportFormat, link::State},
    statistics::{StatsQuery, Subject},
    transfer::ExportOptions,
};

#[derive(Debug, Args)]
pub(in crate::cli) struct Export {
    /// csv, or jsonl, which for links also has password hashes, owners and deleted codes
    #[arg(long, default_value = "csv")]
    format: ExportFormat,
    /// The same as --format jsonl
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Only links with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only links in this domain
    #[arg(long)]
    domain: Option<String>,
    /// Only links that a search for these words finds
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    /// Only the links of the user with this name
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// Only links in this state, such as active or disabled
    #[arg(long)]
    state: Option<State>,
    /// Print the links' single clicks instead
    #[arg(long, conflicts_with_all = ["search", "owner", "state"])]
    clicks: bool,
    /// The first day of the clicks, or a time [default: the first click]
    #[arg(long, requires = "clicks")]
    from: Option<String>,
    /// The last day of the clicks, or a time [default: today]
    #[arg(long, requires = "clicks")]
    to: Option<String>,
    /// The time zone that those days are cut in, such as Asia/Kolkata [default: UTC]
    #[arg(long, requires = "clicks")]
    tz: Option<String>,
}

impl Export {
    pub async fn run(self, app: &App) -> Result<()> {
        let format = if self.json { ExportFormat::JsonLines } else { self.format };
        if self.clicks { self.clicks(app, format).await } else { self.links(app, format).await }
    }

    async fn clicks(self, app: &App, format: ExportFormat) -> Result<()> {
        let Self { tag, domain, from, to, tz, .. } = self;
        let query = StatsQuery { tag, domain, from, to, tz, ..StatsQuery::default() };
        let filter = app.statistics.filter(&Caller::operator(), Subject::Visible, &query)?;
        app.clicks.upgrade().await?;
        print(app.statistics.export(&filter, format).await?).await
    }

    async fn links(self, app: &App, format: ExportFormat) -> Result<()> {
        let Self { tag, domain, search: q, owner, state, .. } = self;
        let options = ExportOptions {
            format: Some(format),
            q,
            tag,
            domain,
            owner,
            state,
            lossless: true,
            ..Default::default()
        };
        print(app.transfer.export(&Caller::operator(), options).await?).await
    }
}

async fn print(chunks: impl Stream<Item = Result<Bytes>>) -> Result<()> {
    let mut chunks = pin!(chunks);
    while let Some(chunk) = chunks.try_next().await? {
        output::bytes(&chunk)?;
    }
    Ok(())
}
