//! The UTM fields. Beside each, the form remembers what it was shown with, and only a field that differs
//! from that edits the target. So whoever changes the target's own query has the last word on the rest.

use super::{Form, Page};
use crate::{
    Result,
    model::{click::campaign::NAMES, utm::Utm},
};

pub(super) fn show(form: &mut Form, target: &str) {
    let values = Utm::of_target(target);
    for name in NAMES {
        form.set(name, values.get(name).unwrap_or_default());
        form.set(&format!("shown.{name}"), values.get(name).unwrap_or_default());
    }
}

/// What the user changed, and what the chosen preset has for the rest.
pub(super) async fn changes(form: &Form, page: &Page) -> Result<Utm> {
    let changed = Utm::from_fn(|name| {
        let typed = form.get(name).trim();
        (!form.is(format!("shown.{name}"), typed)).then(|| typed.into())
    });
    let Some(name) = form.text("utm_preset") else { return Ok(changed) };
    let preset = page.app.site.utm_preset(&page.caller, &name).await;
    Ok(changed.or(&preset.map_err(|error| error.at("utm_preset"))?.values))
}
