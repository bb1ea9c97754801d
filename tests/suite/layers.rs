//! Imports point one way, and SQL names its columns.

use crate::support::project_files;

/// The crate's modules, from the top. Each may import only those after it.
const ORDER: &str = "lib main cli server http app certificates transfer webhooks sso checks statistics site links \
    accounts submissions clicks geo cache passwords admission limiter batcher id outbound store config metrics model error i18n";

/// The first name of each path from `crate::`, also within braces.
fn imported(source: &str) -> Vec<&str> {
    fn name(path: &str) -> &str {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    }
    let mut names = Vec::new();
    for path in source.split("crate::").skip(1) {
        let Some(group) = path.strip_prefix('{') else {
            names.push(name(path));
            continue;
        };
        let mut depth = 0;
        for part in group.split(',') {
            if depth == 0 {
                names.push(name(part));
            }
            depth += part.matches('{').count() as i32 - part.matches('}').count() as i32;
            if part.contains(';') {
                break;
            }
        }
    }
    names
}

#[test]
fn no_module_imports_one_above_it() {
    assert_eq!(imported("use crate::{a::{b, c}, d}; f(crate::e::g(), h);"), ["a", "d", "e"]);
    let rank = |module: &str| ORDER.split(' ').position(|it| it == module);
    for (path, source) in project_files("src") {
        let module = path.iter().nth(1).unwrap().to_str().unwrap().trim_end_matches(".rs");
        let own = rank(module).unwrap_or_else(|| panic!("{module} has no place in the order"));
        for name in imported(&source) {
            let is_above = rank(name).is_some_and(|other| other < own);
            assert!(!is_above, "{} imports {name}", path.display());
        }
    }
}

/// Otherwise a new column would break, or silently shift, a statement that nobody looked at.
#[test]
fn inserts_and_selects_name_their_columns() {
    for (path, source) in project_files("src/store") {
        let words = Vec::from_iter(source.split([' ', '\n', '"']).filter(|it| !it.is_empty()));
        for words in words.windows(4) {
            let is_unnamed = match words {
                // The columns of `unnest` are the statement's own arguments.
                ["SELECT", "*", _, from] => !from.starts_with("unnest"),
                ["RETURNING", "*", ..] => true,
                ["INTO", table, "VALUES" | "SELECT", _] => *table != "{into}",
                _ => false,
            };
            assert!(!is_unnamed, "{}: {words:?}", path.display());
        }
    }
}
