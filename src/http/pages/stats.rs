//! The statistics pages: of one link, and of everything that the user may see.

mod board;
mod compare;
mod controls;
pub mod last_month;
mod metric;
mod names;
mod panels;
mod report;
mod shares;
mod tiles;
mod words;

use askama::Template;
use axum::{
    response::{IntoResponse, Response},
    routing::get,
};

use self::{
    board::{Audience, Board},
    controls::Controls,
};
use super::{Page, PageRouter, form::Form};
use crate::{
    Result,
    http::extract::Path,
    model::{account::Scope, click::ClickView, link::Link},
    statistics::{Subject, UnknownCodes},
};

const RECENT_CLICKS: usize = 10;
const UNKNOWN_CODES: usize = 8;

pub(super) fn routes() -> PageRouter {
    let of_link = async |page: Page, Path(id): Path<i64>, form: Form| {
        let link = page.app.links.get_by_id(&page.caller, id).await?;
        show(&page, Some(&link), &form).await
    };
    PageRouter::new()
        .route("/-/stats", get(async |page: Page, form: Form| show(&page, None, &form).await))
        .route("/-/links/{id}/stats", get(of_link))
        .merge(compare::routes())
        .merge(shares::routes())
        .merge(report::routes())
}

#[derive(Template)]
#[template(path = "statistics/page.html")]
struct StatsPage<'a> {
    page: &'a Page,
    controls: &'a Controls,
    form: &'a Form,
    link: Option<&'a Link>,
    /// `None` if the question was refused.
    board: Option<Board<'a>>,
    recent: &'a [ClickView],
    tags: Vec<String>,
    unknown: Option<UnknownCodes>,
}

impl StatsPage<'_> {
    /// The field that names this page's link or tag to the pages that compare and share.
    fn subject(&self) -> Option<(&'static str, String)> {
        Some(match self.link {
            Some(link) => ("code", self.page.link_reference(link)),
            None => ("tag", self.form.text("tag")?),
        })
    }

    /// A comparison keeps the range and the filters, but for a domain, which it cannot show.
    fn compare_query(&self, (name, value): &(&str, String)) -> String {
        self.form.query_with(&[(name, value), ("domain", "")])
    }

    /// A report keeps the domain, or it would show more links than this page does.
    fn share_query(&self, (name, value): &(&str, String)) -> String {
        Form::default().query_with(&[(name, value), ("domain", self.form.get("domain"))])
    }
}

async fn show(page: &Page, link: Option<&Link>, form: &Form) -> Result<Response> {
    page.caller.require(Scope::Read)?;
    let statistics = &page.app.statistics;
    let mut controls = Controls::read(form, if link.is_some() { &[] } else { &["tag", "domain"] })?;
    let count = async |controls: &Controls| {
        let subject = link.map_or(Subject::Visible, Subject::Link);
        let filter = statistics.filter(&page.caller, subject, &controls.query(&page.zone)?)?;
        statistics.count_with_latest(&filter, RECENT_CLICKS).await
    };
    let mut counted = count(&controls).await;
    if counted.as_ref().is_ok_and(|(stats, _)| controls.widen_for(stats)) {
        counted = count(&controls).await;
    }
    let counted = controls.unless_refused(counted)?;
    if let Some((stats, _)) = counted.as_ref().filter(|_| form.is("format", "csv")) {
        return Ok(stats.to_csv()?.into_response());
    }

    let board = match &counted {
        Some((stats, _)) => Some(Board::new(page, &controls, stats, Audience::Team(link)).await?),
        None => None,
    };
    let recent = counted.as_ref().map_or(&[][..], |(_, recent)| recent);
    let tags = if link.is_none() { page.app.links.tags(&page.caller).await? } else { Vec::new() };
    let unknown = match link {
        None if page.caller.is_admin() => Some(statistics.unknown_codes(&page.caller).await?),
        _ => None,
    };
    let (controls, form) = (&controls, &controls.form);
    let shown = StatsPage { page, controls, form, link, board, recent, tags, unknown };
    Ok(form.status(page.render(&shown)))
}
