//! The API's reference page, rendered from the OpenAPI document. The usual viewers need inline
//! styles and JavaScript, and are hard to use with a screen reader.

use askama::Template;
use axum::{response::Response, routing::get};
use serde_json::Value;

use super::{Page, PageRouter};
use crate::http::api::DOCUMENT;

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/api/docs", get(show))
}

#[derive(Template)]
#[template(path = "api_docs.html")]
struct ApiDocs<'a> {
    page: &'a Page,
    introduction: &'a str,
    /// By tag.
    groups: Vec<(&'a str, Vec<Operation<'a>>)>,
    schemas: Vec<Schema<'a>>,
}

struct Operation<'a> {
    method: String,
    path: &'a str,
    summary: &'a str,
    description: &'a str,
    parameters: Vec<Field<'a>>,
    body: Option<Type>,
    /// For success: the status, what it means, and what comes with it.
    answers: Vec<(&'a str, &'a str, Option<Type>)>,
}

struct Schema<'a> {
    name: &'a str,
    description: &'a str,
    /// For a schema that is no object.
    values: Type,
    fields: Vec<Field<'a>>,
}

struct Field<'a> {
    name: &'a str,
    kind: Type,
    required: bool,
    description: &'a str,
}

/// A type in words, and the schema that it refers to.
#[derive(Default)]
struct Type {
    text: String,
    schema: Option<String>,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The schemas that this one is a choice or a union of.
fn parts(schema: &Value) -> impl Iterator<Item = &Value> {
    list(&schema["oneOf"]).chain(list(&schema["allOf"])).filter(|part| part["type"] != "null")
}

fn type_of(schema: &Value) -> Type {
    let words = |text| Type { text, schema: None };
    if let Some((_, name)) = text(&schema["$ref"]).rsplit_once('/') {
        Type { text: name.into(), schema: Some(name.into()) }
    } else if schema["items"].is_object() {
        let item = type_of(&schema["items"]);
        Type { text: format!("list of {}", item.text), ..item }
    } else if schema["enum"].is_array() {
        words(Vec::from_iter(list(&schema["enum"]).map(text)).join(", "))
    } else {
        let simple = || words(text(list(&schema["type"]).next().unwrap_or(&schema["type"])).into());
        parts(schema).next().map_or_else(simple, type_of)
    }
}

fn content_type(holder: &Value) -> Option<Type> {
    let (media, content) = entries(&holder["content"]).next()?;
    let typed = Some(type_of(&content["schema"])).filter(|_| media.ends_with("json"));
    let all = || Vec::from_iter(entries(&holder["content"]).map(|(media, _)| &**media)).join(", ");
    Some(typed.unwrap_or_else(|| Type { text: all(), schema: None }))
}

fn fields_of<'a>(schema: &'a Value, document: &'a Value) -> Vec<Field<'a>> {
    let schema = text(&schema["$ref"])
        .strip_prefix('#')
        .and_then(|it| document.pointer(it))
        .unwrap_or(schema);
    let field = |(name, property): (&'a String, &'a Value)| {
        let mut described = std::iter::once(property).chain(parts(property));
        Field {
            name,
            kind: type_of(property),
            required: list(&schema["required"]).any(|required| required == name),
            description: described.find_map(|it| it["description"].as_str()).unwrap_or_default(),
        }
    };
    let inherited = parts(schema).flat_map(|part| fields_of(part, document));
    entries(&schema["properties"]).map(field).chain(inherited).collect()
}

fn operation<'a>(path: &'a str, method: &str, operation: &'a Value) -> Operation<'a> {
    let parameter = |parameter: &'a Value| Field {
        name: text(&parameter["name"]),
        kind: type_of(&parameter["schema"]),
        required: parameter["required"] == true,
        description: text(&parameter["description"]),
    };
    let answers = entries(&operation["responses"]).filter(|(status, _)| status.starts_with('2'));
    Operation {
        method: method.to_uppercase(),
        path,
        summary: text(&operation["summary"]),
        description: text(&operation["description"]),
        parameters: list(&operation["parameters"]).map(parameter).collect(),
        body: content_type(&operation["requestBody"]),
        answers: answers
            .map(|(status, it)| (&**status, text(&it["description"]), content_type(it)))
            .collect(),
    }
}

async fn show(page: Page) -> Response {
    let document = &serde_json::json!(*DOCUMENT);
    let mut groups: Vec<(&str, Vec<_>)> = Vec::new();
    for path in DOCUMENT.paths.paths.keys() {
        for (method, details) in entries(&document["paths"][path]) {
            let tag = text(&details["tags"][0]);
            let position = groups.iter().position(|group| group.0 == tag).unwrap_or(groups.len());
            groups.resize_with(groups.len().max(position + 1), || (tag, Vec::new()));
            groups[position].1.push(operation(path, method, details));
        }
    }
    let schemas = entries(&document["components"]["schemas"]).map(|(name, schema)| Schema {
        name,
        description: text(&schema["description"]),
        values: type_of(schema),
        fields: fields_of(schema, document),
    });
    let introduction = text(&document["info"]["description"]);
    page.render(&ApiDocs { page: &page, introduction, groups, schemas: schemas.collect() })
}
