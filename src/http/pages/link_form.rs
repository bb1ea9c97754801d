//! Between a link and the fields of the forms that create and edit it. The fields have the API's
//! names, so that an error finds its place.

use jiff::tz::TimeZone;
use siphasher::sip::SipHasher13;

use super::{Page, form::Form};
use crate::{
    Result,
    model::{
        link::{
            Link,
            fields::{LinkFields, split_tags},
            options::Options,
            rule::{
                Conditions, DescribedVisitor, MAX_RULES, MAX_SPLITS, Rule, Split, parse_network,
            },
        },
        time::{self, SECOND, Time},
    },
};

/// A list of rows in a form, whose fields are named `name[position].column`.
pub struct Rows {
    name: &'static str,
    columns: &'static [&'static str],
    max: usize,
}

pub const RULES: Rows = Rows {
    name: "rules",
    columns: &[
        "url",
        "when.device",
        "when.system",
        "when.browser",
        "when.language",
        "when.country",
        "when.query",
        "when.network",
        "when.after",
        "when.before",
    ],
    max: MAX_RULES,
};

pub const SPLITS: Rows = Rows { name: "splits", columns: &["url", "weight"], max: MAX_SPLITS };

impl Rows {
    pub fn field(&self, position: usize, column: &str) -> String {
        format!("{}[{position}].{column}", self.name)
    }

    /// The rows that are not blank. One more than the limit is read, so that it can be refused.
    pub fn read(&self, form: &Form) -> Vec<Vec<String>> {
        let row =
            |at| self.columns.iter().map(|it| form.get(self.field(at, it)).trim().into()).collect();
        let rows = (0..=self.max).map(row);
        rows.filter(|row: &Vec<String>| row.iter().any(|cell| !cell.is_empty())).collect()
    }

    /// Replaces the rows, numbering them from zero.
    pub fn write(&self, form: &mut Form, rows: Vec<Vec<String>>) {
        form.remove_starting_with(&format!("{}[", self.name));
        for (position, row) in rows.into_iter().enumerate() {
            for (column, cell) in self.columns.iter().zip(row) {
                form.set(&self.field(position, column), cell);
            }
        }
    }
}

pub fn zone(form: &Form, page: &Page) -> Result<TimeZone> {
    form.text("tz").map_or(Ok(page.zone.clone()), |name| time::zone(name.trim()))
}

/// A wall-clock time in `zone`, unless the field is blank.
pub fn time_in(form: &Form, name: &str, zone: &TimeZone) -> Result<Option<Time>> {
    form.text(name).map(|text| Time::parse_in(&text, zone)).transpose().map_err(|it| it.at(name))
}

/// The fields that both forms have. `limit_before` is the click limit that the form was shown with.
fn common(form: &Form, zone: &TimeZone, limit_before: Option<i64>) -> Result<LinkFields> {
    let max_clicks = form.number("max_clicks")?;
    // Otherwise the first mail scanner to come by would use a one-time link up. Where the page's script
    // runs, it has ticked the box, and the user had the last word.
    let becomes_one_time =
        max_clicks == Some(1) && limit_before != max_clicks && !form.has("confirm_offered");
    Ok(LinkFields {
        slug: form.text("slug"),
        title: Some(form.text("title")),
        tags: Some(Some(split_tags(form.get("tags")))),
        shared: Some(form.has("shared")),
        starts_at: Some(time_in(form, "starts_at", zone)?),
        expires_at: Some(time_in(form, "expires_at", zone)?),
        max_clicks: Some(max_clicks),
        confirm: Some(form.has("confirm") || becomes_one_time),
        password: Some(form.get("password")).filter(|it| !it.is_empty()).map(|it| Some(it.into())),
        fallback_url: Some(form.text("fallback_url")),
        ..LinkFields::for_url(form.get("url"))
    })
}

pub fn new_link(form: &Form, page: &Page) -> Result<LinkFields> {
    Ok(LinkFields { domain: form.text("domain"), ..common(form, &zone(form, page)?, None)? })
}

/// The editor's fields. The rows must have been renumbered with [`Rows::write`].
pub fn edit(form: &Form, page: &Page, link: &Link) -> Result<LinkFields> {
    let zone = &zone(form, page)?;
    let common = common(form, zone, link.max_clicks)?;
    // The form cannot show milliseconds, or which of a repeated hour is meant.
    let unless_untouched = |typed: Option<Option<Time>>, stored: Option<Time>| {
        typed.filter(|typed| typed.map(|it| shown(it, zone)) != stored.map(|it| shown(it, zone)))
    };
    let rules = (0..RULES.read(form).len()).map(|position| rule(form, position, zone));
    let splits = (0..SPLITS.read(form).len()).map(|position| {
        let weight = form.number(&SPLITS.field(position, "weight"))?.unwrap_or(1);
        Ok(Split { url: form.get(SPLITS.field(position, "url")).into(), weight })
    });
    Ok(LinkFields {
        // An administrator who only saves a link that its owner disabled does not ban it.
        disabled: Some(form.has("disabled")).filter(|&disabled| disabled != link.disabled),
        starts_at: unless_untouched(common.starts_at, link.starts_at),
        expires_at: unless_untouched(common.expires_at, link.expires_at),
        password: if form.has("remove_password") { Some(None) } else { common.password.clone() },
        forward_query: Some(form.has("forward_query")),
        forward_path: Some(form.has("forward_path")),
        redirect_status: form.number("redirect_status")?,
        rules: Some(rules.collect::<Result<_>>()?),
        splits: Some(splits.collect::<Result<_>>()?),
        ..common
    })
}

fn rule(form: &Form, position: usize, zone: &TimeZone) -> Result<Rule> {
    let name = |condition: &str| RULES.field(position, &format!("when.{condition}"));
    let network = form.text(&name("network")).as_deref().map(parse_network).transpose();
    let when = Conditions {
        device: form.parsed(&name("device"))?,
        system: form.parsed(&name("system"))?,
        browser: form.parsed(&name("browser"))?,
        language: form.text(&name("language")),
        country: form.parsed(&name("country"))?,
        query: form.text(&name("query")),
        network: network.map_err(|error| error.at(&name("network")))?,
        after: time_in(form, &name("after"), zone)?,
        before: time_in(form, &name("before"), zone)?,
    };
    Ok(Rule { when, url: form.get(RULES.field(position, "url")).into() })
}

/// The visitor in the editor's box for trying rules.
pub fn described_visitor(form: &Form, page: &Page) -> Result<DescribedVisitor> {
    let network = form.text("try.address").as_deref().map(parse_network).transpose();
    Ok(DescribedVisitor {
        device: form.parsed("try.device")?,
        system: form.parsed("try.system")?,
        browser: form.parsed("try.browser")?,
        language: form.text("try.language"),
        country: form.parsed("try.country")?,
        query: form.text("try.query"),
        address: network.map_err(|error| error.at("try.address"))?.map(|network| network.addr()),
        at: time_in(form, "try.at", &zone(form, page)?)?,
    })
}

/// A time as a `datetime-local` field holds it.
fn shown(time: Time, zone: &TimeZone) -> String {
    time.plus(-time.0.rem_euclid(SECOND)).wall_clock(zone).to_string()
}

/// The editor, filled in from a link.
pub fn filled(link: &Link, page: &Page) -> Form {
    fn text(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let time = |time: Option<Time>| text(time.map(|time| shown(time, &page.zone)));
    let tick = |on: bool| text(on.then_some("on"));
    // A new field or option stops the build here, until it has its place in the form.
    let Link {
        id: _,
        domain: _,
        code,
        typed: _,
        url,
        owner: _,
        owner_name: _,
        created_at: _,
        title,
        tags,
        aliases: _,
        external_id: _,
        metadata: _,
        shared,
        team_edit: _,
        disabled,
        banned: _,
        starts_at,
        expires_at,
        max_clicks,
        used_clicks: _,
        password_hash: _,
        options,
        clicks: _,
        bot_clicks: _,
    } = link.clone();
    let Options {
        fallback_url,
        forward_query,
        forward_path,
        template: _,
        noindex: _,
        track_conversions: _,
        redirect_status,
        rules,
        splits,
        confirm,
    } = options;
    let mut form = Form::default();
    let fields = [
        ("url", url),
        ("slug", code),
        ("title", text(title)),
        ("tags", tags.join(", ")),
        ("shared", tick(shared)),
        ("disabled", tick(disabled)),
        ("starts_at", time(starts_at)),
        ("expires_at", time(expires_at)),
        ("tz", page.zone_name().into()),
        ("max_clicks", text(max_clicks)),
        ("fallback_url", text(fallback_url)),
        ("forward_query", tick(forward_query)),
        ("forward_path", tick(forward_path)),
        ("confirm", tick(confirm)),
        ("redirect_status", redirect_status.to_string()),
    ];
    fields.into_iter().for_each(|(name, value)| form.set(name, value));
    let rule_row = |Rule { when, url }: &Rule| {
        vec![
            url.clone(),
            text(when.device),
            text(when.system),
            text(when.browser),
            text(when.language.as_ref()),
            text(when.country),
            text(when.query.as_ref()),
            text(when.network),
            time(when.after),
            time(when.before),
        ]
    };
    RULES.write(&mut form, rules.iter().map(rule_row).collect());
    let split_row = |split: &Split| vec![split.url.clone(), split.weight.to_string()];
    SPLITS.write(&mut form, splits.iter().map(split_row).collect());
    form.set("version", version(link));
    form
}

/// Changes with every edit, and with no visit.
pub fn version(link: &Link) -> String {
    let edited = serde_json::to_vec(&Link { clicks: 0, used_clicks: 0, ..link.clone() });
    format!("{:x}", SipHasher13::new().hash(&edited.unwrap_or_default()))
}
