//! Reads a row's cells as times, counts, flags and options, and names the column of one that is wrong.

use super::Row;
use crate::{
    i18n::Message,
    model::{link::fields::LinkFields, time::Time},
    msg,
    transfer::import::{
        Program, Remark,
        dates::{is_never, parse_time},
        entry::Drafter,
        excerpts::excerpt,
        sources::Field,
        values::{MAX_ITEMS, array_length, is_nothing, is_set, parse_count},
    },
};

impl Row<'_> {
    pub(super) fn is_off(&self, field: Field) -> bool {
        self.value(field).is_some_and(|text| !is_set(text))
    }

    pub fn time(&self, field: Field) -> Result<Option<Time>, Remark> {
        let Drafter { date_order, zone, .. } = self.drafter;
        let text = self.value(field).filter(|text| text.parse() != Ok(0.0));
        // Our own exports have no stand-in for "never".
        let may_be_never =
            field == Field::Expires && self.record.layout.source != Program::Snowlink;
        let text = text.filter(|text| !(may_be_never && is_never(text)));
        let time = text.map(|text| parse_time(text, *date_order, zone).ok_or(()));
        time.transpose().map_err(|()| self.refusal(field, msg!("import-bad-date")))
    }

    pub(super) fn count(&self, field: Field) -> Result<Option<i64>, Remark> {
        let count = self.value(field).map(|text| parse_count(text).ok_or(()));
        count.transpose().map_err(|()| self.refusal(field, msg!("import-bad-count")))
    }

    pub(super) fn read_options(&self, fields: &mut LinkFields) -> Result<(), Remark> {
        for (option, column) in self.record.layout.options() {
            let text = match self.record.cell(column) {
                text if is_nothing(text) => continue,
                text if option.is_switch && is_set(text) => "true",
                _ if option.is_switch => "false",
                text => text,
            };
            let refuse = |reason| self.refusal_in(column, reason);
            if text.starts_with('[') && array_length(text).is_ok_and(|length| length > MAX_ITEMS) {
                return Err(refuse(msg!("too-many-items", max = MAX_ITEMS)));
            }
            let bad = |cause: serde_json::Error| {
                msg!("import-bad-value", cause = excerpt(&cause.to_string()))
            };
            fields.set_option(option.name, text).map_err(bad).map_err(refuse)?;
        }
        Ok(())
    }

    pub(super) fn value(&self, field: Field) -> Option<&str> {
        Some(self.record.get(field)).filter(|text| !is_nothing(text))
    }

    fn refusal(&self, field: Field, reason: Message) -> Remark {
        match self.record.layout.column(field) {
            Some(column) => self.refusal_in(column, reason),
            None => Remark::refusal(self.record.line, "", reason),
        }
    }

    fn refusal_in(&self, column: usize, reason: Message) -> Remark {
        let reason = reason.with("column", excerpt(&self.record.layout.names()[column]));
        Remark::refusal(self.record.line, self.record.cell(column), reason)
    }

    pub(super) fn too_many(&self, field: Field) -> Remark {
        self.refusal(field, msg!("too-many-items", max = MAX_ITEMS))
    }
}
