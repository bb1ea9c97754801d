//! Streams links as CSV or JSON Lines, a page at a time.

use std::{borrow::Cow, sync::Arc};

use bytes::Bytes;
use foldhash::HashMap;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;

use super::Transfer;
use crate::{
    Error, Result, admission,
    model::{
        account::Caller,
        export::ExportFormat,
        link::{
            Link, State, external_id, is_default,
            metadata::Metadata,
            options::{OPTIONS, Options},
            query::LinkQuery,
        },
        paging::MAX_PAGE,
        site::base_url::BaseUrl,
        text::{fold, spreadsheet_cell},
        time::Time,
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

/// The options follow these.
const CSV_COLUMNS: [&str; 21] = [
    "code",
    "domain",
    "short_url",
    "url",
    "title",
    "tags",
    "created_at",
    "clicks",
    "aliases",
    "shared",
    "disabled",
    "guarded",
    "starts_at",
    "expires_at",
    "max_clicks",
    "external_id",
    "metadata",
    "owner",
    "team_edit",
    "used_clicks",
    "typed_codes",
];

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
        let columns =
            Vec::from_iter(CSV_COLUMNS.into_iter().chain(OPTIONS.iter().map(|it| it.name)));
        let header = (format == ExportFormat::Csv).then(|| Ok((columns.join(",") + "\n").into()));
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
            ExportFormat::Csv => self.csv(&links, &typed),
            ExportFormat::JsonLines => self.json_lines(&links, &typed),
        };
        spawn_blocking(write).await?.map(Bytes::from)
    }

    fn csv(&self, links: &[Link], typed: &TypedCodes) -> Result<Vec<u8>> {
        fn text(value: Option<impl ToString>) -> Cow<'static, str> {
            value.map(|value| value.to_string().into()).unwrap_or_default()
        }
        /// Joined, unless the importer would take that for JSON.
        fn joined(list: &[String], separator: &str) -> Cow<'static, str> {
            let joined = list.join(separator);
            if joined.starts_with('[') {
                serde_json::json!(list).to_string().into()
            } else {
                joined.into()
            }
        }
        let flag = |set: bool| Cow::from(if set { "true" } else { "false" });

        let mut table = csv::Writer::from_writer(Vec::new());
        for link in links {
            let Link {
                id,
                domain,
                code,
                typed: _,
                url,
                owner: _,
                owner_name,
                created_at,
                title,
                tags,
                aliases,
                external_id,
                metadata,
                shared,
                team_edit,
                disabled,
                banned: _,
                anonymous: _,
                broken: _,
                broken_reason: _,
                starts_at,
                expires_at,
                max_clicks,
                used_clicks,
                password_hash,
                options,
                clicks,
                bot_clicks: _,
            } = link;
            let cells: [_; CSV_COLUMNS.len()] = [
                Cow::from(code),
                Cow::from(domain),
                link.short_url(&self.base_url).into(),
                Cow::from(url),
                title.as_deref().unwrap_or_default().into(),
                joined(tags, ", "),
                text(Some(created_at)),
                text(Some(clicks)),
                joined(aliases, " "),
                flag(*shared),
                flag(*disabled),
                flag(password_hash.is_some()),
                text(*starts_at),
                text(*expires_at),
                text(*max_clicks),
                text(external_id.as_ref()),
                text(metadata.as_ref()),
                text(owner_name.as_ref()),
                flag(*team_edit),
                text(max_clicks.map(|_| used_clicks)),
                joined(typed.get(id).map_or(&[], Vec::as_slice), " "),
            ];
            for cell in cells.into_iter().chain(options.texts().map(Cow::from)) {
                table.write_field(spreadsheet_cell(&cell).as_bytes()).map_err(Error::internal)?;
            }
            table.write_record(None::<&[u8]>).map_err(Error::internal)?;
        }
        table.into_inner().map_err(|cause| cause.into_error().into())
    }

    fn json_lines(&self, links: &[Link], typed: &TypedCodes) -> Result<Vec<u8>> {
        let mut lines = Vec::new();
        for link in links {
            let Link {
                id,
                domain,
                code,
                typed: _,
                url,
                owner: _,
                owner_name,
                created_at,
                title,
                tags,
                aliases,
                external_id,
                metadata,
                shared,
                team_edit,
                disabled,
                banned,
                anonymous: _,
                broken: _,
                broken_reason: _,
                starts_at,
                expires_at,
                max_clicks,
                used_clicks,
                password_hash,
                options,
                clicks,
                bot_clicks: _,
            } = link;
            let private = self.lossless.then_some(Private {
                deleted: url.is_empty(),
                banned: *banned,
                password_hash: password_hash.as_deref(),
            });
            let line = Line {
                code,
                domain,
                short_url: link.short_url(&self.base_url),
                url: Some(&**url).filter(|url| !url.is_empty()),
                created_at: *created_at,
                clicks: *clicks,
                title: title.as_deref(),
                tags,
                aliases,
                external_id: external_id.as_deref(),
                metadata: metadata.as_ref(),
                owner: owner_name.as_deref(),
                shared: *shared,
                team_edit: *team_edit,
                disabled: *disabled,
                guarded: private.is_none() && password_hash.is_some(),
                starts_at: *starts_at,
                expires_at: *expires_at,
                max_clicks: *max_clicks,
                used_clicks: *used_clicks,
                typed_codes: typed.get(id).map_or(&[], Vec::as_slice),
                options: Some(options).filter(|options| !is_default(*options)),
                private,
            };
            serde_json::to_writer(&mut lines, &line).map_err(Error::internal)?;
            lines.push(b'\n');
        }
        Ok(lines)
    }
}

/// One line of JSON Lines. What most links lack is left out.
#[derive(Serialize)]
struct Line<'a> {
    code: &'a str,
    #[serde(skip_serializing_if = "is_default")]
    domain: &'a str,
    short_url: String,
    url: Option<&'a str>,
    created_at: Time,
    clicks: i64,
    title: Option<&'a str>,
    tags: &'a [String],
    #[serde(skip_serializing_if = "is_default")]
    aliases: &'a [String],
    #[serde(skip_serializing_if = "is_default")]
    external_id: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    metadata: Option<&'a Metadata>,
    owner: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    shared: bool,
    #[serde(skip_serializing_if = "is_default")]
    team_edit: bool,
    #[serde(skip_serializing_if = "is_default")]
    disabled: bool,
    /// The link has a password that this export cannot restore.
    #[serde(skip_serializing_if = "is_default")]
    guarded: bool,
    #[serde(skip_serializing_if = "is_default")]
    starts_at: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    expires_at: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    max_clicks: Option<i64>,
    /// Always there, which tells an import that no `typed_codes` means none.
    used_clicks: i64,
    #[serde(skip_serializing_if = "is_default")]
    typed_codes: &'a [String],
    #[serde(flatten)]
    options: Option<&'a Options>,
    #[serde(flatten)]
    private: Option<Private<'a>>,
}

/// What only the lossless export has.
#[derive(Serialize)]
struct Private<'a> {
    #[serde(skip_serializing_if = "is_default")]
    deleted: bool,
    #[serde(skip_serializing_if = "is_default")]
    banned: bool,
    #[serde(skip_serializing_if = "is_default")]
    password_hash: Option<&'a str>,
}
