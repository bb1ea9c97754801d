//! Finds what requested codes stand for, many in one query.

use foldhash::HashMap;

use crate::{
    Result,
    model::{slug::without_trailing_punctuation, text::fold},
    store::{Store, sql::sql},
};

/// The little that a redirect needs to know about one stored code.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Candidate {
    pub code: String,
    /// The ID of the link itself, also when the code is an alias.
    pub id: i64,
    /// `None` for a deleted code.
    pub url: Option<String>,
    pub special: bool,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub candidate: Candidate,
    /// Whether the code was requested just as it is stored.
    pub exact: bool,
}

impl Store {
    /// For each requested code: the exact code, or else the code without trailing punctuation, or
    /// else a typed slug in any letter case.
    pub async fn look_up(&self, domain: &str, codes: &[&str]) -> Result<Vec<Option<Found>>> {
        const SELECT: &str = "SELECT m.code, m.folded, coalesce(l.id, m.id) AS id,
                coalesce(l.url, m.url) AS url, coalesce(l.special, m.special) AS special
             FROM url_mappings m LEFT JOIN url_mappings l ON l.id = m.alias_of WHERE m.domain = ?";

        #[derive(sqlx::FromRow)]
        struct Row {
            folded: Option<String>,
            #[sqlx(flatten)]
            candidate: Candidate,
        }

        let trimmed = || codes.iter().map(|code| without_trailing_punctuation(code));
        let mut spellings = codes.to_vec();
        spellings.extend(trimmed().zip(codes).filter(|(a, b)| a != *b).map(|(code, _)| code));
        let folded: Vec<String> = trimmed().map(fold).collect();
        let rows: Vec<Row> = sql!(SELECT, domain)
            .then("AND m.code IN")
            .list(spellings)
            .then("UNION ALL")
            .then(sql!(SELECT, domain))
            .then("AND m.folded IS NOT NULL AND m.folded IN")
            .list(&folded)
            .all(&self.quick)
            .await?;

        let by_code: HashMap<_, _> = rows.iter().map(|row| (&*row.candidate.code, row)).collect();
        let by_folded: HashMap<_, _> =
            rows.iter().filter_map(|row| Some((row.folded.as_ref()?, row))).collect();
        let found = codes.iter().zip(trimmed()).zip(&folded).map(|((code, trimmed), folded)| {
            let row = by_code.get(code).or(by_code.get(trimmed)).or(by_folded.get(folded))?;
            Some(Found { exact: row.candidate.code == *code, candidate: row.candidate.clone() })
        });
        Ok(found.collect())
    }
}
