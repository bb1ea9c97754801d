//! The rows of rules and of a split's arms, and the visitor who is described to try them.

use jiff::tz::TimeZone;

use super::{Form, time_in};
use crate::{
    Result,
    model::link::{
        described::DescribedVisitor,
        rule::{Conditions, MAX_RULES, MAX_SPLITS, Rule, Split, parse_network},
    },
};

/// A list of rows in a form, whose fields are named `name[position].column`.
pub struct Rows {
    name: &'static str,
    columns: &'static [&'static str],
    max: usize,
}

pub const RULES: Rows = Rows {
    name: "rules",
    columns: &[
        "url",
        "when.device",
        "when.system",
        "when.browser",
        "when.language",
        "when.country",
        "when.query",
        "when.network",
        "when.after",
        "when.before",
    ],
    max: MAX_RULES,
};

pub const SPLITS: Rows = Rows { name: "splits", columns: &["url", "weight"], max: MAX_SPLITS };

impl Rows {
    pub fn field(&self, position: usize, column: &str) -> String {
        format!("{}[{position}].{column}", self.name)
    }

    /// The rows that are not blank.
    pub fn read(&self, form: &Form) -> Vec<Vec<String>> {
        without_blanks(self.as_shown(form))
    }

    /// The rows that are not blank, once the buttons beside them have had their effect.
    pub fn arranged(&self, form: &Form) -> Vec<Vec<String>> {
        let mut rows = self.as_shown(form);
        let pressed = |button| (0..rows.len()).find(|&at| form.is(button, self.field(at, "")));
        match (pressed("remove"), pressed("raise")) {
            (Some(at), _) => drop(rows.remove(at)),
            (_, Some(at)) => rows.swap(at, at.saturating_sub(1)),
            _ => {}
        }
        without_blanks(rows)
    }

    /// One more than the limit is read, so that it can be refused.
    fn as_shown(&self, form: &Form) -> Vec<Vec<String>> {
        let row =
            |at| self.columns.iter().map(|it| form.get(self.field(at, it)).trim().into()).collect();
        (0..=self.max).map(row).collect()
    }

    /// Replaces the rows, numbering them from zero.
    pub fn write(&self, form: &mut Form, rows: Vec<Vec<String>>) {
        form.remove_starting_with(&format!("{}[", self.name));
        for (position, row) in rows.into_iter().enumerate() {
            for (column, cell) in self.columns.iter().zip(row) {
                form.set(&self.field(position, column), cell);
            }
        }
    }

    /// Whether one of the rows, or a button beside them, is what the form was last sent about.
    pub fn were_just_used(&self, form: &Form) -> bool {
        let subjects = ["more", "remove", "raise"].map(|button| form.get(button));
        subjects.into_iter().chain(form.field_at_fault()).any(|it| it.starts_with(self.name))
    }
}

fn without_blanks(mut rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    rows
}

/// Numbers the rows from zero. A split starts from the destination, and its last arm becomes that again.
pub fn arrange(form: &mut Form) {
    let (rules, mut arms) = (RULES.arranged(form), SPLITS.arranged(form));
    match (&arms[..], form.is("more", SPLITS.name)) {
        ([], true) => arms.push(vec![form.get("url").into()]),
        ([last], false) => {
            form.set("url", &last[0]);
            arms.clear();
        }
        _ => {}
    }
    RULES.write(form, rules);
    SPLITS.write(form, arms);
}

pub fn rule(form: &Form, position: usize, zone: &TimeZone) -> Result<Rule> {
    let name = |condition: &str| RULES.field(position, &format!("when.{condition}"));
    let network = form.text(&name("network")).as_deref().map(parse_network).transpose();
    let when = Conditions {
        device: form.parsed(&name("device"))?,
        system: form.parsed(&name("system"))?,
        browser: form.parsed(&name("browser"))?,
        language: form.text(&name("language")),
        country: form.parsed(&name("country"))?,
        query: form.text(&name("query")),
        network: network.map_err(|error| error.at(&name("network")))?,
        after: time_in(form, &name("after"), zone)?,
        before: time_in(form, &name("before"), zone)?,
    };
    Ok(Rule { when, url: form.get(RULES.field(position, "url")).into() })
}

pub(super) fn arm(form: &Form, position: usize) -> Result<Split> {
    let weight = form.number(&SPLITS.field(position, "weight"))?.unwrap_or(1);
    Ok(Split { url: form.get(SPLITS.field(position, "url")).into(), weight })
}

/// The visitor in the editor's box for trying a link.
pub fn described_visitor(form: &Form, zone: &TimeZone) -> Result<DescribedVisitor> {
    let network = form.text("try.address").as_deref().map(parse_network).transpose();
    Ok(DescribedVisitor {
        device: form.parsed("try.device")?,
        system: form.parsed("try.system")?,
        browser: form.parsed("try.browser")?,
        language: form.text("try.language"),
        country: form.parsed("try.country")?,
        path: form.text("try.path"),
        query: form.text("try.query"),
        address: network.map_err(|error| error.at("try.address"))?.map(|network| network.addr()),
        at: time_in(form, "try.at", zone)?,
    })
}
