//! `stats`, `compare` and `convert`.

use clap::Args;

use super::output::{self, Format};
use crate::{
    Result,
    app::App,
    model::{
        account::Caller,
        click::filter::DimensionQuery,
        conversion::{ConversionReport, Gains},
    },
    statistics::{self, Arm, Interval, Line, StatsQuery, Subject, TopLink},
};

/// How many entries of each breakdown the plain text names.
const SHOWN: usize = 10;

/// The flags of every question about clicks.
#[derive(Debug, Args)]
struct Question {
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

impl Question {
    fn query(&self, tag: Option<String>) -> StatsQuery {
        StatsQuery {
            from: self.from.clone(),
            to: self.to.clone(),
            tz: Some(self.tz.clone()),
            interval: self.interval,
            tag,
            domain: self.domain.clone(),
            dimensions: self.dimensions.clone(),
        }
    }
}

#[derive(Debug, Args)]
pub(super) struct Stats {
    /// A code or short link [default: all links]
    code: Option<String>,
    /// Only links with this tag
    #[arg(long)]
    tag: Option<String>,
    #[command(flatten)]
    question: Question,
}

impl Stats {
    pub async fn run(self, app: &App) -> Result<()> {
        let (Self { code, tag, question }, operator) = (self, &Caller::operator());
        let query = question.query(tag);
        let link = match code {
            Some(code) => Some(app.links.named(operator, query.domain.as_deref(), &code).await?),
            None => None,
        };
        let subject = link.as_ref().map_or(Subject::Visible, Subject::Link);
        let filter = app.statistics.filter(operator, subject, &query)?;
        app.clicks.upgrade().await?;
        let stats = app.statistics.count(&filter).await?;
        match (question.csv, question.format.json) {
            (true, _) => output::bytes(&stats.to_csv()?.bytes),
            (_, true) => output::json(&stats),
            _ => output::table(summary(stats)),
        }
    }
}

#[derive(Debug, Args)]
pub(super) struct Compare {
    /// Codes or short links
    #[arg(value_name = "CODE")]
    codes: Vec<String>,
    /// All links with this tag, together; may be repeated
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    #[command(flatten)]
    question: Question,
}

impl Compare {
    pub async fn run(self, app: &App) -> Result<()> {
        let (Self { codes, tags, question }, operator) = (self, &Caller::operator());
        app.clicks.upgrade().await?;
        let comparison =
            app.statistics.compare(operator, &codes, &tags, &question.query(None)).await?;
        let heading = ["NAME", "CLICKS", "VISITORS", "CONVERSIONS", "REVENUE"].map(String::from);
        let row = |Line { name, totals, undetailed_clicks, .. }: &Line| {
            let counts = [totals.clicks, totals.visitors, totals.gains.conversions];
            let [clicks, visitors, conversions] = counts.map(|count| count.to_string());
            let clicks = match undetailed_clicks {
                0 => clicks,
                _ => format!("{clicks}, and {undetailed_clicks} without a date"),
            };
            [name.clone(), clicks, visitors, conversions, revenue(&totals.gains)]
        };
        match (question.csv, question.format.json) {
            (true, _) => output::bytes(&comparison.to_csv()?.bytes),
            (_, true) => output::json(&comparison),
            _ => output::table([heading].into_iter().chain(comparison.lines.iter().map(row))),
        }
    }
}

#[derive(Debug, Args)]
pub(super) struct Convert {
    #[command(flatten)]
    report: ConversionReport,
    #[command(flatten)]
    format: Format,
}

impl Convert {
    pub async fn run(self, app: &App) -> Result<()> {
        let receipt = app.statistics.convert(&Caller::operator(), &self.report).await?;
        if receipt.repeated {
            eprintln!("This external ID was known already, and counts once.");
        }
        if self.format.json { output::json(&receipt) } else { output::line(receipt.id) }
    }
}

/// Rows of a name, a count, its share of the clicks, and a remark.
fn summary(mut stats: statistics::Stats) -> Vec<[String; 4]> {
    stats.breakdowns.keep_top(SHOWN);
    let (totals, undetailed) = (&stats.totals, stats.undetailed_clicks);
    let total =
        |name: &str, count: i64, remark| [name.into(), count.to_string(), String::new(), remark];
    let mut rows = vec![
        total(
            "clicks",
            totals.clicks,
            match undetailed {
                0 => String::new(),
                _ => format!("and {undetailed} known only as a total, such as imported ones"),
            },
        ),
        total("visitors", totals.visitors, String::new()),
        total("QR scans", stats.qr_clicks, String::new()),
        total("bot clicks", totals.bot_clicks, String::new()),
        total("undetailed clicks", undetailed, String::new()),
        total("conversions", totals.gains.conversions, revenue(&totals.gains)),
    ];
    let entry = |name: &str, clicks: i64, remark| {
        let share = format!("{:3.0}%", clicks as f64 * 100.0 / totals.clicks.max(1) as f64);
        [name.into(), clicks.to_string(), share, remark]
    };
    let mut section = |name: &str, entries: Vec<[String; 4]>| {
        if !entries.is_empty() {
            rows.extend([
                Default::default(),
                [&*name.to_uppercase(), "", "", ""].map(String::from),
            ]);
            rows.extend(entries);
        }
    };
    let link = |it: &TopLink| {
        let apart = format!("and {} without a date", it.undetailed_clicks);
        let remarks =
            [gains(&it.gains)].into_iter().chain((it.undetailed_clicks > 0).then_some(apart));
        entry(&it.name, it.clicks, Vec::from_iter(remarks).join(" ").trim().into())
    };
    section("link", stats.links.iter().map(link).collect());
    let verdict =
        |arm: &Arm| if totals.gains.conversions > 0 { verdict(arm) } else { String::new() };
    section("arm", stats.arms.iter().map(|it| entry(&it.url, it.clicks, verdict(it))).collect());
    let names = stats.conversion_names.iter();
    section(
        "conversion",
        names.map(|it| total(&it.name, it.gains.conversions, revenue(&it.gains))).collect(),
    );
    for (dimension, entries) in stats.breakdowns.worth_showing() {
        section(
            dimension.name,
            entries.iter().map(|it| entry(&it.name, it.clicks, gains(&it.gains))).collect(),
        );
    }
    rows
}

fn revenue(gains: &Gains) -> String {
    Vec::from_iter(gains.revenue.iter().map(ToString::to_string)).join(", ")
}

fn gains(gains: &Gains) -> String {
    match gains.conversions {
        0 => String::new(),
        1 => format!("1 conversion  {}", revenue(gains)),
        count => format!("{count} conversions  {}", revenue(gains)),
    }
}

fn verdict(arm: &Arm) -> String {
    let [rate, low, high] = [arm.rate, arm.low, arm.high].map(|part| part * 100.0);
    let winner = if arm.winner { ", the winner" } else { "" };
    format!("{rate:.1}% converted ({low:.1}% to {high:.1}%){winner}")
}
