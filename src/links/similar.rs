//! Finds the links that somebody may have meant by a slug that is mistyped or half typed.

use tokio::task::spawn_blocking;

use super::Links;
use crate::{
    Result, admission,
    model::{
        account::Caller,
        link::{Link, State},
        slug::{MAX_SLUG_CHARS, fold_slug},
    },
    store::Neighbour,
};

const MAX_SIMILAR: usize = 8;

/// What the slugs that are compared take at most.
const MEMORY: usize = 4 << 20;

/// Fewer letters than this are within too many slugs and titles to mean anything.
const SHORTEST_PART: usize = 2;

impl Links {
    /// Active links of a domain that the caller may see, the likeliest first.
    pub async fn similar(&self, caller: &Caller, domain: &str, typed: &str) -> Result<Vec<Link>> {
        let (filter, typed) = (self.visible(caller)?, fold_slug(typed.trim_matches(['/', ' '])));
        if !(1..=MAX_SLUG_CHARS).contains(&typed.chars().count())
            || typed.contains(char::is_control)
        {
            return Ok(Vec::new());
        }
        admission::reserve(MEMORY).await?;
        let rank = async {
            let slugs = self.store.slugs_around(&filter, domain, &typed).await?;
            Ok(spawn_blocking(move || likeliest(&typed, &slugs)).await?)
        };
        let ids = admission::search(rank).await?;
        let mut links = self.read_some(&ids).await?.0;
        let blocklist = self.cache.site().blocklist.clone();
        links.retain(|link| caller.sees(link) && link.state(&blocklist) == State::Active);
        links.truncate(MAX_SIMILAR);
        Ok(links)
    }
}

/// The IDs of more links than are shown, since some may have ended.
fn likeliest(typed: &str, slugs: &[Neighbour]) -> Vec<i64> {
    let place = |it: &Neighbour| Some((distance(typed, it)?, it.folded.len(), it.id));
    let mut places = Vec::from_iter(slugs.iter().filter_map(place));
    places.sort_unstable();
    places.into_iter().take(4 * MAX_SIMILAR).map(|(.., id)| id).collect()
}

/// How unlike a slug is to what was typed, counted as in slips of the finger. `None` if it is too unlike.
fn distance(typed: &str, Neighbour { folded: slug, is_in_title, .. }: &Neighbour) -> Option<usize> {
    let slips = |text: &str| {
        let (wanted, length) = (slug.chars().count(), text.chars().count());
        let allowed = (wanted.max(length) + 1).div_euclid(4).clamp(1, 3);
        let is_close = length >= SHORTEST_PART && wanted.abs_diff(length) <= allowed;
        is_close.then(|| strsim::osa_distance(text, slug)).filter(|&slips| slips <= allowed)
    };
    let is_part = typed.chars().count() >= SHORTEST_PART;
    let first_word = typed.split_once(['/', '-', '_', '.', ' ']).map(|(word, _)| word);
    let ways = [
        slug.starts_with(typed).then_some(0),
        slips(typed),
        (is_part && slug.contains(typed)).then_some(2),
        first_word.and_then(slips).map(|slips| slips + 2),
        first_word.is_some_and(|word| slug.split('/').next() == Some(word)).then_some(3),
        (is_part && *is_in_title).then_some(4),
    ];
    ways.into_iter().flatten().min()
}
