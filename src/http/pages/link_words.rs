//! A link's rules and its history, in words.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Page;
use crate::{
    i18n::Message,
    model::link::{
        history::FieldChange,
        rule::{Conditions, Rule, Split},
    },
    msg,
};

/// What a rule asks of a visitor.
pub fn conditions(page: &Page, when: &Conditions) -> String {
    let Conditions { device, system, browser, language, country, query, network, after, before } =
        when;
    let all = [
        ("device", device.map(|it| page.t(format!("device-{it}")))),
        ("system", system.map(|it| it.to_string())),
        ("browser", browser.map(|it| it.to_string())),
        ("language", language.clone()),
        ("country", country.map(|it| it.to_string())),
        ("field-query", query.clone()),
        ("field-network", network.map(|it| it.to_string())),
        ("field-after", after.map(|it| page.time(&it))),
        ("field-before", before.map(|it| page.time(&it))),
    ];
    let given =
        all.into_iter().filter_map(|(label, value)| Some(labelled(page, &page.t(label), &value?)));
    Vec::from_iter(given).join(" · ")
}

pub fn labelled(page: &Page, label: &str, value: &str) -> String {
    page.say(&msg!("labelled", label = label, value = value))
}

/// One change in a link's history, as one or more sentences.
pub fn sentences(page: &Page, FieldChange { field, from, to }: &FieldChange) -> Vec<String> {
    let messages = match (&**field, from, to) {
        ("tags", ..) => list_changes(page, field, from, to, |tag: String| tag),
        ("rules", ..) => list_changes(page, field, from, to, |Rule { when, url }| {
            format!("{} → {url}", conditions(page, &when))
        }),
        ("splits", ..) => list_changes(page, field, from, to, |Split { url, weight }| {
            format!("{url} ({})", labelled(page, &page.t("field-weight"), &weight.to_string()))
        }),
        ("password", Value::Bool(true), Value::Bool(true)) => {
            vec![msg!("history-password-changed")]
        }
        ("password" | "disabled" | "banned" | "shared" | "team_edit", _, Value::Bool(is_on)) => {
            vec![Message::new(format!("history-{field}-{}", if *is_on { "on" } else { "off" }))]
        }
        _ => {
            let id = match (from, to) {
                (Value::String(_), Value::String(_)) if field == "owner" => "history-handed-over",
                (_, Value::Bool(true)) => "history-on",
                (_, Value::Bool(false)) => "history-off",
                (Value::Null, _) => "history-set",
                (_, Value::Null) => "history-cleared",
                _ => "history-changed",
            };
            let message = Message::new(id).with("field", page.t(format!("field-{field}")));
            vec![message.with("from", value(page, field, from)).with("to", value(page, field, to))]
        }
    };
    messages.iter().map(|message| page.say(message)).collect()
}

fn list_changes<T: DeserializeOwned>(
    page: &Page,
    field: &str,
    from: &Value,
    to: &Value,
    describe: impl Fn(T) -> String,
) -> Vec<Message> {
    let [before, after] = [from, to].map(|list| {
        let entries: Vec<T> = serde_json::from_value(list.clone()).unwrap_or_default();
        Vec::from_iter(entries.into_iter().map(&describe))
    });
    let mut messages = Vec::new();
    for (verb, these, others) in [("removed", &before, &after), ("added", &after, &before)] {
        let only_here = these.iter().filter(|entry| !others.contains(entry));
        let id = format!("history-{field}-{verb}");
        messages.extend(only_here.map(|entry| Message::new(id.clone()).with("value", entry)));
    }
    if messages.is_empty() {
        messages.push(msg!("history-reordered", field = page.t(format!("field-{field}"))));
    }
    messages
}

fn value(page: &Page, field: &str, value: &Value) -> String {
    match value {
        Value::String(text) if field.ends_with("_at") => {
            text.parse().map_or(text.clone(), |time| page.time(&time))
        }
        Value::String(text) => text.clone(),
        Value::Object(parts) => {
            let given = parts.iter().filter_map(|(name, part)| {
                Some(labelled(page, &page.t(format!("field-{field}-{name}")), part.as_str()?))
            });
            Vec::from_iter(given).join(" · ")
        }
        other => other.to_string(),
    }
}
