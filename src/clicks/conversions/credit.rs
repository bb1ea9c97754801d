//! Gives conversions the values of their clicks, in the background.

use std::sync::Arc;

use crate::{
    Result,
    clicks::{
        blocks::encode,
        service::{Clicks, background_turn},
    },
    model::time::{DAY, SECOND, Time},
    store::Credit,
};

/// A click that has not come by then went down with its node.
const GIVE_UP_AFTER: i64 = 7 * DAY;

impl Clicks {
    /// Looks for the clicks of the conversions that are due. One that is not found is looked for again
    /// when it is twice as old. Nodes may do this at once, since they find the same.
    pub async fn credit_conversions(self: &Arc<Self>, now: Time) -> Result<()> {
        while let due = self.store.conversions_to_credit(now).await?
            && !due.is_empty()
        {
            self.wait_for_upgrade().await?;
            let mut reader = self.reader_of(None, background_turn(&self.heavy_turns).await).await?;
            let found = reader.find(due.iter().map(|it| it.click).collect()).await?;
            drop(reader);
            let credits = due.iter().zip(found).map(|(conversion, values)| {
                let age = now.0 - conversion.at.0;
                let again =
                    (values.is_none() && age < GIVE_UP_AFTER).then(|| now.plus(age.max(SECOND)));
                Credit { id: conversion.id, values: values.as_ref().map(encode), again }
            });
            self.store.credit_conversions(credits.collect()).await?;
        }
        Ok(())
    }
}
