//! What it means for a link to hold a word that is searched for.

use super::tags::KNOWN_TAGS;
use crate::{
    model::{slug::fold_slug, target::encode_like_target, text::fold},
    store::{
        Store,
        sql::{Sql, sql},
    },
};

/// A word as it would stand in each of a link's columns.
pub(super) struct Spellings {
    pub in_target: String,
    pub in_code: String,
    pub in_text: String,
}

impl Spellings {
    pub fn of(word: &str) -> Self {
        Self {
            in_target: encode_like_target(word).into(),
            in_code: fold_slug(word),
            in_text: fold(word),
        }
    }
}

impl Store {
    /// A condition on `url_mappings m`. The index of words must hold each column that is read here.
    pub(super) fn has_word(&self, word: &str) -> Sql {
        let Spellings { in_target, in_code, in_text } = &Spellings::of(word);
        let own_tag = sql!("SELECT 1 FROM link_tags WHERE link_id = m.id AND");
        // Whether any link has the word there is worked out once, and mostly spares asking of each.
        let apart = |any: Sql, own: Sql| {
            sql!("(EXISTS (").then(any).then(") AND (").then(own).then("LIMIT 1) IS NOT NULL)")
        };
        let places = [
            self.contains("m.url", in_target),
            self.contains("coalesce(m.folded, m.code)", in_code),
            self.contains("m.title_folded", in_text),
            self.contains("m.domain", in_text),
            sql!("m.external_id = ?", word),
            apart(self.tags_with(in_text), own_tag.then(self.contains("tag", in_text))),
            apart(self.aliased("IS NOT NULL", in_code), self.aliased("= m.id", in_code)),
        ];
        sql!("(").joined("OR", places).then(")")
    }

    /// Queries for the IDs of the links that have the word where the index of words does not look.
    pub(super) fn with_word_apart(&self, word: &str) -> [Sql; 3] {
        let Spellings { in_code, in_text, .. } = &Spellings::of(word);
        let tags = self.tags_with(in_text);
        [
            sql!("SELECT id FROM url_mappings WHERE external_id = ?", word),
            sql!("SELECT link_id FROM link_tags WHERE EXISTS (")
                .then(tags.clone())
                .then(") AND tag IN (")
                .then(tags)
                .then(")"),
            self.aliased("IS NOT NULL", in_code),
        ]
    }

    fn tags_with(&self, text: &str) -> Sql {
        sql!(KNOWN_TAGS).then("SELECT tag FROM known WHERE").then(self.contains("tag", text))
    }

    /// The links whose IDs meet `condition`, and that have an alias with `text` in it.
    fn aliased(&self, condition: &'static str, text: &str) -> Sql {
        let select = sql!("SELECT a.alias_of FROM url_mappings a WHERE a.alias_of").then(condition);
        select.then("AND").then(self.contains("coalesce(a.folded, a.code)", text))
    }

    pub(super) fn contains(&self, column: &'static str, text: &str) -> Sql {
        let escaped = text.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
        sql!(column).then(self.reader.like()).then(sql!(r"? ESCAPE '\'", format!("%{escaped}%")))
    }
}
