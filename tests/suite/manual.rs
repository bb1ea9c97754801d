//! The documentation and the OpenAPI document keep in step with the program.

use std::{fmt::Write, fs, path::Path};

use crate::support::{Database, Process};

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// The README and each page under `docs/`, by path.
fn pages() -> Vec<(String, String)> {
    let docs = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap();
    let paths = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let paths = paths.filter(|path| path.ends_with(".md")).chain(["README.md".into()]);
    paths.map(|path| (path.clone(), read(&path))).collect()
}

/// The settings reference, as the declarations in `src/config` give it.
fn settings_reference() -> String {
    let (command, mut text, mut heading) = (snowlink::cli::command(), String::new(), None);
    for setting in command.get_arguments().filter(|argument| argument.is_global_set()) {
        if std::mem::replace(&mut heading, setting.get_help_heading()) != heading {
            write!(
                text,
                "\n## {}\n\n| Variable | Default | Meaning |\n|---|---|---|\n",
                heading.unwrap()
            )
            .unwrap();
        }
        let help = setting.get_help().unwrap().to_string();
        let (meaning, default) =
            match help.strip_suffix(']').and_then(|it| it.split_once(" [default: ")) {
                Some((meaning, default)) => (meaning, default.to_owned()),
                None => (
                    &*help,
                    setting
                        .get_default_values()
                        .iter()
                        .map(|it| format!("`{}`", it.display()))
                        .collect(),
                ),
            };
        let choices = setting.get_possible_values().into_iter().filter(|it| !it.is_hide_set());
        let choices =
            Vec::from_iter(choices.map(|choice| format!("`{}`", choice.get_name()))).join(", ");
        let choices = if choices.is_empty() { choices } else { format!(": {choices}") };
        let variable = &setting.get_value_names().unwrap()[0];
        assert!(variable.ends_with(&setting.get_long().unwrap().to_uppercase().replace('-', "_")));
        writeln!(text, "| `{variable}` | {default} | {meaning}{choices} |").unwrap();
    }
    text
}

#[test]
fn the_settings_reference_is_what_the_code_declares() {
    let (page, expected) = (read("docs/configuration.md"), settings_reference());
    assert!(page.ends_with(&expected), "docs/configuration.md should end with:\n{expected}");
}

#[test]
fn the_docs_name_only_settings_and_files_that_exist() {
    // The key of `import --from` is no setting, and has no flag.
    let reference = settings_reference() + "`SNOWLINK_IMPORT_KEY`";
    for (path, text) in pages() {
        for rest in text.split("SNOWLINK_").skip(1) {
            let name = rest.split(|c: char| !c.is_ascii_uppercase() && c != '_').next().unwrap();
            assert!(
                reference.contains(&format!("`SNOWLINK_{name}")),
                "{path} names SNOWLINK_{name}"
            );
        }
        let links = text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(&path).with_file_name(link);
            assert!(link.is_empty() || file.exists(), "{path} links to {link}");
        }
    }
}

/// These pages' examples need nothing but a server on this machine.
#[tokio::test]
#[ignore = "needs bash and curl"]
async fn the_examples_run_as_written() {
    let programs = Path::new(env!("CARGO_BIN_EXE_snowlink")).parent().unwrap().display();
    for page in [
        "README.md",
        "docs/api.md",
        "docs/accounts.md",
        "docs/statistics.md",
        "docs/conversions.md",
        "docs/shared-reports.md",
    ] {
        let database = Database::sqlite();
        let server = Process::serve(&database, &[]).await;
        let text = read(page).replace("127.0.0.1:8080", &server.logged("listen"));
        let examples = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        let script: String =
            examples.filter(|it| !it.contains("cargo ") && !it.contains("docker ")).collect();
        assert!(script.contains("snowlink "), "{page}");
        let mut bash = tokio::process::Command::new("bash");
        bash.args(["-euo", "pipefail", "-c", &script]).current_dir(database.folder()).env_clear();
        let output = bash.env("PATH", format!("{programs}:/usr/bin:/bin")).output().await.unwrap();
        assert!(output.status.success(), "{page}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

/// A change to this snapshot is a change to the public API.
#[test]
fn the_openapi_document_is_the_reviewed_one() {
    insta::assert_snapshot!(snowlink::http::api::DOCUMENT.to_pretty_json().unwrap());
}
