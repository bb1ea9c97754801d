//! Shlink's calls that list, count and erase visits. Its "orphans" are requests for unknown codes.

use std::{iter::repeat_n, sync::Arc};

use axum::{
    Json,
    extract::{FromRequestParts, State},
    http::request::Parts,
    response::Response,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    date,
    lists::{Dates, List, Paging},
    request::{DomainName, InDomain, Key, Named, Parameters, Switch},
    visits_summary,
};
use crate::{
    Error, Kind, Result,
    app::App,
    http::extract::Path,
    model::{account::Caller, click::ClickView},
    msg,
    statistics::{StatsQuery, Subject},
    store::{Miss, Numbered, Window},
};

/// Which visits a request asks for.
pub(super) struct Wanted {
    paging: Paging,
    dates: Dates,
    domain: Option<String>,
    without_bots: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Bots {
    #[serde(default)]
    exclude_bots: Switch,
}

impl<S: Send + Sync> FromRequestParts<S> for Wanted {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Response> {
        type All = (Parameters<Paging>, Parameters<Dates>, Parameters<InDomain>, Parameters<Bots>);
        let (paging, dates, domain, bots) = All::from_request_parts(parts, state).await?;
        let without_bots = bots.0.exclude_bots.0;
        Ok(Self { paging: paging.0, dates: dates.0, domain: domain.0.name(), without_bots })
    }
}

#[derive(Deserialize)]
pub(super) struct OrphanFilter {
    r#type: Option<Orphan>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
enum Orphan {
    #[serde(rename = "invalid_short_url")]
    UnknownCode,
    #[serde(rename = "base_url")]
    Home,
    #[serde(rename = "regular_404")]
    OtherPath,
}

#[derive(Serialize)]
pub(super) struct Visits {
    visits: List<Visit>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Visit {
    referer: String,
    date: String,
    user_agent: String,
    visit_location: Option<Value>,
    potential_bot: bool,
    visited_url: String,
    redirect_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<Orphan>,
}

pub(super) async fn of_link(
    State(app): State<Arc<App>>,
    Named(caller, link): Named,
    wanted: Wanted,
) -> Result<Json<Visits>> {
    clicks(&app, &caller, Subject::Link(&link), None, wanted).await
}

pub(super) async fn of_tag(
    State(app): State<Arc<App>>,
    Key(caller): Key,
    Path(tag): Path<String>,
    wanted: Wanted,
) -> Result<Json<Visits>> {
    app.links.require_tag(&caller, &tag).await?;
    clicks(&app, &caller, Subject::Visible, Some(tag), wanted).await
}

pub(super) async fn of_domain(
    State(app): State<Arc<App>>,
    Key(caller): Key,
    Path(DomainName(name)): Path<DomainName>,
    wanted: Wanted,
) -> Result<Json<Visits>> {
    let wanted = Wanted { domain: Some(name), ..wanted };
    clicks(&app, &caller, Subject::Visible, None, wanted).await.map_err(|error| match error.kind {
        Kind::Invalid => Error::not_found(msg!("domain-unknown")),
        _ => error,
    })
}

pub(super) async fn of_all(
    State(app): State<Arc<App>>,
    Key(caller): Key,
    wanted: Wanted,
) -> Result<Json<Visits>> {
    clicks(&app, &caller, Subject::Visible, None, wanted).await
}

async fn clicks(
    app: &App,
    caller: &Caller,
    subject: Subject<'_>,
    tag: Option<String>,
    Wanted { paging, dates, domain, without_bots }: Wanted,
) -> Result<Json<Visits>> {
    let all_time = StatsQuery { tag, domain, ..StatsQuery::default() };
    let mut filter = app.statistics.filter(caller, subject, &all_time)?;
    let times = &mut filter.clicks.times;
    *times = dates.from().unwrap_or(times.start)..dates.before().unwrap_or(times.end);
    filter.clicks.without_bots = without_bots;
    let found = app.statistics.clicks_in(&filter, paging.window()).await?;
    let show = |click: ClickView| Visit {
        visit_location: location(&click),
        referer: click.referrer.unwrap_or_default(),
        date: date(click.at),
        user_agent: click.user_agent.unwrap_or_default(),
        potential_bot: click.bot,
        visited_url: app.base_url.short_url(click.domain.as_deref().unwrap_or(""), &click.code),
        redirect_url: click.values.get("destination").map(String::from),
        r#type: None,
    };
    Ok(Json(Visits { visits: paging.list(found, show) }))
}

/// Clients chart a country's name, so its code stands there too.
fn location(click: &ClickView) -> Option<Value> {
    let (country, region) = (click.values.get("country")?, click.values.get("region"));
    // Ours are followed by the names of the larger places.
    let own_name = |place: Option<&str>, within: &str| {
        let place = place.unwrap_or_default();
        place.strip_suffix(within).map_or(place, |name| name.trim_end_matches(", ")).to_owned()
    };
    Some(json!({
        "countryCode": country, "countryName": country, "regionName": own_name(region, country),
        "cityName": own_name(click.values.get("city"), region.unwrap_or(country)),
        "latitude": 0, "longitude": 0, "timezone": "", "isEmpty": false,
    }))
}

pub(super) async fn orphans(
    State(app): State<Arc<App>>,
    Key(caller): Key,
    Parameters(filter): Parameters<OrphanFilter>,
    Wanted { paging, dates, domain, without_bots }: Wanted,
) -> Result<Json<Visits>> {
    let mut misses = app.statistics.misses(&caller).await?;
    let site = app.cache.site();
    let domain = domain.as_deref().map(|name| site.domain_named(Some(name))).transpose()?;
    misses.retain(|miss| {
        filter.r#type.is_none_or(|kind| kind == Orphan::UnknownCode)
            && domain.is_none_or(|name| name == miss.domain)
            && dates.from().is_none_or(|from| miss.at >= from)
            && dates.before().is_none_or(|before| miss.at < before)
            && !(without_bots && miss.bot)
    });
    let Window { skip, limit } = paging.window();
    let each_request = misses.iter().flat_map(|miss| repeat_n(miss, miss.count as usize));
    let items = each_request.skip(skip).take(limit).collect();
    let show = |miss: &Miss| Visit {
        referer: miss.referrer.clone().unwrap_or_default(),
        date: date(miss.at),
        user_agent: miss.agent.clone().unwrap_or_default(),
        visit_location: None,
        potential_bot: miss.bot,
        visited_url: app.base_url.short_url(&miss.domain, &miss.code),
        redirect_url: None,
        r#type: Some(Orphan::UnknownCode),
    };
    let found = Numbered { items, total: requests(&misses) as usize };
    Ok(Json(Visits { visits: paging.list(found, show) }))
}

pub(super) async fn overview(State(app): State<Arc<App>>, Key(caller): Key) -> Result<Json<Value>> {
    let (people, bots) = app.links.total_clicks(&caller).await?;
    // Clients open with this call, so it must also work for those who may not see orphans.
    let misses = match app.statistics.misses(&caller).await {
        Err(error) if error.kind == Kind::Forbidden => Vec::new(),
        misses => misses?,
    };
    let (by_bots, by_people): (Vec<_>, Vec<_>) = misses.into_iter().partition(|miss| miss.bot);
    Ok(Json(json!({ "visits": {
        "nonOrphanVisits": visits_summary(people, bots),
        "orphanVisits": visits_summary(requests(&by_people), requests(&by_bots)),
    } })))
}

pub(super) async fn erase(
    State(app): State<Arc<App>>,
    Named(caller, link): Named,
) -> Result<Json<Value>> {
    app.statistics.erase(&caller, &link).await?;
    Ok(Json(json!({ "deletedVisits": link.clicks.saturating_add(link.bot_clicks) })))
}

pub(super) async fn erase_orphans(
    State(app): State<Arc<App>>,
    Key(caller): Key,
) -> Result<Json<Value>> {
    let misses = app.statistics.misses(&caller).await?;
    app.statistics.clear_misses(&caller).await?;
    Ok(Json(json!({ "deletedVisits": requests(&misses) })))
}

fn requests(misses: &[Miss]) -> i64 {
    misses.iter().map(|miss| miss.count).sum()
}
