//! The list of links on the home page, with its filters.

use jiff::ToSpan;

use super::{Page, chart::sparkline, form::Form, link_words::labelled};
use crate::{
    Result,
    i18n::Message,
    links::BulkAction,
    model::{
        account::Scope,
        link::{Link, query::LinkQuery},
        paging::Paged,
        time::Time,
    },
    statistics::{Interval, Period, start_of_day},
};

const PAGE_SIZE: usize = 25;
const SPARKLINE_DAYS: i8 = 14;

/// Each filter's field and label. `domain` is taken by the form above the list.
const FILTERS: [(&str, &str); 6] = [
    ("q", "search"),
    ("tag", "field-tag"),
    ("in", "field-domain"),
    ("owner", "field-owner"),
    ("state", "field-state"),
    ("broken", "field-broken"),
];

pub struct List {
    /// The filters, the order and the page.
    pub form: Form,
    /// The bulk bar, as it was sent if its action was refused.
    pub bulk: Form,
    pub rows: Vec<Row>,
    pub teammates: Vec<String>,
    pub next_cursor: Option<String>,
}

pub struct Row {
    pub link: Link,
    pub short_url: String,
    /// The points of an SVG polyline.
    pub sparkline: String,
    /// What the user may do to it from the bulk bar.
    pub actions: Vec<BulkAction>,
}

/// A filter that is on.
pub struct Chip {
    /// What a [`LinkQuery`] calls it.
    pub parameter: &'static str,
    pub value: String,
    pub text: String,
    /// The query of the list without it.
    pub without: String,
}

/// The fields of `query` that say which links are listed.
pub fn place_in(query: &Form) -> Form {
    let mut place = Form::default();
    for name in FILTERS.map(|it| it.0).into_iter().chain(["sort", "cursor"]) {
        place.set(name, query.get(name));
    }
    place
}

pub fn chips(page: &Page, form: &Form) -> Vec<Chip> {
    let chip = |&(name, label): &(&'static str, &str)| {
        let value = form.text(name)?;
        let choice =
            ["state", "broken"].contains(&name).then(|| Message::new(format!("{name}-{value}")));
        let shown = choice.and_then(|it| it.try_translate(page.language));
        Some(Chip {
            parameter: if name == "in" { "domain" } else { name },
            text: labelled(page, &page.t(label), shown.as_ref().unwrap_or(&value)),
            without: form.query_with(&[(name, ""), ("cursor", "")]),
            value,
        })
    };
    FILTERS.iter().filter_map(chip).collect()
}

impl List {
    pub async fn load(page: &Page, query: &Form) -> Result<Self> {
        let mut form = place_in(query);
        let (links, next) = match find(page, &form).await {
            Ok(found) => (found.items, found.next),
            Err(error) => {
                let error = match error.field.as_deref() {
                    Some("domain") => error.at("in"),
                    Some(field) if FILTERS.iter().any(|it| it.0 == field) => error,
                    _ => return Err(error),
                };
                form.error = Some(error);
                Default::default()
            }
        };
        let teammates = match page.caller.may(Scope::Write) {
            true => page.app.links.teammates(&page.caller).await?,
            false => Vec::new(),
        };
        Ok(Self {
            form,
            // Only a refusal brings ticks back. An address cannot.
            bulk: if query.error.is_some() { query.clone() } else { Form::default() },
            rows: rows(page, links, teammates.len() > 1).await?,
            teammates,
            next_cursor: next.map(|cursor| cursor.to_string()),
        })
    }

    pub fn is_filtered(&self) -> bool {
        FILTERS.iter().any(|(name, _)| self.form.has(name)) || self.form.has("cursor")
    }

    pub fn chips(&self, page: &Page) -> Vec<Chip> {
        chips(page, &self.form)
    }

    /// The query of the list's first page, with one filter changed.
    pub fn with(&self, name: &str, value: impl AsRef<str>) -> String {
        self.form.query_with(&[(name, value.as_ref()), ("cursor", "")])
    }

    /// The actions that at least one of the links allows.
    pub fn actions(&self) -> Vec<BulkAction> {
        let is_allowed =
            |action: &BulkAction| self.rows.iter().any(|row| row.actions.contains(action));
        BulkAction::ALL.iter().copied().filter(is_allowed).collect()
    }

    pub fn is_ticked(&self, link: &Link) -> bool {
        self.bulk.all("link").any(|id| id.parse() == Ok(link.id))
    }
}

async fn find(page: &Page, form: &Form) -> Result<Paged<Link>> {
    let query = LinkQuery {
        q: form.text("q"),
        tag: form.text("tag"),
        domain: form.text("in"),
        owner: form.text("owner"),
        state: form.parsed("state")?,
        broken: form.get("broken").parse().ok(),
        sort: form.parsed("sort")?,
        limit: Some(PAGE_SIZE),
        cursor: form.text("cursor"),
        ..LinkQuery::default()
    };
    page.app.links.list(&page.caller, &query).await
}

async fn rows(page: &Page, links: Vec<Link>, has_teammates: bool) -> Result<Vec<Row>> {
    let now = Time::now();
    let first_day = now.wall_clock(&page.zone).date().saturating_sub((SPARKLINE_DAYS - 1).days());
    let start = start_of_day(first_day, &page.zone).unwrap_or(now);
    let period = Period::new(start..now.plus(1), page.zone.clone(), Some(Interval::Day))?;
    let lines = page.app.statistics.sparklines(&links, period).await?;
    let row = |link: Link| {
        let mut actions = BulkAction::ALL.to_vec();
        actions.retain(|action| action.check(&page.caller, &link).is_ok());
        // A link that nobody owns can be handed to the only user.
        actions.retain(|&it| {
            it != BulkAction::Transfer || has_teammates || link.owner != page.caller.user
        });
        Row {
            short_url: link.short_url(&page.app.base_url),
            sparkline: sparkline(lines.get(&link.id).map_or(&[0, 0], Vec::as_slice)),
            actions,
            link,
        }
    };
    Ok(links.into_iter().map(row).collect())
}
