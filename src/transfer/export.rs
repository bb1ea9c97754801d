//! Streams links as CSV or JSON Lines, a page at a time.

mod lines;
mod table;

use std::sync::Arc;

use bytes::Bytes;
use foldhash::HashMap;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use tokio::task::spawn_blocking;

use super::Transfer;
use crate::{
    Result, admission,
    model::{
        account::Caller,
        export::ExportFormat,
        link::{Link, State, external_id, query::LinkQuery},
        paging::MAX_PAGE,
        site::base_url::BaseUrl,
        text::fold,
    },
    store::Store,
};

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ExportOptions {
    /// `csv` by default.
    #[param(inline)]
    pub format: Option<ExportFormat>,
    /// Only links that a search for these words finds.
    pub q: Option<String>,
    /// Only links with this tag.
    pub tag: Option<String>,
    /// Only this domain's links.
    pub domain: Option<String>,
    /// Only the links of the user with this name.
    pub owner: Option<String>,
    #[param(inline)]
    pub state: Option<State>,
    /// Only the links with exactly this external ID.
    #[serde(default, deserialize_with = "external_id::even_if_empty")]
    pub external_id: Option<String>,
    /// Only the links whose targets are broken, or only the others.
    pub broken: Option<bool>,
    /// False leaves out the links of other users.
    pub team: Option<bool>,
    /// Add password hashes and deleted codes to JSON Lines. Only for the command.
    #[serde(skip)]
    #[param(ignore)]
    pub lossless: bool,
}

/// Two pages are under way at a time, each as links and as text.
const EXPORT_MEMORY: usize = 6 << 20;

impl Transfer {
    /// The links that the caller may see, oldest ID first.
    pub async fn export(
        &self,
        caller: &Caller,
        options: ExportOptions,
    ) -> Result<impl Stream<Item = Result<Bytes>> + Send + use<>> {
        let ExportOptions {
            format,
            q,
            tag,
            domain,
            owner,
            state,
            external_id,
            broken,
            team,
            lossless,
        } = options;
        let query =
            LinkQuery { q, tag, domain, owner, state, external_id, broken, ..Default::default() };
        let mut filter = self.links.listed(caller, &query).await?;
        if let Some(own) = caller.user_name.as_deref().map(fold).filter(|_| team == Some(false)) {
            // A teammate's links without the teammates' are none, and no user has the empty name.
            let is_other = filter.owner.as_ref().is_some_and(|owner| *owner != own);
            filter.owner = Some(if is_other { String::new() } else { own });
        }
        admission::reserve(EXPORT_MEMORY).await?;
        let format = format.unwrap_or_default();
        let lossless = lossless && format == ExportFormat::JsonLines && caller.is_admin();
        let with_deleted = lossless && filter.is_everything();
        let base_url = self.cache.site().base_url.clone();
        let writer = Arc::new(Writer { store: self.store.clone(), format, base_url, lossless });

        let store = self.store.clone();
        let links = pages(move |after| {
            let (store, filter) = (store.clone(), filter.clone());
            async move { store.links_after(&filter, after).await }
        });
        let store = self.store.clone();
        let deleted = pages(move |after| {
            let store = store.clone();
            async move { store.deleted_codes_after(after, MAX_PAGE).await }
        });
        let pages = links.chain(deleted.take(if with_deleted { usize::MAX } else { 0 }));
        let header = (format == ExportFormat::Csv).then(|| Ok(table::header().into()));
        // One page is written while the next is read.
        let written = pages.map_ok(move |links| writer.clone().page(links)).try_buffered(2);
        Ok(stream::iter(header).chain(written))
    }
}

/// Calls `read` with the last ID so far, until a page is empty.
fn pages<Page: Future<Output = Result<Vec<Link>>>>(
    read: impl Fn(i64) -> Page,
) -> impl Stream<Item = Result<Vec<Link>>> {
    stream::try_unfold(i64::MIN, move |after| {
        let page = read(after);
        async move {
            let links = page.await?;
            Ok(links.last().map(|link| link.id).map(|last| (links, last)))
        }
    })
}

/// By link, those of its code and its aliases that also match in any letter case.
type TypedCodes = HashMap<i64, Vec<String>>;

struct Writer {
    store: Store,
    format: ExportFormat,
    base_url: BaseUrl,
    lossless: bool,
}

impl Writer {
    async fn page(self: Arc<Self>, links: Vec<Link>) -> Result<Bytes> {
        let typed_links = links.iter().filter(|link| link.typed);
        let mut typed: TypedCodes =
            typed_links.map(|link| (link.id, vec![link.code.clone()])).collect();
        for (link, alias) in self.store.typed_aliases(&links).await? {
            typed.entry(link).or_default().push(alias);
        }
        let write = move || match self.format {
            ExportFormat::Csv => table::write(&links, &typed, &self.base_url),
            ExportFormat::JsonLines => lines::write(&links, &typed, &self.base_url, self.lossless),
        };
        spawn_blocking(write).await?.map(Bytes::from)
    }
}
