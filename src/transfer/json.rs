//! Reads JSON Lines, and JSON documents of any size that hold an array of links.

use std::{
    cell::Cell,
    fmt,
    io::{self, BufRead, Read},
};

use csv::StringRecord;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{
    layout::{Field, Layout},
    read::{Input, Meter, Record, Sink, not_unicode},
};
use crate::{Error, Result, i18n::Message, msg};

/// The keys under which an API's answer has its links.
const ENVELOPES: [&str; 2] = ["data", "links"];

type Object = Map<String, Value>;

pub(super) fn is_json(head: &str) -> bool {
    let head = head.trim_start();
    let in_array = head.strip_prefix('[').map(str::trim_start);
    head.starts_with('{') || in_array.is_some_and(|rest| rest.starts_with(['{', '"', ']']))
}

pub(super) fn read(head: &str, input: Input<impl BufRead>, sink: Sink) -> Result<()> {
    let mut rows = Rows { sink, layout: Layout::default(), cells: StringRecord::new() };
    let first = head.trim_start().lines().next().unwrap_or_default();
    let is_link = |object: Object| {
        let has_list = ENVELOPES.iter().any(|key| object.get(*key).is_some_and(Value::is_array));
        !has_list && Layout::of(object.keys().map(String::as_str)).column(Field::Url).is_some()
    };
    if !serde_json::from_str(first).is_ok_and(is_link) {
        return read_documents(input, rows);
    }
    input.lines(|line, text| match serde_json::from_str(text) {
        Ok(object) => rows.emit(line, &object, None),
        Err(_) => rows.emit(line, &Object::new(), Some(msg!("import-line-not-json"))),
    })
}

/// Turns objects into records.
struct Rows<'a> {
    sink: Sink<'a>,
    layout: Layout,
    cells: StringRecord,
}

impl Rows<'_> {
    fn emit(&mut self, line: u64, object: &Object, fault: Option<Message>) -> Result<()> {
        if !object.keys().eq(self.layout.names()) {
            self.layout = Layout::of(object.keys().map(String::as_str));
        }
        self.cells.clear();
        for value in object.values() {
            match value {
                Value::Null => self.cells.push_field(""),
                Value::String(text) => self.cells.push_field(text),
                other => self.cells.push_field(&other.to_string()),
            }
        }
        let (layout, cells) = (&self.layout, &self.cells);
        (self.sink)(Record { line, layout, cells, escaped: false, fault })
    }
}

/// Reads one document after another, since an API's pages may have been joined.
fn read_documents(input: Input<impl BufRead>, rows: Rows) -> Result<()> {
    let line = Cell::new(1);
    let counting = Counting { inner: input.reader, line: &line };
    let mut json = serde_json::Deserializer::from_reader(counting);
    let mut walk = Walk { rows, line: &line, meter: input.meter, in_array: false, failure: None };
    while json.end().is_err() {
        let Err(cause) = (&mut walk).deserialize(&mut json) else { continue };
        return Err(match walk.failure {
            Some(error) => error,
            None if cause.is_io() => input.meter.failure(line.get(), cause),
            None if cause.to_string().starts_with("invalid unicode") => not_unicode(line.get()),
            None => Error::invalid("file", msg!("import-not-json", cause = cause)),
        });
    }
    Ok(())
}

/// Knows the parser's line, because the parser takes one byte at a time.
struct Counting<'a, R> {
    inner: R,
    line: &'a Cell<u64>,
}

impl<R: Read> Read for Counting<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let breaks = buffer[..count].iter().filter(|&&byte| byte == b'\n').count();
        self.line.update(|line| line + breaks as u64);
        Ok(count)
    }
}

/// Descends to the links, holding one at a time.
struct Walk<'a, 'b> {
    rows: Rows<'b>,
    line: &'a Cell<u64>,
    meter: &'a Meter,
    in_array: bool,
    /// The sink's error, which the parser's error type cannot carry.
    failure: Option<Error>,
}

impl Walk<'_, '_> {
    fn emit<E: de::Error>(&mut self, line: u64, object: &Object) -> Result<(), E> {
        self.meter.next_record();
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
        self.emit(self.line.get(), &Object::from_iter([("url".into(), url.into())]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut links: A) -> Result<(), A::Error> {
        let outer = std::mem::replace(&mut self.in_array, true);
        while links.next_element_seed(&mut *self)?.is_some() {}
        self.in_array = outer;
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<(), A::Error> {
        let (line, mut object, mut is_envelope) = (self.line.get(), Object::new(), false);
        while let Some(key) = pairs.next_key::<String>()? {
            if !self.in_array && ENVELOPES.iter().any(|it| it.eq_ignore_ascii_case(&key)) {
                is_envelope = true;
                pairs.next_value_seed(&mut *self)?;
            } else {
                object.insert(key, pairs.next_value()?);
            }
        }
        if is_envelope { Ok(()) } else { self.emit(line, &object) }
    }
}
