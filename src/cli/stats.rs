//! `stats`.

use clap::Args;

use super::output::{self, Format};
use crate::{
    Result,
    app::App,
    model::{account::Caller, click::filter::DimensionQuery},
    statistics::{self, Interval, StatsQuery, Subject},
};

/// How many entries of each breakdown the plain text shows.
const SHOWN: usize = 10;

#[derive(Debug, Args)]
pub(super) struct Stats {
    /// A code or short link [default: all links]
    code: Option<String>,
    /// The first day, or a time [default: the first click]
    #[arg(long)]
    from: Option<String>,
    /// The last day, or a time [default: today]
    #[arg(long)]
    to: Option<String>,
    /// The time zone that days are cut in, such as Asia/Kolkata
    #[arg(long, default_value = "UTC")]
    tz: String,
    /// hour, day, week or month
    #[arg(long)]
    interval: Option<Interval>,
    /// Only links with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only links in this domain
    #[arg(long)]
    domain: Option<String>,
    #[command(flatten)]
    dimensions: DimensionQuery,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    format: Format,
}

impl Stats {
    pub async fn run(self, app: &App) -> Result<()> {
        let Self { code, from, to, tz, interval, tag, domain, dimensions, csv, format } = self;
        let operator = Caller::operator();
        let link = match code.map(|code| app.cache.site().locate(&code)) {
            Some((located, code)) => {
                Some(app.links.get(&operator, domain.as_deref().or(Some(&located)), &code).await?)
            }
            None => None,
        };
        let query = StatsQuery { from, to, tz: Some(tz), interval, tag, domain, dimensions };
        let subject = link.as_ref().map_or(Subject::Visible, Subject::Link);
        let filter = app.statistics.filter(&operator, subject, &query)?;
        app.clicks.upgrade().await?;
        let stats = app.statistics.count(&filter).await?;
        match (csv, format.json) {
            (true, _) => output::bytes(&stats.to_csv(&filter.frame.zone)?),
            (_, true) => output::json(&stats),
            _ => output::table(summary(&stats)),
        }
    }
}

fn summary(stats: &statistics::Stats) -> Vec<[String; 2]> {
    let heading =
        |text: &str| [[String::new(), String::new()], [text.to_uppercase(), String::new()]];
    let mut rows = Vec::from_iter(
        [
            ("clicks", stats.totals.clicks),
            ("visitors", stats.totals.visitors),
            ("QR scans", stats.qr_clicks),
            ("bot clicks", stats.totals.bot_clicks),
            ("undetailed clicks", stats.undetailed_clicks),
        ]
        .map(|(name, count)| [name.into(), count.to_string()]),
    );
    let mut section = |name: &str, entries: Vec<(&String, i64)>| {
        if !entries.is_empty() {
            rows.extend(heading(name));
            rows.extend(entries.iter().take(SHOWN).map(|it| [it.0.clone(), it.1.to_string()]));
        }
    };
    section("link", stats.links.iter().map(|it| (&it.name, it.clicks)).collect());
    for (dimension, entries) in &stats.breakdowns.0 {
        section(dimension.name, entries.iter().map(|it| (&it.name, it.clicks)).collect());
    }
    rows
}
