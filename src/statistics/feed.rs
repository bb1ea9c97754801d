//! The feed of all the clicks that a caller may see, in the order in which they were stored.

use serde::{Deserialize, Serialize};

use super::service::Statistics;
use crate::{
    Error, Kind, Result, admission,
    clicks::FeedStart,
    model::{
        account::{Caller, Scope},
        click::ClickView,
        paging::{Cursor, MAX_PAGE, page_size},
        time::{MINUTE, Time},
    },
    msg,
};

/// Longer than a click takes from its redirect to the database.
const STORING: i64 = MINUTE;

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct FeedQuery {
    /// `next_cursor` of the answer before, or `now` to leave out all earlier clicks. Without it, the
    /// feed starts at least seven days back.
    pub cursor: Option<String>,
    /// 1,000 by default.
    #[param(minimum = 1, maximum = 1000)]
    pub limit: Option<usize>,
    /// Only the clicks of links with this tag.
    pub tag: Option<String>,
    /// Only the clicks of links in this domain.
    pub domain: Option<String>,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct ClickFeed {
    /// Oldest first, by when they were stored.
    pub clicks: Vec<ClickView>,
    /// Where to go on from, also if there were no clicks.
    pub next_cursor: String,
    /// Whether there are later clicks to look through already. If not, pause before you ask again.
    pub has_more: bool,
}

impl Statistics {
    /// A cursor holds the ID of the next click, and a time before which no later click was made. By
    /// that it knows whether retention has taken clicks that its consumer never saw.
    pub async fn feed(&self, caller: &Caller, query: &FeedQuery) -> Result<ClickFeed> {
        caller.require(Scope::Read)?;
        let links = self.visible(caller, query.tag.as_deref(), query.domain.as_deref())?;
        let (limit, now) = (page_size(query.limit.or(Some(MAX_PAGE)))?, Time::now());
        let kept_from = self.clicks.listed_from(now).unwrap_or_default();
        let (start, seen_until) = match query.cursor.as_deref() {
            None => (FeedStart::Oldest, kept_from),
            Some("now") => (FeedStart::End, kept_from),
            Some(text) => match text.parse()? {
                Cursor { key: key @ 0.., id: id @ 0.. } => (FeedStart::Click(id), Time(key)),
                _ => return Err(Error::invalid("cursor", msg!("cursor-invalid"))),
            },
        };
        admission::reserve(limit * super::lists::BYTES_PER_CLICK).await?;
        let page = self.clicks.feed(&links, start, limit).await?;
        if let FeedStart::Click(first) = start {
            if first > page.end {
                return Err(Error::invalid("cursor", msg!("cursor-ahead")));
            }
            if first < page.end && seen_until < kept_from {
                return Err(Error::new(Kind::Gone, msg!("cursor-too-old")).at("cursor"));
            }
        }
        let has_more = page.next < page.end;
        let latest = page.clicks.iter().map(|click| click.at).max().unwrap_or_default();
        let reached = if has_more { latest.min(now) } else { now };
        let cursor = Cursor { key: seen_until.max(reached.plus(-STORING)).0, id: page.next };
        Ok(ClickFeed { clicks: page.clicks, next_cursor: cursor.to_string(), has_more })
    }
}
