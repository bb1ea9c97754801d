//! Puts any number of clicks in the order of their times, by way of a temporary file. Clicks are
//! stored by the day, so in any other order they would make a great many tiny blocks.

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    fs::File,
    hash::Hasher,
    io::{BufRead, BufReader, BufWriter, Read, Take, Write},
    ops::Range,
    sync::Arc,
};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

use crate::{
    Error, Result,
    model::{click::Country, time::Time},
    transfer::import::shared_file::SharedFile,
};

/// How many bytes of clicks are sorted in memory at a time.
const RUN_BYTES: usize = 3 << 20;

/// The first texts, up to this many bytes, stay in memory, and the file has only their numbers.
const DICTIONARY_BYTES: usize = 4 << 20;
const TEXT_OVERHEAD: usize = 64;

/// More than is ever stored of one text.
const MAX_TEXT_BYTES: usize = 1024;

/// A click as its source tells it.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoggedClick<'a> {
    pub line: u64,
    /// The time as it is written, which stays the same whatever zone an import is told.
    pub written: Time,
    pub at: Time,
    /// The domain here, and the code.
    pub domain: &'a str,
    pub code: &'a str,
    pub agent: &'a str,
    pub referrer: &'a str,
    /// Only tells visitors apart. It reaches neither the temporary file nor the database.
    pub address: &'a str,
    pub country: Option<Country>,
    pub region: &'a str,
    pub city: &'a str,
}

/// A click that has its texts by number, in the file, or in full, once it is read back.
#[derive(Serialize, Deserialize)]
pub struct SortedClick<Text = Arc<str>> {
    pub written: i64,
    /// A hash of its agent and referrer, so that clicks which look the same come together.
    pub fingerprint: u64,
    pub offset: i64,
    pub line: u64,
    pub visitor: u64,
    pub country: Option<Country>,
    pub domain: Text,
    pub code: Text,
    pub agent: Text,
    pub referrer: Text,
    pub region: Text,
    pub city: Text,
}

impl<T> SortedClick<T> {
    fn map<U>(self, mut convert: impl FnMut(T) -> U) -> SortedClick<U> {
        let Self { written, fingerprint, offset, line, visitor, country, .. } = self;
        let [domain, code, agent, referrer, region, city] =
            [self.domain, self.code, self.agent, self.referrer, self.region, self.city]
                .map(&mut convert);
        #[rustfmt::skip]
        let click = SortedClick {
            written, fingerprint, offset, line, visitor, country, domain, code, agent, referrer, region, city,
        };
        click
    }
}

#[derive(Serialize, Deserialize)]
enum Text<'a> {
    Numbered(u32),
    Whole(&'a str),
}

pub struct Sorter {
    numbers: HashMap<Arc<str>, u32>,
    texts: Vec<Arc<str>>,
    text_bytes: usize,
    /// The key of the visitors' hashes, which is forgotten with this import.
    secret: [u8; 16],
    run: Vec<u8>,
    order: Vec<((i64, u64), Range<u32>)>,
    file: BufWriter<File>,
    /// Where each sorted run ends in the file.
    ends: Vec<u64>,
    pub count: u64,
}

impl Sorter {
    pub fn new() -> Result<Self> {
        Ok(Self {
            numbers: HashMap::default(),
            texts: vec!["".into()],
            text_bytes: 0,
            secret: rand::random(),
            run: Vec::new(),
            order: Vec::new(),
            file: BufWriter::with_capacity(64 << 10, tempfile::tempfile()?),
            ends: Vec::new(),
            count: 0,
        })
    }

    pub fn push(&mut self, click: LoggedClick) -> Result<()> {
        let LoggedClick { line, written, at, country, address, .. } = click;
        let [domain, code, agent, referrer, region, city] =
            [click.domain, click.code, click.agent, click.referrer, click.region, click.city]
                .map(|text| &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]);
        let mut visitor = SipHasher13::new_with_key(&self.secret);
        visitor.write_i64(at.day());
        // Where the source keeps no address, the place tells at least some visitors apart.
        [address, region, city].iter().for_each(|it| visitor.write(it.as_bytes()));
        std::hash::Hash::hash(&country, &mut visitor);
        let mut fingerprint = SipHasher13::new();
        [agent, "\n", referrer].iter().for_each(|it| fingerprint.write(it.as_bytes()));

        let (written, offset) = (written.0, at.0 - written.0);
        let (fingerprint, visitor) = (fingerprint.finish(), visitor.finish());
        #[rustfmt::skip]
        let click = SortedClick {
            written, fingerprint, offset, line, visitor, country, domain, code, agent, referrer, region, city,
        };
        let (click, start) = (click.map(|text| self.shorten(text)), self.run.len() as u32);
        self.run =
            postcard::to_extend(&click, std::mem::take(&mut self.run)).map_err(Error::internal)?;
        self.order.push(((written, fingerprint), start..self.run.len() as u32));
        self.count += 1;
        if self.run.len() >= RUN_BYTES { self.write_run() } else { Ok(()) }
    }

    fn shorten<'a>(&mut self, text: &'a str) -> Text<'a> {
        if text.is_empty() {
            return Text::Numbered(0);
        }
        if let Some(&number) = self.numbers.get(text) {
            return Text::Numbered(number);
        }
        if self.text_bytes >= DICTIONARY_BYTES {
            return Text::Whole(text);
        }
        let (number, text) = (self.texts.len() as u32, Arc::<str>::from(text));
        self.text_bytes += text.len() + TEXT_OVERHEAD;
        self.numbers.insert(text.clone(), number);
        self.texts.push(text);
        Text::Numbered(number)
    }

    /// Each click goes into the file after its length.
    fn write_run(&mut self) -> Result<()> {
        self.order.sort_unstable_by_key(|(key, _)| *key);
        let size = self.run.len() + size_of::<u16>() * self.order.len();
        for (_, Range { start, end }) in self.order.drain(..) {
            self.file.write_all(&((end - start) as u16).to_le_bytes())?;
            self.file.write_all(&self.run[start as usize..end as usize])?;
        }
        self.run.clear();
        self.ends.push(self.ends.last().unwrap_or(&0) + size as u64);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Merge> {
        self.write_run()?;
        let file = SharedFile::new(self.file.into_inner().map_err(|cause| cause.into_error())?);
        let mut merge = Merge {
            texts: self.texts,
            runs: Vec::new(),
            next: BinaryHeap::new(),
            bytes: Vec::new(),
        };
        let mut start = 0;
        for (position, end) in self.ends.into_iter().enumerate() {
            merge.runs.push((BufReader::new(file.at(start).take(end - start)), None));
            merge.advance(position)?;
            start = end;
        }
        Ok(merge)
    }
}

/// Reads the sorted runs as one.
pub struct Merge {
    texts: Vec<Arc<str>>,
    /// Each with its next click.
    runs: Vec<(BufReader<Take<SharedFile>>, Option<SortedClick>)>,
    next: BinaryHeap<Reverse<(i64, u64, usize)>>,
    bytes: Vec<u8>,
}

impl Merge {
    pub fn next(&mut self) -> Result<Option<SortedClick>> {
        let Some(Reverse((.., position))) = self.next.pop() else { return Ok(None) };
        let click = self.runs[position].1.take();
        self.advance(position).map(|()| click)
    }

    fn advance(&mut self, position: usize) -> Result<()> {
        let (run, next) = &mut self.runs[position];
        if run.fill_buf()?.is_empty() {
            return Ok(());
        }
        let mut length = [0; size_of::<u16>()];
        run.read_exact(&mut length)?;
        self.bytes.resize(u16::from_le_bytes(length).into(), 0);
        run.read_exact(&mut self.bytes)?;
        let click: SortedClick<Text> =
            postcard::from_bytes(&self.bytes).map_err(Error::internal)?;
        self.next.push(Reverse((click.written, click.fingerprint, position)));
        *next = Some(click.map(|text| match text {
            Text::Numbered(number) => self.texts[number as usize].clone(),
            Text::Whole(text) => text.into(),
        }));
        Ok(())
    }
}
