//! Fills the editor in from a link.

use jiff::tz::TimeZone;

use super::{Form, Page, RULES, SPLITS, campaign, merge, shown};
use crate::model::{
    link::{
        Link,
        options::Options,
        rule::{Rule, Split},
    },
    time::{Time, zone_name},
};

pub fn filled(link: &Link, page: &Page) -> Form {
    filled_in_zone(link, page, &page.zone)
}

pub(super) fn filled_in_zone(link: &Link, page: &Page, zone: &TimeZone) -> Form {
    fn text(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let time = |time: Option<Time>| text(time.map(|time| shown(time, zone)));
    let tick = |on: bool| text(on.then_some("on"));
    // A new field or option stops the build here, until it has its place in the form.
    let Link {
        id: _,
        domain,
        code,
        typed: _,
        url,
        owner: _,
        owner_name: _,
        created_at: _,
        title,
        tags,
        aliases: _,
        external_id,
        metadata,
        shared,
        team_edit,
        disabled,
        banned: _,
        anonymous: _,
        broken: _,
        broken_reason: _,
        starts_at,
        expires_at,
        max_clicks,
        used_clicks: _,
        password_hash,
        options,
        clicks: _,
        bot_clicks: _,
    } = link.clone();
    let Options {
        fallback_url,
        forward_query,
        forward_path,
        template,
        noindex,
        track_conversions,
        redirect_status,
        rules,
        splits,
        confirm,
        card,
    } = options;
    let card = card.unwrap_or_default();
    let mut form = Form::default();
    let fields = [
        ("url", url),
        ("slug", code),
        ("title", text(title)),
        ("tags", tags.join(", ")),
        ("shared", tick(shared)),
        ("team_edit", tick(team_edit)),
        ("domain", page.domain_label(&domain)),
        ("external_id", text(external_id)),
        ("metadata", text(metadata)),
        ("has_password", text(password_hash.map(|hash| merge::password_mark(link.id, &hash)))),
        ("template", tick(template)),
        ("track_conversions", tick(track_conversions)),
        ("noindex", tick(noindex)),
        ("disabled", tick(disabled)),
        ("starts_at", time(starts_at)),
        ("expires_at", time(expires_at)),
        ("tz", zone_name(zone).into()),
        ("max_clicks", text(max_clicks)),
        ("fallback_url", text(fallback_url)),
        ("forward_query", tick(forward_query)),
        ("forward_path", tick(forward_path)),
        ("confirm", tick(confirm)),
        ("card.title", text(card.title)),
        ("card.description", text(card.description)),
        ("card.image", text(card.image)),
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
    campaign::show(&mut form, link.destinations()[0]);
    form.set("version", merge::version(&form));
    form
}
