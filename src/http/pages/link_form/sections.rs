//! The parts of a link's form that fold away, and what each says of itself while it is closed.

use super::{Form, Page};
use crate::{http::pages::link_words::labelled, model::link::options::Options};

pub struct Section {
    /// Its title is the message `section-ID`.
    pub id: &'static str,
    fields: &'static [&'static str],
}

pub const CAMPAIGN: Section = Section {
    id: "campaign",
    fields: &[
        "utm_preset",
        "utm_source",
        "utm_medium",
        "utm_campaign",
        "utm_content",
        "utm_term",
        "track_conversions",
    ],
};

pub const LIMITS: Section = Section {
    id: "limits",
    fields: &[
        "starts_at",
        "expires_at",
        "tz",
        "has_password",
        "password",
        "max_clicks",
        "fallback_url",
        "confirm",
        "disabled",
    ],
};

pub const REDIRECT: Section = Section {
    id: "redirect",
    fields: &["redirect_status", "forward_query", "forward_path", "template", "noindex"],
};

pub const CARD: Section =
    Section { id: "card", fields: &["card.title", "card.description", "card.image"] };

pub const SHARING: Section = Section { id: "sharing", fields: &["shared", "team_edit"] };

pub const PROGRAMS: Section = Section { id: "programs", fields: &["external_id", "metadata"] };

const MAX_VALUE_CHARS: usize = 40;

impl Section {
    pub fn is_at_fault(&self, form: &Form) -> bool {
        form.field_at_fault().is_some_and(|field| self.fields.contains(&field))
    }

    /// The fields that are set, each by its label, and with its value unless that is a tick or a secret.
    pub fn summary(&self, page: &Page, form: &Form) -> String {
        let usual_status = Options::default().redirect_status;
        let describe = |&name: &&str| {
            let label = page.t(format!("field-{}", name.replace('.', "-")));
            let value = match (name, form.get(name).trim()) {
                ("tz", _) | (_, "") => return None,
                ("redirect_status", _) if form.is(name, usual_status) => return None,
                ("has_password" | "password", _) | (_, "on") => return Some(label),
                ("starts_at" | "expires_at", time) => {
                    time.replace('T', " ").chars().take(16).collect()
                }
                (_, text) => shortened(text),
            };
            Some(labelled(page, &label, &value))
        };
        Vec::from_iter(self.fields.iter().filter_map(describe)).join(" · ")
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_VALUE_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
