//! The statistics pages: of one link, and of everything that the user may see.

use askama::Template;
use axum::{
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};
use jiff::ToSpan;

use super::{Page, PageRouter, chart::Chart, form::Form};
use crate::{
    Result,
    http::extract::Path,
    model::{
        click::{
            ClickView,
            dimension::{Dimension, OTHERS, Shown},
            filter::DimensionQuery,
        },
        link::Link,
        named::named_enum,
        time::Time,
    },
    msg,
    statistics::{Interval, Ranked, Stats, StatsQuery, Subject, Totals, UnknownCodes},
};

/// How many entries of a breakdown are in sight. The rest are folded away.
const IN_SIGHT: usize = 8;

const RECENT_CLICKS: usize = 10;

named_enum! {
    Preset {
        Today = "today",
        Week = "week",
        Month = "month",
        Quarter = "quarter",
        Year = "year",
        All = "all",
    }
}

pub(super) fn routes() -> PageRouter {
    let of_link = async |page: Page, Path(id): Path<i64>, form: Form| {
        let link = page.app.links.get_by_id(&page.caller, id).await?;
        show(&page, Some(&link), form).await
    };
    PageRouter::new()
        .route("/-/stats", get(async |page: Page, form: Form| show(&page, None, form).await))
        .route("/-/links/{id}/stats", get(of_link))
}

#[derive(Template)]
#[template(path = "statistics/page.html")]
struct StatsPage<'a> {
    page: &'a Page,
    form: &'a Form,
    link: Option<&'a Link>,
    /// `None` for a custom range.
    preset: Option<Preset>,
    stats: &'a Stats,
    chart: Chart,
    recent: Vec<ClickView>,
    tags: Vec<String>,
    unknown: Option<UnknownCodes>,
}

impl StatsPage<'_> {
    /// This page's address, with one parameter changed or, if `value` is empty, removed.
    fn with(&self, name: &str, value: &str) -> String {
        format!("?{}", self.form.query_with(&[(name, value)]))
    }

    /// The address that filters by a breakdown's entry; empty for the one that sums up the rest.
    fn narrowed(&self, filter: &str, name: &str) -> String {
        if name == OTHERS { String::new() } else { self.with(filter, name) }
    }

    /// The names of the filters that are set, among `first` and the dimensions.
    fn given(&self, first: &[&'static str]) -> Vec<&'static str> {
        let names = first.iter().copied().chain(DimensionQuery::names());
        names.filter(|name| self.form.has(name)).collect()
    }

    fn describe(&self, totals: &Totals) -> String {
        let [clicks, visitors] = [totals.clicks, totals.visitors].map(|it| self.page.number(it));
        self.page.say(&msg!("chart-point", clicks = clicks, visitors = visitors))
    }

    fn with_preset(&self, preset: &Preset) -> String {
        format!("?{}", self.form.query_with(&[("range", preset.name()), ("from", ""), ("to", "")]))
    }

    /// How a count compares with the period before, unless that had nothing.
    fn change(&self, now: &i64, before: &i64) -> Option<String> {
        (*before > 0).then(|| format!("{:+.0}%", (now - before) as f64 * 100.0 / *before as f64))
    }

    /// A count's share of all clicks, as a width in percent.
    fn share(&self, clicks: &i64) -> String {
        format!("{:.1}%", *clicks as f64 * 100.0 / self.stats.totals.clicks.max(1) as f64)
    }

    /// The entries that are in sight, and those that are folded away.
    fn halves<'e>(&self, entries: &'e [Ranked]) -> [&'e [Ranked]; 2] {
        entries.split_at(entries.len().min(IN_SIGHT)).into()
    }

    /// A filter's value as people read it: in the page's language, if it is one of our words.
    fn label(&self, filter: &str, value: &str) -> String {
        let word = |words: &[(&str, &'static str)]| {
            let word = words.iter().find(|word| word.0.eq_ignore_ascii_case(value));
            word.map_or_else(|| value.to_owned(), |word| self.page.t(word.1))
        };
        match Dimension::named(filter).map(|dimension| dimension.shown) {
            Some(Shown::Words(words)) => word(words),
            Some(Shown::Country | Shown::Place | Shown::Language) => {
                word(&[("unknown", "country-unknown")])
            }
            Some(Shown::Url) => self.page.bare(value).to_string(),
            None => value.to_owned(),
        }
    }
}

async fn show(page: &Page, link: Option<&Link>, mut form: Form) -> Result<Response> {
    let custom = form.has("from") || form.has("to");
    let preset = (!custom).then_some(form.parsed("range")?.unwrap_or(Preset::Month));
    let statistics = &page.app.statistics;
    let subject = link.map_or(Subject::Visible, Subject::Link);
    let count = async |query: StatsQuery| {
        let filter = statistics.filter(&page.caller, subject, &query)?;
        statistics.count_with_latest(&filter, RECENT_CLICKS).await
    };
    let (stats, recent) = match count(query(page, &form, preset)).await {
        // A range that makes no sense is marked in its form, above the usual range's figures.
        Err(error) if matches!(error.field.as_deref(), Some("from" | "to")) => {
            form.error = Some(error);
            count(query(page, &form, Some(Preset::Month))).await?
        }
        counted => counted?,
    };
    if form.get("format") == "csv" {
        let headers = [
            (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
            (header::CONTENT_DISPOSITION, "attachment; filename=statistics.csv"),
        ];
        return Ok((headers, stats.to_csv(&page.zone)?).into_response());
    }

    let tags = if link.is_none() { page.app.links.tags(&page.caller).await? } else { Vec::new() };
    let unknown = match link {
        None if page.caller.is_admin() => Some(statistics.unknown_codes(&page.caller).await?),
        _ => None,
    };
    let chart = Chart::new(&stats.series, stats.interval, page);
    Ok(page.render(&StatsPage {
        page,
        form: &form,
        link,
        preset,
        stats: &stats,
        chart,
        recent,
        tags,
        unknown,
    }))
}

fn query(page: &Page, form: &Form, preset: Option<Preset>) -> StatsQuery {
    let today = Time::now().wall_clock(&page.zone).date();
    let last = |days: i16| Some(today.saturating_sub((days - 1).days()).to_string());
    let (from, interval) = match preset {
        Some(Preset::Today) => (last(1), Some(Interval::Hour)),
        Some(Preset::Week) => (last(7), None),
        Some(Preset::Month) => (last(30), None),
        Some(Preset::Quarter) => (last(90), None),
        Some(Preset::Year) => (last(365), Some(Interval::Week)),
        Some(Preset::All) => (None, None),
        None => (form.text("from"), (form.get("from") == form.get("to")).then_some(Interval::Hour)),
    };
    StatsQuery {
        from,
        to: form.text("to").filter(|_| preset.is_none()),
        tz: Some(page.zone_name().into()),
        interval,
        tag: form.text("tag"),
        domain: form.text("domain"),
        dimensions: DimensionQuery::read(|name| form.text(name)),
    }
}
