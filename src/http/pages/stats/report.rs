//! A shared report, which needs no login.

use askama::Template;
use axum::{
    http::request::Parts,
    response::{IntoResponse, Response},
    routing::get,
};

use super::{
    board::{Audience, Board},
    controls::Controls,
};
use crate::{
    Result,
    http::{
        extract::Path,
        pages::{Page, PageRouter, form::Form, visitor},
    },
    statistics::{Preset, SharedReport},
};

pub(super) fn routes() -> PageRouter {
    let show = async |page: Page, Path(token): Path<String>, parts: Parts, form: Form| {
        let answer = answer(&page, &parts, &token, &form).await;
        let answer = answer.unwrap_or_else(|error| visitor::failure(&page.app, &parts, &error));
        ([("x-robots-tag", "noindex, nofollow")], answer)
    };
    PageRouter::new().route("/-/shared/{token}", get(show))
}

#[derive(Template)]
#[template(path = "statistics/report.html")]
struct ReportPage<'a> {
    page: &'a Page,
    controls: &'a Controls,
    report: &'a SharedReport,
    board: Board<'a>,
}

async fn answer(reader: &Page, parts: &Parts, token: &str, form: &Form) -> Result<Response> {
    let read = async |controls: &Controls| {
        let preset = controls.preset()?.unwrap_or(Preset::Month);
        reader.app.statistics.report(token, preset, reader.address).await
    };
    let mut controls = Controls::presets_only(form);
    let mut report = read(&controls).await?;
    if controls.widen_for(&report.stats) {
        report = read(&controls).await?;
    }
    if form.is("format", "csv") {
        return Ok(report.stats.to_csv()?.into_response());
    }
    let page = &Page::for_visitor(&reader.app, parts);
    let audience = Audience::Public { is_one_link: report.short_url.is_some() };
    let board = Board::new(page, &controls, &report.stats, audience).await?;
    Ok(page.render(&ReportPage { page, controls: &controls, report: &report, board }))
}
