//! Lists single clicks: first finds where they lie, and then reads the details of only those blocks.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{matching::Matches, reader::ClickReader, selection::Selection};
use crate::{
    Result, admission,
    clicks::blocks::{AGENT, BOT, KIND, NO_ID, PAGE, Unpacked},
    model::{
        click::{
            ClickView, ClickedLink, DimensionValues,
            dimension::{CHANNEL, Channel},
            filter::ClickFilter,
        },
        paging::{Cursor, Paged},
    },
    store::{BlockHead, CLICKED_LINKS_PER_READ, Depth},
};

/// Where a click lies.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub block: i64,
    pub row: usize,
    pub link: i64,
}

/// The newest clicks that are older than `before`, by their time and then their ID.
struct Newest {
    filter: ClickFilter,
    before: Cursor,
    wanted: usize,
    /// Newest first.
    found: Vec<(Cursor, Place)>,
}

impl Newest {
    /// Once there are enough, only a newer click than this matters.
    fn floor(&self) -> Option<Cursor> {
        self.found.get(self.wanted - 1).map(|it| it.0)
    }

    fn add(&mut self, block: &Unpacked<'_>, selection: &Selection) {
        let floor = self.floor();
        for (link, row, _) in Matches::find(block, selection, &self.filter).clicks() {
            let cursor = Cursor { key: block.at(row).0, id: block.id(row) };
            if cursor.id != NO_ID && cursor < self.before && Some(cursor) > floor {
                self.found.push((cursor, Place { block: block.head.id, row, link }));
            }
        }
        if self.found.len() > self.wanted {
            self.found.select_nth_unstable_by_key(self.wanted, |it| Reverse(it.0));
            self.found.truncate(self.wanted);
        }
        self.found.sort_unstable_by_key(|it| Reverse(it.0));
    }
}

impl ClickReader {
    /// Single clicks, newest first: `limit` of those after the cursor, leaving out the first `skip`.
    pub async fn list(
        &mut self,
        filter: &ClickFilter,
        after: Option<Cursor>,
        skip: usize,
        limit: usize,
    ) -> Result<Paged<ClickView>> {
        let before = after.unwrap_or(Cursor { key: i64::MAX, id: 0 });
        let mut heads = self.heads(&filter.times).await?;
        heads.retain(|head| head.listed_from.is_some_and(|oldest| oldest.0 <= before.key));
        heads.sort_unstable_by_key(|head| Reverse(head.last_at));

        // Blocks are read newest first, in growing groups, until no later one can matter.
        let (filter, wanted) = (filter.clone(), skip + limit + 1);
        let mut newest = Newest { filter, before, wanted, found: Vec::new() };
        let (mut left, mut group) = (&heads[..], 2);
        loop {
            let floor = newest.floor().map_or(i64::MIN, |floor| floor.key);
            let count = left.iter().take(group).take_while(|head| head.last_at.0 >= floor).count();
            if count == 0 {
                break;
            }
            newest = self.visit(&left[..count], Depth::Times, newest, Newest::add).await?;
            (left, group) = (&left[count..], (group * 2).min(16));
        }
        let page = Paged::from_rows(newest.found.into_iter().skip(skip).collect(), limit);
        let mut items = self.describe(&heads, page.items).await?;
        items.sort_unstable_by_key(|click| Reverse((click.at, click.id)));
        Ok(Paged { items, next: page.next })
    }

    /// The clicks at these places among `heads`, in no order, without those of deleted links.
    pub(super) async fn describe(
        &mut self,
        heads: &[BlockHead],
        mut places: Vec<Place>,
    ) -> Result<Vec<ClickView>> {
        let mut links = HashMap::default();
        for ids in links_at(&places).chunks(CLICKED_LINKS_PER_READ) {
            let read = self.snapshot.clicked_links(ids).await?;
            // What a program keeps with a link is repeated with each of its clicks.
            let kept = places.iter().filter_map(|place| read.get(&place.link));
            admission::reserve(2 * kept.map(ClickedLink::kept_bytes).sum::<usize>()).await?;
            links.extend(read);
        }
        places.retain(|place| links.contains_key(&place.link));
        places.sort_unstable_by_key(|place| place.block);
        let is_needed =
            |head: &&BlockHead| places.binary_search_by_key(&head.id, |it| it.block).is_ok();
        let needed = Vec::from_iter(heads.iter().filter(is_needed).copied());

        let state = (places, links, Vec::new());
        let described =
            self.visit(&needed, Depth::Details, state, |(places, links, clicks), block, _| {
                for place in places.iter().filter(|place| place.block == block.head.id) {
                    clicks.push(view(block, place, links[&place.link].clone()));
                }
            });
        Ok(described.await?.2)
    }
}

/// The links of the clicks at these places, each once.
pub(super) fn links_at<'a>(places: impl IntoIterator<Item = &'a Place>) -> Vec<i64> {
    let mut links = Vec::from_iter(places.into_iter().map(|place| place.link));
    links.sort_unstable();
    links.dedup();
    links
}

fn view(block: &Unpacked<'_>, place: &Place, link: ClickedLink) -> ClickView {
    let ClickedLink { code, domain, external_id, metadata } = link;
    let value = |field| block.value(field, place.row);
    ClickView {
        id: block.id(place.row),
        link_id: place.link,
        at: block.at(place.row),
        code,
        domain,
        external_id,
        metadata,
        referrer: value(PAGE).map(String::from),
        user_agent: value(AGENT).map(String::from),
        bot: value(KIND) == Some(BOT),
        qr: value(CHANNEL.number) == Some(Channel::Qr.name()),
        values: DimensionValues::new(|it| Some(it.value(value(it.field())?).to_owned())),
    }
}
