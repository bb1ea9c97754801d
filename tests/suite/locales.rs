//! Every language has every message, and the code asks for just those.

use std::collections::{BTreeMap, BTreeSet};

use snowlink::i18n::{Language, Message};

use crate::support::project_files;

/// Each message's ID, and the arguments that it uses.
fn messages(language: Language) -> BTreeMap<String, BTreeSet<String>> {
    let mut messages = BTreeMap::new();
    for (_, file) in project_files(format!("locales/{}", language.tag())) {
        for (id, text) in
            file.lines().filter(|it| !it.starts_with('#')).filter_map(|it| it.split_once(" = "))
        {
            let arguments =
                text.split("{ $").skip(1).map(|it| it.split(' ').next().unwrap().into());
            assert!(
                messages.insert(id.to_owned(), arguments.collect()).is_none(),
                "{id} stands twice"
            );
        }
    }
    messages
}

fn code() -> impl Iterator<Item = String> {
    ["src", "templates"].into_iter().flat_map(project_files).map(|(_, text)| text)
}

#[test]
fn every_language_has_the_same_messages_with_the_same_arguments() {
    let english = messages(Language::English);
    for language in Language::ALL {
        assert_eq!(messages(language), english);
        for id in english.iter().filter(|(_, arguments)| arguments.is_empty()).map(|it| it.0) {
            assert!(
                Message::new(id.clone()).try_translate(language).is_some(),
                "{id} does not parse"
            );
        }
    }
}

#[test]
fn the_visitors_languages_have_all_that_their_pages_say() {
    let (english, german) = (messages(Language::English), messages(Language::German));
    for language in Language::FOR_VISITORS {
        assert_eq!(messages(language), german);
    }
    assert!(german.iter().all(|(id, arguments)| english.get(id) == Some(arguments)));
    let pages = String::from_iter(project_files("templates/visitor").into_iter().map(|it| it.1));
    for id in english.keys() {
        let is_said = ["notice-", "gate-"].iter().any(|family| id.starts_with(family))
            || pages.contains(&format!(".t(\"{id}\")"));
        // Only the error page of somebody who is not a visitor leads home.
        assert!(!is_said || german.contains_key(id) || id == "go-home", "{id} is not translated");
    }
}

#[test]
fn every_message_that_the_code_names_exists() {
    let (known, mut found) = (messages(Language::English), 0);
    for file in code() {
        for call in ["msg!(\"", ".t(\"", ".t_with(\""] {
            let ids = file.split(call).skip(1).map(|rest| rest.split('"').next().unwrap());
            for id in ids.filter(|id| !id.contains('{') && *id != "id") {
                assert!(known.contains_key(id), "no message {id}");
                found += 1;
            }
        }
    }
    assert!(found > 200);
}

#[test]
fn every_message_is_named_by_the_code_or_belongs_to_a_family_that_is() {
    let code = String::from_iter(code());
    for id in messages(Language::English).keys() {
        let mut families = id.match_indices('-').map(|(at, _)| &id[..=at]);
        let is_built =
            |start| ['{', '"'].iter().any(|end| code.contains(&format!("\"{start}{end}")));
        assert!(code.contains(&format!("\"{id}\"")) || families.any(is_built), "{id} is unused");
    }
}
