//! YOURLS's six actions.

use serde_json::{Value, json};

use super::{Parameters, answer::Answer};
use crate::{
    Error, Result,
    app::App,
    links::Created,
    model::{
        account::Caller,
        link::{
            Link,
            fields::LinkFields,
            query::{Direction, LinkOrder},
        },
        slug::fits_slug,
    },
    msg,
    store::Window,
};

/// The YOURLS release whose API this is, and the version of its database.
const VERSION: &str = "1.10.4";
const DATABASE_VERSION: &str = "507";

/// Clients insist on the creator's address, which is never stored.
const NO_ADDRESS: &str = "0.0.0.0";

pub(super) async fn run(app: &App, caller: &Caller, parameters: &Parameters) -> Result<Answer> {
    let named_link = async || {
        let short = parameters.get("shorturl").unwrap_or_default().trim();
        app.links.named(caller, None, short).await
    };
    let figures = |fields| Answer::success(msg!("compat-not-simple"), fields);
    Ok(match parameters.get("action").unwrap_or_default() {
        "shorturl" => shorten(app, caller, parameters).await?,
        "expand" => expanded(app, &named_link().await?),
        "url-stats" => figures(json!({ "link": entry(app, &named_link().await?) })),
        "db-stats" => {
            let links = app.links.total_links(caller).await?;
            figures(json!({ "db-stats": totals(app, caller, links).await? }))
        }
        "stats" => {
            let (order, window) = ranking(parameters)?;
            let found = app.links.numbered(&app.links.visible(caller)?, order, window).await?;
            figures(json!({ "stats": totals(app, caller, found.total).await? }))
                .with_links(found.items.iter().map(|link| entry(app, link)).collect())
        }
        "version" if parameters.get("db") == Some("1") => {
            Answer::success(VERSION, json!({ "version": VERSION, "db_version": DATABASE_VERSION }))
        }
        "version" => Answer::success(VERSION, json!({ "version": VERSION })),
        _ => {
            let choices = "shorturl, expand, url-stats, stats, db-stats, version";
            return Err(Error::invalid("action", msg!("not-one-of", choices = choices)));
        }
    })
}

async fn shorten(app: &App, caller: &Caller, parameters: &Parameters) -> Result<Answer> {
    let text = |name| parameters.get(name).map(String::from);
    let fields = LinkFields {
        url: text("url"),
        slug: parameters.get("keyword").and_then(keyword),
        title: Some(text("title")),
        ..LinkFields::default()
    };
    let Created { link, reused } = app.links.find_or_create(caller, &fields).await?;
    let short_url = link.short_url(&app.base_url);
    // YOURLS calls a repeat a failure, and clients look for that; it still gives the link.
    let (status, code, message) = match reused {
        true => ("fail", "error:url", msg!("compat-link-exists")),
        false => ("success", "", msg!("compat-link-added")),
    };
    let fields = json!({
        "status": status, "code": code, "message": message.to_string(), "errorCode": "",
        "shorturl": short_url, "title": title(&link),
        "url": {
            "keyword": link.code, "url": link.url, "title": title(&link), "date": date(&link),
            "ip": NO_ADDRESS, "clicks": link.clicks,
        },
    });
    Ok(Answer::success(short_url, fields))
}

/// YOURLS drops the characters that a keyword cannot have. If none is left, the code is generated.
fn keyword(text: &str) -> Option<String> {
    let kept: String = text.chars().filter(|&c| fits_slug(c) && c != '/').collect();
    Some(kept.trim_matches('.').to_owned()).filter(|keyword| !keyword.is_empty())
}

fn ranking(parameters: &Parameters) -> Result<((LinkOrder, Direction), Window)> {
    let number = |name| {
        let number = parameters.get(name).map_or(Ok(0), |text| text.trim().parse::<u32>());
        number.map(|it| it as usize).map_err(|_| Error::invalid(name, msg!("number-invalid")))
    };
    let window = Window { skip: number("start")?, limit: number("limit")? };
    if window.limit > Window::MAX {
        return Err(Error::invalid("limit", msg!("between", min = 0, max = Window::MAX)));
    }
    let order = match parameters.get("filter") {
        Some("bottom") => (LinkOrder::Clicks, Direction::Ascending),
        Some("last") => (LinkOrder::Created, Direction::Descending),
        Some("rand" | "random") => (LinkOrder::Random, Direction::Ascending),
        _ => (LinkOrder::Clicks, Direction::Descending),
    };
    Ok((order, window))
}

async fn totals(app: &App, caller: &Caller, links: usize) -> Result<Value> {
    Ok(json!({ "total_links": links, "total_clicks": app.links.total_clicks(caller).await?.0 }))
}

fn expanded(app: &App, link: &Link) -> Answer {
    let fields = json!({
        "keyword": link.code, "shorturl": link.short_url(&app.base_url), "longurl": link.url,
        "title": title(link),
    });
    Answer::success(&link.url, fields)
}

fn entry(app: &App, link: &Link) -> Value {
    json!({
        "shorturl": link.short_url(&app.base_url), "url": link.url, "title": title(link),
        "timestamp": date(link), "ip": NO_ADDRESS, "clicks": link.clicks,
    })
}

/// Like YOURLS, this gives the target where there is no title.
fn title(link: &Link) -> &str {
    link.title.as_ref().unwrap_or(&link.url)
}

fn date(link: &Link) -> String {
    link.created_at.timestamp().strftime("%Y-%m-%d %H:%M:%S").to_string()
}
