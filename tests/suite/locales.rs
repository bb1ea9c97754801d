//! Every language has every message, and the code asks for none that is missing.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use snowlink::i18n::{Language, Message};

/// The contents of every file below a folder of the project.
fn files(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths
        .flat_map(|it| if it.is_dir() { files(it) } else { vec![fs::read_to_string(it).unwrap()] })
        .collect()
}

/// Each message's ID, and the arguments that it uses.
fn messages(language: Language) -> BTreeMap<String, BTreeSet<String>> {
    let mut messages = BTreeMap::new();
    for file in files(format!("locales/{}", language.tag())) {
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
fn every_message_that_the_code_names_exists() {
    let (known, mut found) = (messages(Language::English), 0);
    for file in files("src").into_iter().chain(files("templates")) {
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
