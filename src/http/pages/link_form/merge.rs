//! Lets several people edit one link at a time.
//!
//! The editor sends every field, so saving it would undo whatever was edited since it was opened. Its
//! `version` therefore holds a fingerprint of each *part* as it was then: of a field, or of fields that
//! only make sense together.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::DateTime;
use siphasher::sip::SipHasher13;

use super::{Form, Page, SPLITS, filled::filled_in_zone, zone};
use crate::{Error, Kind, Result, model::link::Link, msg};

/// The part that a field belongs to, whose label is the message `field-PART`.
fn part_of(field: &str) -> &str {
    match field.split(['[', '.']).next().unwrap_or_default() {
        "splits" | "shown" => "url",
        "has_password" | "remove_password" => "password",
        name if name.starts_with("utm_") => "url",
        name => name,
    }
}

/// A form with the fingerprint of each part that is not blank.
fn fingerprints(form: &Form) -> Form {
    let mut parts = BTreeMap::<_, BTreeSet<_>>::new();
    let shows_url = !form.has(SPLITS.field(0, "url"));
    for (name, value) in form.fields().filter(|(name, _)| shows_url || name != "url") {
        // Browsers respell line breaks and times.
        let value = value.trim().replace('\r', "");
        let value = value.parse::<DateTime>().map_or(value, |time| time.to_string());
        if !value.is_empty() {
            parts.entry(part_of(name)).or_default().insert(format!("{name}={value}\0"));
        }
    }
    let mut prints = Form::default();
    for (part, fields) in parts {
        let print = SipHasher13::new().hash(String::from_iter(fields).as_bytes());
        prints.set(part, format!("{print:x}"));
    }
    prints
}

/// What stands for a link's password in the form. It changes with the password, and tells nothing of
/// it, because the hash's salt is secret.
pub(super) fn password_mark(link_id: i64, hash: &str) -> String {
    format!("{:x}", SipHasher13::new().hash(format!("{link_id} {hash}").as_bytes()))
}

/// It also names the zone in which the form shows its times.
pub(super) fn version(form: &Form) -> String {
    fingerprints(form).query_with(&[("tz", form.get("tz"))])
}

/// Puts into the form what has been edited since it was opened. If the form changes the same parts, it
/// is refused once, and they are named.
pub async fn take_in_other_edits(form: &mut Form, page: &Page, link: &Link) -> Result<()> {
    let opened = Form::parse(form.get("version").as_bytes())?;
    let stored = filled_in_zone(link, page, &zone(&opened, page)?);
    if !form.has("version") || form.is("version", stored.get("version")) {
        return Ok(());
    }
    let (theirs, ours) = (Form::parse(stored.get("version").as_bytes())?, fingerprints(form));
    // Somebody who saves, goes back and types the old value again does mean it.
    let history = page.app.links.history(link).await?;
    let is_own_edit = history.first().is_some_and(|edit| edit.editor == page.caller.name);
    let may_take = !is_own_edit && form.is("tz", stored.get("tz"));

    let mut clashes = Vec::new();
    for part in BTreeSet::from_iter(opened.fields().chain(theirs.fields()).map(|it| &*it.0)) {
        if [&opened, &ours].iter().any(|it| it.get(part) == theirs.get(part)) {
            continue;
        }
        // A password that is left blank stays, so saving could never undo a change to it.
        if (may_take || part == "password") && ours.get(part) == opened.get(part) {
            replace(form, &stored, part);
        } else {
            clashes.push(page.t(format!("field-{part}")));
        }
    }
    ["version", "has_password"].iter().for_each(|name| form.set(name, stored.get(name)));
    match clashes.is_empty() {
        true => Ok(()),
        false => {
            Err(Error::new(Kind::Conflict, msg!("edited-meanwhile", fields = clashes.join(" · "))))
        }
    }
}

fn replace(form: &mut Form, stored: &Form, part: &str) {
    let names = form.fields().chain(stored.fields()).map(|it| it.0.clone());
    for name in Vec::from_iter(names.filter(|name| part_of(name) == part)) {
        form.set(&name, stored.get(&name));
    }
}
