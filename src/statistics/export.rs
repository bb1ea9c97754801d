//! Streams single clicks as CSV or JSON Lines.

use std::{io::Write, iter, ops::Range, sync::Arc};

use bytes::Bytes;
use foldhash::HashMap;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde_json::Value;
use tokio::task::spawn_blocking;

use super::{query::StatsFilter, service::Statistics};
use crate::{
    Error, Result, admission,
    clicks::{ClickScan, ClickTable, ScannedClick, ScannedColumn},
    model::{click::ClickedLink, export::ExportFormat, text::spreadsheet_cell},
    store::{CLICKED_LINKS_PER_READ, Store},
};

/// The other columns are those of a [`ClickTable`].
const FIRST_COLUMNS: &str = "id,at,link_id,code,domain,external_id,metadata";

/// A block is in memory in three forms, beside the pieces that are under way.
const EXPORT_MEMORY: usize = 12 << 20;
const PIECES_UNDER_WAY: usize = 3;

/// A piece ends with the click that takes it past this, not counting what it says of links.
const PIECE_BYTES: usize = 512 << 10;

impl Statistics {
    /// Every click in `filter` that can still be listed, bots' too, in no particular order.
    pub async fn export(
        &self,
        filter: &StatsFilter,
        format: ExportFormat,
    ) -> Result<impl Stream<Item = Result<Bytes>> + Send + use<>> {
        admission::reserve(EXPORT_MEMORY).await?;
        let scan = self.clicks.scan(&filter.links, &filter.clicks).await?;
        // Each step is a task, so that none rests on a connection while the client is not reading.
        let step = move |scan| async move { tokio::spawn(next_table(scan, format)).await? };
        let pieces = stream::try_unfold(scan, step).map_ok(|table| {
            stream::iter(table.pieces().into_iter().map(move |it| Ok((table.clone(), it))))
        });
        let store = self.store.clone();
        let lines = pieces.try_flatten().map_ok(move |(table, piece)| {
            let writing = tokio::spawn(WrittenTable::lines(table, piece, store.clone()));
            async move { writing.await? }
        });
        let names = Vec::from_iter(iter::once(FIRST_COLUMNS).chain(ClickTable::column_names()));
        let header = (format == ExportFormat::Csv).then(|| Ok((names.join(",") + "\n").into()));
        Ok(stream::iter(header).chain(lines.try_buffered(PIECES_UNDER_WAY)))
    }
}

async fn next_table(
    scan: ClickScan,
    format: ExportFormat,
) -> Result<Option<(Arc<WrittenTable>, ClickScan)>> {
    let Some((table, scan)) = scan.next().await? else { return Ok(None) };
    Ok(Some((spawn_blocking(move || WrittenTable::of(table, format)).await??.into(), scan)))
}

/// Clicks whose distinct values have each been written once, with the comma and the name before them.
struct WrittenTable {
    format: ExportFormat,
    clicks: Vec<ScannedClick>,
    /// The cells, and for each click the position of its own.
    columns: Vec<(Vec<Vec<u8>>, Vec<u16>)>,
}

impl WrittenTable {
    fn of(ClickTable { clicks, columns }: ClickTable, format: ExportFormat) -> Result<Self> {
        let column = |(name, ScannedColumn { values, positions }): (&str, _)| {
            let cell = |value: Value| {
                let mut cell = Vec::new();
                match (format, value) {
                    (ExportFormat::JsonLines, value) => write!(cell, ",\"{name}\":{value}")?,
                    (_, Value::Bool(flag)) => write!(cell, ",{flag}")?,
                    (_, text) => add_csv_cell(&mut cell, text.as_str()),
                }
                Ok(cell)
            };
            Ok((values.into_iter().map(cell).collect::<Result<_>>()?, positions))
        };
        let columns = ClickTable::column_names().zip(columns).map(column).collect::<Result<_>>()?;
        Ok(Self { format, clicks, columns })
    }

    fn cells(&self, click: usize) -> impl Iterator<Item = &[u8]> {
        self.columns.iter().map(move |(cells, positions)| &cells[usize::from(positions[click])][..])
    }

    /// The clicks' positions, cut into stretches that are written at once.
    fn pieces(&self) -> Vec<Range<usize>> {
        let (mut pieces, mut start, mut bytes) = (Vec::new(), 0, 0);
        for end in 1..=self.clicks.len() {
            bytes += self.cells(end - 1).map(<[u8]>::len).sum::<usize>();
            let is_full = bytes > PIECE_BYTES || end - start == CLICKED_LINKS_PER_READ;
            if is_full || end == self.clicks.len() {
                pieces.push(start..end);
                (start, bytes) = (end, 0);
            }
        }
        pieces
    }

    async fn lines(self: Arc<Self>, piece: Range<usize>, store: Store) -> Result<Bytes> {
        let mut ids = Vec::from_iter(self.clicks[piece.clone()].iter().map(|click| click.link_id));
        ids.dedup();
        let links = store.clicked_links(&ids).await?;
        spawn_blocking(move || self.write(piece, &links).map(Bytes::from)).await?
    }

    /// Leaves out the clicks of links that have been deleted.
    fn write(&self, piece: Range<usize>, links: &HashMap<i64, ClickedLink>) -> Result<Vec<u8>> {
        let is_csv = self.format == ExportFormat::Csv;
        let mut lines = Vec::with_capacity(1024 * piece.len());
        let (mut link_cells, mut written_link) = (Vec::new(), None);
        for position in piece {
            let ScannedClick { id, at, link_id } = self.clicks[position];
            let Some(link) = links.get(&link_id) else { continue };
            if written_link.replace(link_id) != Some(link_id) {
                link_cells.clear();
                self.add_link_cells(&mut link_cells, link_id, link)?;
            }
            match is_csv {
                true => write!(lines, "{id},{at}")?,
                false => write!(lines, r#"{{"id":"{id}","at":"{at}""#)?,
            }
            lines.extend_from_slice(&link_cells);
            self.cells(position).for_each(|cell| lines.extend_from_slice(cell));
            lines.extend_from_slice(if is_csv { b"\n" } else { b"}\n" });
        }
        Ok(lines)
    }

    fn add_link_cells(&self, cells: &mut Vec<u8>, id: i64, link: &ClickedLink) -> Result<()> {
        if self.format == ExportFormat::Csv {
            let ClickedLink { code, domain, external_id, metadata } = link;
            write!(cells, ",{id}")?;
            let metadata = metadata.as_ref().map(|metadata| metadata.as_str());
            for text in [Some(&**code), domain.as_deref(), external_id.as_deref(), metadata] {
                add_csv_cell(cells, text);
            }
        } else {
            write!(cells, r#","link_id":"{id}""#)?;
            // The link's fields join the click's, so its brackets go.
            let opening = cells.len();
            serde_json::to_writer(&mut *cells, link).map_err(Error::internal)?;
            cells[opening] = b',';
            cells.pop();
        }
        Ok(())
    }
}

fn add_csv_cell(line: &mut Vec<u8>, text: Option<&str>) {
    let text = spreadsheet_cell(text.unwrap_or_default());
    line.push(b',');
    if text.contains([',', '"', '\n', '\r']) {
        line.extend_from_slice(format!("\"{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        line.extend_from_slice(text.as_bytes());
    }
}
