//! What a statistics page's address asks for, and the addresses that ask for something else.

use jiff::tz::TimeZone;
use url::form_urlencoded::Serializer;

use super::metric::Metric;
use crate::{
    Kind, Result,
    http::pages::form::Form,
    i18n::Message,
    model::click::filter::DimensionQuery,
    statistics::{Interval, Preset, Stats, StatsQuery},
};

const RANGE_FIELDS: [&str; 3] = ["range", "from", "to"];

pub struct Controls {
    /// Only the fields that mean something here, since every row's address repeats them.
    pub form: Form,
    /// The names of those that narrow the question, and are shown as chips.
    filters: Vec<&'static str>,
}

impl Controls {
    /// Keeps the range, the metric, the dimensions' filters and these `others`.
    pub fn read(form: &Form, others: &[&'static str]) -> Result<Self> {
        let filters = Vec::from_iter(others.iter().copied().chain(DimensionQuery::names()));
        let is_known = |name: &str| {
            name == "metric" || RANGE_FIELDS.contains(&name) || filters.contains(&name)
        };
        let fields = form.fields().map(|(name, value)| (name, value.trim()));
        let known = fields.filter(|(name, value)| is_known(name) && !value.is_empty());
        let query = Serializer::new(String::new()).extend_pairs(known).finish();
        Ok(Self { form: Form::parse(query.as_bytes())?, filters })
    }

    /// Keeps a preset and a metric, if they are any, and nothing else.
    pub fn presets_only(asked: &Form) -> Self {
        let mut form = Form::default();
        asked.get("range").parse().into_iter().for_each(|it: Preset| form.set("range", it));
        asked.get("metric").parse().into_iter().for_each(|it: Metric| form.set("metric", it));
        Self { form, filters: Vec::new() }
    }

    pub fn is_custom(&self) -> bool {
        self.form.has("from") || self.form.has("to")
    }

    /// The range, unless it is a custom one.
    pub fn preset(&self) -> Result<Option<Preset>> {
        if self.is_custom() {
            return Ok(None);
        }
        Ok(self.form.parsed("range")?.or(Some(Preset::Month)))
    }

    pub fn is_at(&self, preset: &Preset) -> bool {
        self.preset().is_ok_and(|own| own == Some(*preset))
    }

    pub fn metric(&self) -> Metric {
        self.form.get("metric").parse().unwrap_or_default()
    }

    pub fn query(&self, zone: &TimeZone) -> Result<StatsQuery> {
        let form = &self.form;
        let custom = || StatsQuery {
            from: form.text("from"),
            to: form.text("to"),
            interval: form.is("from", form.get("to")).then_some(Interval::Hour),
            ..Preset::All.query(zone)
        };
        Ok(StatsQuery {
            tag: form.text("tag"),
            domain: form.text("domain"),
            dimensions: DimensionQuery::read(|name| form.text(name)),
            ..self.preset()?.map_or_else(custom, |preset| preset.query(zone))
        })
    }

    /// Goes over to all time, and says so, if no range was chosen and the usual one hides the only clicks
    /// that there are to show: imported ones, which have no time.
    pub fn widen_for(&mut self, stats: &Stats) -> bool {
        let is_chosen = RANGE_FIELDS.iter().any(|name| self.form.has(name));
        let widens = !is_chosen && stats.totals.clicks == 0 && stats.undetailed_clicks > 0;
        if widens {
            self.form.set("range", Preset::All);
        }
        widens
    }

    /// An answer, or `None` after an error in the question, which is kept to be shown.
    pub fn unless_refused<T>(&mut self, answer: Result<T>) -> Result<Option<T>> {
        match answer {
            Err(error)
                if error.field.is_some()
                    && matches!(error.kind, Kind::Invalid | Kind::NotFound) =>
            {
                self.form.error = Some(error);
                Ok(None)
            }
            answer => answer.map(Some),
        }
    }

    /// The message that names the field at fault, and the error. One in a date stands beside its input.
    pub fn refusal(&self) -> Option<(&str, &Message)> {
        let error = self.form.error.as_ref()?;
        match error.field.as_deref()? {
            "from" | "to" => None,
            "code" => Some(("nav-link", &error.message)),
            field => Some((field, &error.message)),
        }
    }

    /// The names of the filters that are set.
    pub fn filters(&self) -> Vec<&'static str> {
        self.filters.iter().copied().filter(|name| self.form.has(name)).collect()
    }

    /// This page's address, with one parameter changed or, if `value` is empty, removed.
    pub fn with(&self, name: &str, value: &str) -> String {
        format!("?{}", self.form.query_with(&[(name, value)]))
    }

    pub fn with_preset(&self, preset: &Preset) -> String {
        format!("?{}", self.form.query_with(&[("range", preset.name()), ("from", ""), ("to", "")]))
    }
}
