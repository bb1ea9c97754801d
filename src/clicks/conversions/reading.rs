//! Reads the conversions of the clicks that a filter wants.

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    clicks::{
        ClickReader, Clicks,
        blocks::{AGENT, Field, KIND, MARK, PAGE, Unpacked, decode},
    },
    model::{
        click::{dimension::Dimension, filter::ClickFilter},
        conversion::{Conversion, ConversionView},
        time::{MINUTE, Time},
    },
};

/// A newer conversion may not be credited yet, so its click is looked for while counting.
const FRESH: i64 = MINUTE;

/// A click's value in each dimension, and nothing that retention would take from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClickValues(Vec<(Field, String)>);

impl ClickValues {
    pub(super) fn of(block: &Unpacked<'_>, row: usize) -> Self {
        let fields = block.fields().map(|it| it.1.field);
        let kept = fields.filter(|field| ![KIND, AGENT, PAGE, MARK].contains(field));
        Self(kept.filter_map(|field| Some((field, block.value(field, row)?.into()))).collect())
    }

    /// Empty for no value.
    pub fn get(&self, dimension: &Dimension) -> &str {
        let stored = self.0.iter().find(|it| it.0 == dimension.field());
        stored.map_or("", |it| dimension.value(&it.1))
    }
}

impl Clicks {
    /// `None` once it is erased, or its link deleted.
    pub async fn conversion(&self, id: i64) -> Result<Option<ConversionView>> {
        let Some(conversion) = self.store.conversion(id).await? else { return Ok(None) };
        let link =
            self.store.clicked_links(&[conversion.click.link_id]).await?.into_values().next();
        Ok(link.map(|link| ConversionView {
            code: link.code,
            domain: link.domain,
            link_external_id: link.external_id,
            link_metadata: link.metadata,
            clicked_at: conversion.click.at,
            conversion,
        }))
    }
}

impl ClickReader {
    /// Shows `visit` each conversion in the order of their clicks' times, with its click's values. One
    /// whose click is not stored has none, and fits no filter by value.
    pub async fn conversions(
        &mut self,
        filter: &ClickFilter,
        mut visit: impl FnMut(&Conversion, Option<&ClickValues>) + Send,
    ) -> Result<()> {
        let (selection, fresh) = (self.selection.clone(), Time::now().plus(-FRESH));
        let mut after = (filter.times.start, 0);
        loop {
            let links = selection.only.as_deref();
            let mut page = self.snapshot.conversions(links, after, filter.times.end).await?;
            let Some((last, _)) = page.last() else { return Ok(()) };
            after = (last.click.at, last.id);
            page.retain(|it| selection.covers(&(it.0.click.link_id..=it.0.click.link_id)));

            let is_awaited = |it: &(Conversion, Option<_>)| it.1.is_none() && it.0.at > fresh;
            let awaited = page.iter().filter(|it| is_awaited(it)).map(|it| it.0.click);
            let mut found = self.find(awaited.collect()).await?.into_iter();
            for entry in &page {
                let values: Option<ClickValues> = match &entry.1 {
                    Some(bytes) => Some(decode(bytes)?),
                    None if is_awaited(entry) => found.next().flatten(),
                    None => None,
                };
                let has = |(dimension, wanted): &(&Dimension, String)| {
                    values.as_ref().is_some_and(|values| values.get(dimension) == wanted)
                };
                if filter.values.iter().all(has) {
                    visit(&entry.0, values.as_ref());
                }
            }
        }
    }
}
