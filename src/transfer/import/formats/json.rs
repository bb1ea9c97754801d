//! Reads JSON Lines, and JSON documents of any size that hold an array of links.

use std::{collections::BTreeMap, fmt, io::Read};

use csv::StringRecord;
use serde::de::{self, Deserialize, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::value::{RawValue, to_raw_value};

use super::{
    Findings,
    input::{Input, Position, not_unicode},
    pages::Pages,
    record::{Record, Sink},
    shape::MAX_PREAMBLE,
};
use crate::{
    Error, Result,
    i18n::Message,
    msg,
    transfer::import::{mapping::Mapping, sources::Columns, values::MAX_ITEMS},
};

/// The keys under which an API's answer has its links.
const ENVELOPES: [&str; 3] = ["data", "links", "shortUrls"];

/// The objects in which Shlink keeps a link's limits and visits. Their keys become columns.
const NESTED: [&str; 2] = ["meta", "visitsSummary"];

/// Values stay text: as a tree, they can take a hundred times the room.
#[derive(Default)]
struct Object(BTreeMap<String, Box<RawValue>>);

impl Object {
    fn insert<E: de::Error>(&mut self, key: String, value: Box<RawValue>) -> Result<(), E> {
        if self.0.len() >= MAX_ITEMS {
            return Err(E::custom(format!("an object has more than {MAX_ITEMS} keys")));
        }
        self.0.insert(key, value);
        Ok(())
    }

    fn flatten(&mut self) {
        for name in NESTED {
            let inner = self.0.get(name).map(|value| serde_json::from_str(value.get()));
            if let Some(Ok(Self(inner))) = inner {
                self.0.remove(name);
                self.0.extend(inner.into_iter().map(|(key, it)| (format!("{name}.{key}"), it)));
            }
        }
    }

    fn layout(&self, mapping: &Mapping) -> Columns {
        Columns::of(self.0.keys().map(String::as_str), mapping)
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Object {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut pairs: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = pairs.next_entry()? {
            self.insert(key, value)?;
        }
        Ok(self)
    }
}

/// JSON below other text is refused, since it would pass for a table or a list.
pub(super) fn is_json(head: &str) -> Result<bool> {
    if starts_json(head) && head.contains("\"Export to JSON plugin for ") {
        return Err(Error::invalid("file", msg!("import-phpmyadmin-json")));
    }
    let mut rest = head;
    for line in 1..=MAX_PREAMBLE {
        if starts_json(rest) {
            let is_first = head[..head.len() - rest.len()].trim().is_empty();
            let message = msg!("import-json-behind-text", line = line);
            return if is_first { Ok(true) } else { Err(Error::invalid("file", message)) };
        }
        let Some((first, after)) = rest.split_once('\n') else { break };
        // A quotation mark may open a table's cell that holds JSON.
        let is_comment = first.trim_start().starts_with(['#', '/', '-']);
        if !is_comment && (first.contains('"') || first.contains("://")) {
            break;
        }
        rest = after;
    }
    Ok(false)
}

fn starts_json(head: &str) -> bool {
    let head = head.trim_start();
    let in_array = head.strip_prefix('[').map(str::trim_start);
    head.starts_with('{') || in_array.is_some_and(|rest| rest.starts_with(['{', '"', ']']))
}

pub(super) fn read(
    head: &str,
    input: Input<impl Read>,
    mapping: &Mapping,
    sink: Sink,
) -> Result<Findings> {
    let mut rows = Rows { sink, mapping, layout: Columns::default(), cells: StringRecord::new() };
    let first = head.trim_start().split(['\n', '\r']).next().unwrap_or_default();
    let is_link = |object: Object| {
        let mut envelopes = ENVELOPES.iter().filter_map(|key| object.0.get(*key));
        !envelopes.any(|it| it.get().starts_with('[')) && object.layout(mapping).is_usable()
    };
    if !serde_json::from_str(first).is_ok_and(is_link) {
        return read_documents(input, rows);
    }
    input.lines(|line, text| match serde_json::from_str(text) {
        Ok(object) => rows.emit(line, object, None),
        Err(_) => rows.emit(line, Object::default(), Some(msg!("import-line-not-json"))),
    })?;
    Ok(Findings::default())
}

/// Turns objects into records.
struct Rows<'a, 'b> {
    sink: Sink<'a>,
    mapping: &'b Mapping,
    layout: Columns,
    cells: StringRecord,
}

impl Rows<'_, '_> {
    fn emit(&mut self, line: u64, mut object: Object, mut fault: Option<Message>) -> Result<()> {
        object.flatten();
        if !object.0.keys().eq(self.layout.names()) {
            self.layout = object.layout(self.mapping);
        }
        self.cells.clear();
        for value in object.0.values() {
            match value.get() {
                "null" => self.cells.push_field(""),
                text if text.starts_with('"') => {
                    let text = serde_json::from_str::<String>(text);
                    fault = fault.or(text.is_err().then(|| msg!("import-line-not-json")));
                    self.cells.push_field(&text.unwrap_or_default());
                }
                other => self.cells.push_field(other),
            }
        }
        let (layout, cells) = (&self.layout, &self.cells);
        (self.sink)(Record { line, layout, cells, escaped: false, fault })
    }
}

/// Reads one document after another, since an API's pages may have been joined.
fn read_documents(input: Input<impl Read>, rows: Rows) -> Result<Findings> {
    let position = input.position;
    let mut json = serde_json::Deserializer::from_reader(input);
    let mut walk = Walk {
        rows,
        position,
        in_array: false,
        pages: Pages::default(),
        unpaged: 0,
        failure: None,
    };
    while json.end().is_err() {
        let Err(cause) = (&mut walk).deserialize(&mut json) else { continue };
        return Err(match walk.failure {
            Some(error) => error,
            None if cause.is_io() => position.failure(position.line(), cause),
            None if cause.to_string().starts_with("invalid unicode") => {
                not_unicode(position.line())
            }
            None => Error::invalid("file", msg!("import-not-json", cause = cause)),
        });
    }
    Ok(walk.pages.findings())
}

/// Descends to the links, holding one at a time.
struct Walk<'a, 'b> {
    rows: Rows<'b, 'a>,
    position: &'a Position,
    in_array: bool,
    pages: Pages,
    /// The rows since the last page ended.
    unpaged: u64,
    /// The sink's error, which the parser's error type cannot carry.
    failure: Option<Error>,
}

impl Walk<'_, '_> {
    fn emit<E: de::Error>(&mut self, line: u64, object: Object) -> Result<(), E> {
        self.position.next_record();
        self.unpaged += 1;
        self.failure = self.rows.emit(line, object, None).err();
        if self.failure.is_some() { Err(E::custom("stopped")) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Walk<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Walk<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a link or an array of links")
    }

    fn visit_str<E: de::Error>(self, url: &str) -> Result<(), E> {
        let url = to_raw_value(url).map_err(E::custom)?;
        self.emit(self.position.line(), Object([("url".into(), url)].into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut links: A) -> Result<(), A::Error> {
        let outer = std::mem::replace(&mut self.in_array, true);
        while links.next_element_seed(&mut *self)?.is_some() {}
        self.in_array = outer;
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<(), A::Error> {
        let (line, mut object, mut is_envelope) = (self.position.line(), Object::default(), false);
        while let Some(key) = pairs.next_key::<String>()? {
            if !self.in_array && ENVELOPES.iter().any(|it| it.eq_ignore_ascii_case(&key)) {
                is_envelope = true;
                pairs.next_value_seed(&mut *self)?;
            } else {
                object.insert(key, pairs.next_value()?)?;
            }
        }
        if !is_envelope {
            return self.emit(line, object);
        }
        // An envelope around another has nothing left to tell.
        if !object.0.is_empty() {
            let envelope =
                serde_json::to_string(&object.0).and_then(|it| serde_json::from_str(&it));
            self.pages.see(envelope.unwrap_or_default(), std::mem::take(&mut self.unpaged));
        }
        Ok(())
    }
}
