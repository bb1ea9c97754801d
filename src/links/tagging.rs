//! Counts, renames and removes a tag across many links.

use std::sync::Arc;

use super::Links;
use crate::{
    Error, Kind, Result, admission,
    model::{
        account::{Caller, Scope},
        link::{
            Link,
            fields::{MAX_TAG_CHARS, parse_tag, parse_tags},
            query::{Direction, LinkQuery},
        },
        text,
    },
    msg,
    store::{Numbered, TagCount, TagOrder, Window},
};

impl Links {
    /// The tags that contain `part`, counted over the links that the caller may see.
    pub async fn tag_counts(
        &self,
        caller: &Caller,
        part: &str,
        order: (TagOrder, Direction),
        window: Window,
    ) -> Result<Numbered<TagCount>> {
        let (visible, part) = (self.visible(caller)?, parse_part(part)?);
        admission::search(self.store.tag_counts(&visible, &part, order, window)).await
    }

    /// The same tags in the order of their names, without the cost of counting.
    pub async fn tag_names(
        &self,
        caller: &Caller,
        part: &str,
        direction: Direction,
        window: Window,
    ) -> Result<Numbered<String>> {
        let (visible, part) = (self.visible(caller)?, parse_part(part)?);
        admission::search(self.store.numbered_tags(&visible, &part, direction, window)).await
    }

    /// Refuses a tag that is on no link that the caller may see.
    pub async fn require_tag(&self, caller: &Caller, tag: &str) -> Result<()> {
        let known = self.has_tag(caller, tag).await?;
        if known { Ok(()) } else { Err(Error::not_found(msg!("compat-tag-unknown"))) }
    }

    /// Renames a tag on the links that the caller may edit. Two tags are never merged, because
    /// that could not be undone.
    pub async fn rename_tag(self: &Arc<Self>, caller: &Caller, old: &str, new: &str) -> Result<()> {
        caller.require(Scope::Write)?;
        let (old, new) = (parse_tag("old_tag", old)?, parse_tag("new_tag", new)?);
        self.require_tag(caller, &old).await?;
        if old == new {
            return Ok(());
        }
        if self.has_tag(caller, &new).await? {
            return Err(Error::new(Kind::Conflict, msg!("compat-tag-taken")));
        }
        self.retag(caller, vec![old], Some(new)).await
    }

    /// Takes tags off the links that the caller may edit.
    pub async fn remove_tags(self: &Arc<Self>, caller: &Caller, tags: &[String]) -> Result<()> {
        caller.require(Scope::Write)?;
        self.retag(caller, parse_tags(tags)?, None).await
    }

    async fn has_tag(&self, caller: &Caller, tag: &str) -> Result<bool> {
        let query = LinkQuery { tag: Some(tag.into()), limit: Some(1), ..LinkQuery::default() };
        Ok(!self.list(caller, &query).await?.items.is_empty())
    }

    /// It is refused if the tags are only on links that the caller may see but not edit.
    async fn retag(
        self: &Arc<Self>,
        caller: &Caller,
        old: Vec<String>,
        new: Option<String>,
    ) -> Result<()> {
        let caller = caller.clone();
        let work = |links: Arc<Self>| async move {
            let (mut seen, mut edited) = (0, 0);
            for old in old {
                let query = LinkQuery { tag: Some(old.clone()), ..LinkQuery::default() };
                let replace = |link: &mut Link| {
                    let tags = link
                        .tags
                        .iter()
                        .filter_map(|tag| if *tag == old { new.as_ref() } else { Some(tag) });
                    link.tags = parse_tags(&Vec::from_iter(tags.cloned()))?;
                    Ok(())
                };
                let swept = links.sweep(&caller, &links.filter(&caller, &query)?, replace).await?;
                (seen, edited) = (seen + swept.seen, edited + swept.edited);
            }
            let refused = seen > 0 && edited == 0;
            if refused { Err(Error::forbidden(msg!("compat-tag-not-yours"))) } else { Ok(()) }
        };
        self.to_the_end(work).await
    }
}

fn parse_part(input: &str) -> Result<String> {
    Ok(text::fold(&text::prose("q", input, MAX_TAG_CHARS)?.unwrap_or_default()))
}
