//! Reads any number of clicks, for an export.
//!
//! Blocks are merged all the time, and a slow download must not hold a snapshot of the database. So
//! the blocks of one span at a time, which no click ever leaves, are first copied to a temporary file.

use std::{
    fs::File,
    io::{Read, Seek, Write},
    sync::Arc,
};

use serde_json::Value;
use tokio::task::spawn_blocking;

use super::{matching::Matches, selection::Selection};
use crate::{
    Error, Result,
    clicks::{
        blocks::{AGENT, BOT, Field, KIND, NO_ID, PAGE, Unpacked, decode, encode, span_of},
        service::{Clicks, background_turn},
    },
    model::{
        click::{
            dimension::{CHANNEL, Channel, DIMENSIONS},
            filter::ClickFilter,
        },
        time::Time,
    },
    msg,
    store::{Block, Depth, LinkSet},
};

/// Some clicks, with those of one link together.
pub struct ClickTable {
    pub clicks: Vec<ScannedClick>,
    /// In the order of [`ClickTable::column_names`].
    pub columns: Vec<ScannedColumn>,
}

#[derive(Clone, Copy, Debug)]
pub struct ScannedClick {
    pub id: i64,
    pub at: Time,
    pub link_id: i64,
}

pub struct ScannedColumn {
    pub values: Vec<Value>,
    /// For each click, a position in `values`.
    pub positions: Vec<u16>,
}

/// A field of a single click: its name, where it is stored, and what a text there stands for.
struct Declared(&'static str, Field, Box<dyn Fn(&str) -> Value>);

fn declared_columns() -> impl Iterator<Item = Declared> {
    fn text(text: &str) -> Value {
        if text.is_empty() { Value::Null } else { text.into() }
    }
    let own = [
        Declared("referrer", PAGE, Box::new(text)),
        Declared("user_agent", AGENT, Box::new(text)),
        Declared("bot", KIND, Box::new(|kind| (kind == BOT).into())),
        Declared("qr", CHANNEL.number, Box::new(|channel| (channel == Channel::Qr.name()).into())),
    ];
    let dimensions = DIMENSIONS.iter().filter(|it| it.in_single_clicks).map(|it| {
        let value = |stored: &str| text(if stored.is_empty() { "" } else { it.value(stored) });
        Declared(it.name, it.field(), Box::new(value))
    });
    own.into_iter().chain(dimensions)
}

impl ClickTable {
    pub fn column_names() -> impl Iterator<Item = &'static str> {
        declared_columns().map(|Declared(name, ..)| name)
    }

    fn of(block: &Unpacked<'_>, selection: &Selection, filter: &ClickFilter) -> Self {
        let (mut rows, mut clicks) = (Vec::new(), Vec::new());
        for (link_id, row, _) in Matches::find(block, selection, filter).clicks() {
            if block.id(row) != NO_ID {
                rows.push(row);
                clicks.push(ScannedClick { id: block.id(row), at: block.at(row), link_id });
            }
        }
        let column = |Declared(_, field, value)| match block.fields().find(|it| it.1.field == field)
        {
            Some((codes, stored)) => ScannedColumn {
                values: stored.texts.iter().map(value).collect(),
                positions: rows
                    .iter()
                    .map(|&at| stored.positions[usize::from(codes[at])])
                    .collect(),
            },
            None => ScannedColumn { values: vec![value("")], positions: vec![0; rows.len()] },
        };
        Self { clicks, columns: declared_columns().map(column).collect() }
    }
}

pub struct ClickScan {
    clicks: Arc<Clicks>,
    /// Its times start with the first span that has not been copied.
    left: ClickFilter,
    span: CopiedSpan,
}

#[derive(Default)]
struct CopiedSpan {
    selection: Selection,
    filter: ClickFilter,
    file: Option<File>,
    /// The bytes of each block that is still to be read, the next one last.
    sizes: Vec<usize>,
}

impl Clicks {
    /// The clicks that can still be listed, in no particular order.
    pub async fn scan(
        self: &Arc<Self>,
        links: &LinkSet,
        filter: &ClickFilter,
    ) -> Result<ClickScan> {
        // Once the reader is gone, nothing shares its selection.
        let selection = self.reader(links).await?.selection;
        let selection =
            Arc::into_inner(selection).ok_or_else(|| Error::internal("still shared"))?;
        let span = CopiedSpan { selection, ..CopiedSpan::default() };
        Ok(ClickScan { clicks: self.clone(), left: filter.clone(), span })
    }
}

impl ClickScan {
    /// The next clicks, and the scan to go on with. `None` at the end.
    pub async fn next(mut self) -> Result<Option<(ClickTable, Self)>> {
        while self.span.sizes.is_empty() && !self.left.times.is_empty() {
            self.copy_next_span().await?;
        }
        let Some(size) = self.span.sizes.pop() else { return Ok(None) };
        spawn_blocking(move || {
            let (span, mut bytes) = (&mut self.span, vec![0; size]);
            span.file.as_mut().map(|file| file.read_exact(&mut bytes)).transpose()?;
            let block: Block = decode(&bytes)?;
            let table = ClickTable::of(&Unpacked::new(&block)?, &span.selection, &span.filter);
            Ok(Some((table, self)))
        })
        .await?
    }

    async fn copy_next_span(&mut self) -> Result<()> {
        let no_room = |cause| Error::unavailable(msg!("export-cannot-spool")).because(cause);
        let (span, times) = (&mut self.span, &mut self.left.times);
        let turn = background_turn(&self.clicks.heavy_turns).await;
        let mut reader = self.clicks.reader_of(None, turn).await?;
        span.selection.hidden.clone_from(&reader.selection.hidden);
        let mut heads = reader.snapshot.heads(times, &span.selection.extent(), &[]).await?;
        heads.retain(|head| head.listed_from.is_some() && span.selection.touches(&head.links()));
        heads.sort_unstable_by_key(|head| head.first_at);
        let end = heads.first().map_or(times.end, |head| span_of(head.first_at).end.min(times.end));
        heads.retain(|head| head.first_at < end);
        let copied = std::mem::replace(&mut times.start, end)..end;
        span.filter = ClickFilter { times: copied, ..self.left.clone() };

        span.file = None;
        let (mut file, mut heads) = (tempfile::tempfile().map_err(no_room)?, &heads[..]);
        while let Some(next) = heads.split_off(..reader.limits.fitting(heads))
            && !next.is_empty()
        {
            let blocks = reader.snapshot.blocks(next, Depth::Details).await?;
            let append = move || {
                let write = |bytes: Vec<u8>| file.write_all(&bytes).map(|()| bytes.len());
                let sizes: std::io::Result<Vec<_>> = blocks.iter().map(encode).map(write).collect();
                sizes.map(|sizes| (file, sizes))
            };
            let sizes;
            (file, sizes) = spawn_blocking(append).await?.map_err(no_room)?;
            span.sizes.extend(sizes);
        }
        file.rewind()?;
        span.sizes.reverse();
        span.file = Some(file);
        Ok(())
    }
}
