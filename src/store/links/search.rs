//! What it means for a link to hold a word that is searched for.

use super::tags::KNOWN_TAGS;
use crate::{
    model::{slug::fold_slug, target::encode_like_target, text::fold},
    store::{
        Store,
        sql::{Sql, sql},
    },
};

impl Store {
    /// A condition on `url_mappings m`.
    pub(super) fn has_word(&self, word: &str) -> Sql {
        let (folded, slug) = (&fold(word), &fold_slug(word));
        let (in_tag, in_alias) =
            (self.contains("tag", folded), self.contains("coalesce(a.folded, a.code)", slug));
        let any_tag = sql!(KNOWN_TAGS).then("SELECT 1 FROM known WHERE").then(in_tag.clone());
        let own_tag = sql!("SELECT 1 FROM link_tags WHERE link_id = m.id AND").then(in_tag);
        let alias = |whose| {
            sql!("SELECT 1 FROM url_mappings a WHERE")
                .then(whose)
                .then("AND")
                .then(in_alias.clone())
        };
        // Whether any link has the word there is worked out once, and mostly spares asking of each.
        let apart = |any: Sql, own: Sql| {
            sql!("(EXISTS (").then(any).then(") AND (").then(own).then("LIMIT 1) IS NOT NULL)")
        };
        let places = [
            self.contains("m.url", &encode_like_target(word)),
            self.contains("coalesce(m.folded, m.code)", slug),
            self.contains("m.title_folded", folded),
            self.contains("m.domain", folded),
            sql!("m.external_id = ?", word),
            apart(any_tag, own_tag),
            apart(alias("a.alias_of IS NOT NULL"), alias("a.alias_of = m.id")),
        ];
        sql!("(").joined("OR", places).then(")")
    }

    pub(super) fn contains(&self, column: &'static str, text: &str) -> Sql {
        let escaped = text.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
        sql!(column).then(self.reader.like()).then(sql!(r"? ESCAPE '\'", format!("%{escaped}%")))
    }
}
