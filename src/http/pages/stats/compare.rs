//! The page that draws a few links or tags on one chart.

use askama::Template;
use axum::{
    response::{IntoResponse, Response},
    routing::get,
};
use url::form_urlencoded::Serializer;

use super::{controls::Controls, metric::Metric};
use crate::{
    Result,
    http::pages::{Page, PageRouter, chart::Chart, form::Form},
    model::{
        account::Scope,
        link::{
            fields::parse_tag,
            query::{LinkQuery, Sort},
        },
    },
    statistics::{Comparison, Line, MAX_COMPARED},
};

const PATH: &str = "/-/stats/compare";

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route(PATH, get(show))
}

#[derive(Template)]
#[template(path = "statistics/compare.html")]
struct ComparePage<'a> {
    page: &'a Page,
    controls: &'a Controls,
    form: &'a Form,
    /// What was typed to be added, with its error.
    adding: &'a Form,
    comparison: Option<Comparison>,
    /// The most clicked links.
    suggestions: Vec<String>,
    tags: Vec<String>,
}

impl ComparePage<'_> {
    /// Each `code` and `tag` of the address, in the order of their lines.
    fn subjects(&self) -> Vec<(&'static str, &str)> {
        let named = |name| self.form.all(name).map(move |value| (name, value));
        named("code").chain(named("tag")).collect()
    }

    /// This page's address without one of its subjects.
    fn without(&self, subject: &(&str, &str)) -> String {
        let others = self.form.fields().filter(|(name, value)| (&**name, &**value) != *subject);
        format!("?{}", Serializer::new(String::new()).extend_pairs(others).finish())
    }

    /// Those that can be chosen. Revenue is not among them, since it may be in several currencies.
    fn metrics(&self, comparison: &Comparison) -> Vec<Metric> {
        let has_conversions = comparison.lines.iter().any(|it| it.totals.gains.conversions > 0);
        [Metric::Clicks, Metric::Visitors]
            .into_iter()
            .chain(has_conversions.then_some(Metric::Conversions))
            .collect()
    }

    fn metric(&self, comparison: &Comparison) -> Metric {
        Some(self.controls.metric())
            .filter(|it| self.metrics(comparison).contains(it))
            .unwrap_or_default()
    }

    /// A link in the default domain goes by its code, so that the chart's labels stay short.
    fn name(&self, line: &Line) -> String {
        match (&line.code, &line.domain) {
            (Some(code), Some(domain)) => self.page.link_prefix(domain) + code,
            (Some(code), None) => code.clone(),
            (None, _) => self.page.t_with("tag-named", &line.name),
        }
    }

    fn chart(&self, comparison: &Comparison) -> Chart {
        let (metric, lines) = (self.metric(comparison), &comparison.lines);
        let starts = Vec::from_iter(lines[0].series.iter().map(|point| point.start));
        let lines = lines.iter().map(|it| metric.line(self.page, self.name(it), &it.series, None));
        Chart::new(&starts, comparison.interval, &comparison.zone, lines.collect())
    }
}

async fn show(page: Page, mut adding: Form) -> Result<Response> {
    page.caller.require(Scope::Read)?;
    let mut controls = Controls::read(&adding, &["code", "tag"])?;
    if adding.has("add_code") || adding.has("add_tag") {
        match with_additions(&page, &controls.form, &adding).await {
            Ok(query) => return Ok(page.redirect(&format!("{PATH}?{query}"))),
            Err(error) => adding.refuse(error)?,
        }
    }
    let [codes, tags] =
        ["code", "tag"].map(|name| Vec::from_iter(controls.form.all(name).map(String::from)));
    let mut comparison = None;
    if !codes.is_empty() || !tags.is_empty() {
        let compare = async {
            page.app
                .statistics
                .compare(&page.caller, &codes, &tags, &controls.query(&page.zone)?)
                .await
        };
        let answer = compare.await;
        comparison = controls.unless_refused(answer)?;
    }
    if let Some(comparison) = comparison.as_ref().filter(|_| adding.is("format", "csv")) {
        return Ok(comparison.to_csv()?.into_response());
    }

    let most_clicked =
        LinkQuery { sort: Some(Sort::Clicks), limit: Some(20), ..LinkQuery::default() };
    let links = page.app.links.list(&page.caller, &most_clicked).await?.items;
    let shown = ComparePage {
        page: &page,
        controls: &controls,
        form: &controls.form,
        adding: &adding,
        comparison,
        suggestions: links.iter().map(|link| page.link_reference(link)).collect(),
        tags: page.app.links.tags(&page.caller).await?,
    };
    Ok(adding.status(controls.form.status(page.render(&shown))))
}

/// The page's query with the link and the tag that were typed, unless they are in it already.
async fn with_additions(page: &Page, form: &Form, adding: &Form) -> Result<String> {
    let mut additions = Vec::new();
    if let Some(text) = adding.text("add_code") {
        let link = page.app.links.named(&page.caller, None, text.trim()).await;
        additions.push(("code", page.link_reference(&link.map_err(|error| error.at("add_code"))?)));
    }
    if let Some(text) = adding.text("add_tag") {
        additions.push(("tag", parse_tag("add_tag", &text)?));
    }
    additions.retain(|(name, value)| form.all(name).all(|known| known != value));
    Ok(Serializer::new(form.query_with(&[])).extend_pairs(additions).finish())
}
