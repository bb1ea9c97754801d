//! `move`.

use clap::Args;

use crate::{
    Error, Result,
    app::App,
    cli::{
        arguments::at_flag,
        output::{self, Format},
    },
    model::account::Caller,
    transfer::MoveRequest,
};

#[derive(Debug, Args)]
#[command(group(clap::ArgGroup::new("links").required(true).multiple(true)))]
pub(in crate::cli) struct Move {
    /// The domain to move to
    #[arg(long, value_name = "HOST")]
    to: String,
    /// The domain to move from [default: the default domain]
    #[arg(long, value_name = "HOST")]
    from: Option<String>,
    /// Only links that were imported from the host of --to
    #[arg(long, group = "links")]
    imported: bool,
    /// Only links that a search for these words finds
    #[arg(long, value_name = "WORDS", group = "links")]
    search: Option<String>,
    /// Only links with this tag
    #[arg(long, group = "links")]
    tag: Option<String>,
    /// Every link of the domain
    #[arg(long, group = "links", conflicts_with_all = ["imported", "search", "tag"])]
    all: bool,
    /// Report what would happen, and move nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

impl Move {
    pub async fn run(self, app: &App) -> Result<()> {
        let Self { to, from, imported, search: q, tag, dry_run, format, .. } = self;
        let request = MoveRequest { to, from, imported, q, tag, dry_run };
        let report =
            app.transfer.move_links(&Caller::operator(), request).await.map_err(at_flag)?;
        if format.json {
            output::json(&report)?;
        } else {
            for link in &report.refusals {
                output::line(format_args!("{}: not moved: {}", link.code, link.reason))?;
            }
            output::line(report.summary())?;
        }
        if report.left == 0 { Ok(()) } else { Err(Error::operator("some links were not moved")) }
    }
}
