//! Shlink's calls that read and replace a link's rules.

use std::sync::Arc;

use axum::{Json, extract::State};
use serde::Deserialize;
use serde_json::{Value, json};

use super::request::Named;
use crate::{
    Result,
    app::App,
    http::extract::JsonBody,
    model::link::{
        Link,
        fields::LinkFields,
        rule::Rule,
        shlink::{self, Condition},
    },
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct NewRules {
    redirect_rules: Vec<NewRule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NewRule {
    long_url: String,
    conditions: Vec<Condition>,
}

pub(super) async fn show(Named(_, link): Named) -> Json<Value> {
    rules_of(&link)
}

pub(super) async fn replace(
    State(app): State<Arc<App>>,
    Named(caller, link): Named,
    JsonBody(new): JsonBody<NewRules>,
) -> Result<Json<Value>> {
    let rule = |(position, new): (usize, NewRule)| {
        let when = shlink::read(&format!("redirectRules[{position}]"), &new.conditions)?;
        Ok(Rule { when, url: new.long_url })
    };
    let rules = new.redirect_rules.into_iter().enumerate().map(rule).collect::<Result<_>>()?;
    let fields = LinkFields { rules: Some(rules), ..LinkFields::default() };
    Ok(rules_of(&app.links.edit(&caller, &link, &fields).await?))
}

fn rules_of(link: &Link) -> Json<Value> {
    let show = |(rule, priority): (&Rule, usize)| {
        let conditions = shlink::write(&rule.when);
        json!({ "longUrl": rule.url, "priority": priority, "conditions": conditions })
    };
    let rules: Vec<_> = link.options.rules.iter().zip(1..).map(show).collect();
    Json(json!({ "defaultLongUrl": link.url, "redirectRules": rules }))
}
