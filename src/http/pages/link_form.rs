//! Between a link and the fields of the forms that create and edit it. The fields have the API's
//! names, so that an error finds its place.

mod campaign;
mod filled;
mod merge;
mod rows;
pub mod sections;
mod suggestions;

use jiff::tz::TimeZone;

pub use self::{
    filled::filled,
    merge::take_in_other_edits,
    rows::{RULES, SPLITS, arrange, described_visitor, rule},
    suggestions::Suggestions,
};
use super::{Page, form::Form};
use crate::{
    Error, Result,
    model::{
        account::Scope,
        link::{
            Link,
            card::Card,
            fields::{LinkFields, split_tags},
            sharing::Sharing,
        },
        time::{self, SECOND, Time},
    },
    msg,
};

pub fn zone(form: &Form, page: &Page) -> Result<TimeZone> {
    form.text("tz").map_or(Ok(page.zone.clone()), |name| time::zone(name.trim()))
}

/// A wall-clock time in `zone`, unless the field is blank.
pub fn time_in(form: &Form, name: &str, zone: &TimeZone) -> Result<Option<Time>> {
    form.text(name).map(|text| Time::parse_in(&text, zone)).transpose().map_err(|it| it.at(name))
}

/// A time as a `datetime-local` field holds it.
fn shown(time: Time, zone: &TimeZone) -> String {
    time.plus(-time.0.rem_euclid(SECOND)).wall_clock(zone).to_string()
}

/// What a form for a new link starts from.
pub fn blank_link(page: &Page) -> Link {
    let mut link = Link { owner: page.caller.user, ..Link::default() };
    if page.user.is_some() {
        link.set_sharing(page.app.settings.default_sharing);
    }
    link
}

/// Creates the link that the form describes.
pub async fn create(form: &mut Form, page: &Page) -> Result<Link> {
    page.caller.require(Scope::Create)?;
    let blank = blank_link(page);
    let fields = LinkFields { domain: form.text("domain"), ..fields(form, page, &blank).await? };
    warn_of_an_instant_end(form, &fields, &blank)?;
    Ok(page.app.links.create(&page.caller, &fields).await?.link)
}

/// Makes `link` what the form describes.
pub async fn save(form: &mut Form, page: &Page, link: &Link) -> Result<Link> {
    let fields = fields(form, page, link).await?;
    warn_of_an_instant_end(form, &fields, link)?;
    page.app.links.edit(&page.caller, link, &fields).await
}

/// What the form changes in `link`. Its rows must have been [arranged](arrange).
pub async fn fields(form: &Form, page: &Page, link: &Link) -> Result<LinkFields> {
    let zone = &zone(form, page)?;
    // The form cannot show milliseconds, or which of a repeated hour is meant.
    let time_unless_untouched = |name, stored: Option<Time>| {
        let typed = time_in(form, name, zone)?;
        let is_touched = typed.map(|it| shown(it, zone)) != stored.map(|it| shown(it, zone));
        Ok::<_, Error>(is_touched.then_some(typed))
    };
    let max_clicks = form.number("max_clicks")?;
    // Otherwise the first mail scanner to come by would use a one-time link up. Where the page's script
    // runs, it has ticked the box, and the user had the last word.
    let becomes_one_time =
        max_clicks == Some(1) && link.max_clicks != max_clicks && !form.has("confirm_offered");
    let password = Some(form.get("password")).filter(|it| !it.is_empty());
    let [title, description, image] =
        ["card.title", "card.description", "card.image"].map(|it| form.text(it));
    let card = Card { title, description, image };
    let rules = (0..RULES.read(form).len()).map(|position| rule(form, position, zone));
    let fields = LinkFields {
        slug: form.text("slug"),
        title: Some(form.text("title")),
        tags: Some(Some(split_tags(form.get("tags")))),
        external_id: Some(form.text("external_id")),
        metadata: Some(form.parsed("metadata")?),
        // An administrator who only saves a link that its owner disabled does not ban it.
        disabled: Some(form.has("disabled")).filter(|&disabled| disabled != link.disabled),
        starts_at: time_unless_untouched("starts_at", link.starts_at)?,
        expires_at: time_unless_untouched("expires_at", link.expires_at)?,
        max_clicks: Some(max_clicks),
        confirm: Some(form.has("confirm") || becomes_one_time),
        password: if form.has("remove_password") {
            Some(None)
        } else {
            password.map(|it| Some(it.into()))
        },
        fallback_url: Some(form.text("fallback_url")),
        forward_query: Some(form.has("forward_query")),
        forward_path: Some(form.has("forward_path")),
        template: Some(form.has("template")),
        track_conversions: Some(form.has("track_conversions")),
        card: Some(Some(card)),
        noindex: Some(form.has("noindex")),
        redirect_status: form.number("redirect_status")?,
        rules: Some(rules.collect::<Result<_>>()?),
        ..destinations(form, page, link).await?
    };
    Ok(fields.with_sharing(sharing(form, link)))
}

/// The target and the arms of the split, with the UTM fields worked in.
async fn destinations(form: &Form, page: &Page, link: &Link) -> Result<LinkFields> {
    let campaign = campaign::changes(form, page).await?;
    let arms = (0..SPLITS.read(form).len()).map(|position| rows::arm(form, position));
    let mut arms = arms.collect::<Result<Vec<_>>>()?;
    arms.iter_mut().for_each(|arm| arm.url = campaign.apply(&arm.url));
    // A split link's own target is not shown, so it must not stay behind as one that nobody chose.
    let url = match arms.first() {
        Some(_) if arms == link.options.splits => None,
        Some(first) => Some(first.url.clone()),
        None => Some(campaign.apply(form.get("url"))),
    };
    Ok(LinkFields { url, splits: Some(arms), ..LinkFields::default() })
}

/// Of the two boxes, the one that was changed decides. A form that has neither says nothing.
fn sharing(form: &Form, link: &Link) -> Option<Sharing> {
    match (form.has("shared"), form.has("team_edit")) {
        (false, true) if link.team_edit => Some(Sharing::Private),
        (_, true) => Some(Sharing::Edit),
        (true, false) => Some(Sharing::View),
        (false, false) => form.has("sharing_offered").then_some(Sharing::Private),
    }
}

/// Refuses, once, a new expiry or limit that would end the link on the spot. The form then carries
/// `warned.FIELD`, and goes through when it is sent again with that value.
fn warn_of_an_instant_end(form: &mut Form, fields: &LinkFields, link: &Link) -> Result<()> {
    let so_far = if link.max_clicks.is_some() { link.used_clicks } else { link.clicks };
    let new_limit = fields.max_clicks.flatten().filter(|&max| Some(max) != link.max_clicks);
    let past_end = fields.expires_at.flatten().filter(|&end| end <= Time::now());
    let reached_limit = new_limit.filter(|max| (1..=so_far).contains(max));
    for (field, value, message) in [
        ("expires_at", past_end.map(|end| end.0), msg!("warn-expired")),
        ("max_clicks", reached_limit, msg!("warn-used-up", clicks = so_far)),
    ] {
        let warned = format!("warned.{field}");
        if let Some(value) = value.filter(|value| !form.is(&warned, value)) {
            form.set(&warned, value);
            return Err(Error::invalid(field, message));
        }
    }
    Ok(())
}
