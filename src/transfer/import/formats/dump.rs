//! Reads a MySQL dump, as `mysqldump` and phpMyAdmin write it. Tables are told by their columns, so
//! their names may have any prefix.

mod pieces;
mod plugins;
mod tokens;

use std::io::BufRead;

use csv::StringRecord;
use foldhash::HashMap;

pub use self::plugins::Protected;
use self::{
    pieces::{Pieces, Stop, cut_off},
    plugins::Plugins,
    tokens::Start,
};
use super::{
    Findings, Wanted,
    input::not_unicode,
    record::{Record, Sink},
    shape::{YOURLS_COLUMNS, YOURLS_LOG_COLUMNS, YOURLS_OPTION_COLUMNS},
};
use crate::{
    Error, Result, msg,
    transfer::import::{
        excerpts::{excerpt, joined},
        mapping::Mapping,
        sources::{Columns, Program},
        values::MAX_ITEMS,
    },
};

enum Table {
    Links(Columns),
    Log(Columns),
    /// With the positions of the name and the value.
    Options(usize, usize),
    Other,
}

pub(super) fn is_dump(head: &str) -> bool {
    let lines = || head.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let starts = |line: &str, starts: &[&str]| {
        starts.iter().any(|it| line.get(..it.len()).is_some_and(|own| own.eq_ignore_ascii_case(it)))
    };
    let statements = ["INSERT INTO ", "INSERT IGNORE ", "REPLACE INTO ", "CREATE TABLE "];
    let openings = ["--", "/*", "#", "SET ", "USE ", "DROP ", "CREATE ", "LOCK ", "START "];
    let titles = ["-- MySQL dump", "-- MariaDB dump", "-- phpMyAdmin"];
    lines().next().is_some_and(|first| starts(first, &openings) || starts(first, &statements))
        && lines().any(|line| starts(line, &statements) || starts(line, &titles))
}

pub(super) fn read(
    input: impl BufRead,
    mapping: &Mapping,
    wanted: Wanted,
    sink: Sink,
) -> Result<Findings> {
    let mut dump = Dump {
        pieces: Pieces::new(input),
        mapping,
        wanted,
        sink,
        defined: HashMap::default(),
        links_table: None,
        has_options: false,
        locked_in: None,
        clicks: 0,
        plugins: Plugins::default(),
        cells: StringRecord::new(),
    };
    while dump.statement()? {}
    // A `mysqldump` that loses its server stops between two statements.
    dump.locked_in.map_or(Ok(()), |line| Err(cut_off(line)))?;

    let mut notes = Vec::new();
    match dump.links_table {
        None if dump.clicks == 0 => {
            return Err(Error::invalid("file", msg!("import-dump-no-links")));
        }
        Some((_, Program::Yourls)) if !dump.has_options => notes.push(msg!("import-no-options")),
        _ => {}
    }
    let Plugins { protected, active } = dump.plugins;
    notes.extend((!active.is_empty()).then(|| msg!("import-plugins", names = joined(&active))));
    let unread_clicks = if wanted == Wanted::Links { dump.clicks } else { 0 };
    Ok(Findings { unread_clicks, is_dump: true, protected, notes, ..Findings::default() })
}

struct Dump<'a, 'b, R> {
    pieces: Pieces<R>,
    mapping: &'a Mapping,
    wanted: Wanted,
    sink: Sink<'b>,
    /// The columns of each table that the dump has created.
    defined: HashMap<String, Vec<String>>,
    links_table: Option<(String, Program)>,
    has_options: bool,
    /// The line of a `LOCK TABLES` whose `UNLOCK TABLES` has not come yet.
    locked_in: Option<u64>,
    clicks: u64,
    plugins: Plugins,
    cells: StringRecord,
}

impl<R: BufRead> Dump<'_, '_, R> {
    /// Reads one statement. False at the end of the file.
    fn statement(&mut self) -> Result<bool> {
        let mut stop = self.pieces.next(true)?;
        let line = self.pieces.line;
        if stop == Stop::End && !self.pieces.text.trim_ascii().is_empty() {
            return Err(cut_off(line));
        }
        match tokens::start(&String::from_utf8_lossy(&self.pieces.text)) {
            Start::Lock => self.locked_in = Some(line),
            Start::Unlock => self.locked_in = None,
            _ if stop != Stop::Opening => return Ok(stop != Stop::End),
            Start::CreateTable(table) => {
                let columns = self.columns()?;
                // Memory stays bounded if only the tables that will be read are remembered.
                if !matches!(self.kind(&columns), Table::Other) && self.defined.len() < MAX_ITEMS {
                    self.defined.insert(table, columns);
                }
            }
            Start::Insert { table, names_columns } => stop = self.insert(table, names_columns)?,
            Start::Other => {}
        }
        while stop != Stop::Semicolon {
            stop = self.pieces.next(false)?;
            if stop == Stop::End {
                return Err(cut_off(line));
            }
        }
        Ok(true)
    }

    fn columns(&mut self) -> Result<Vec<String>> {
        self.pieces.next(true)?;
        let columns = tokens::columns(&String::from_utf8_lossy(&self.pieces.text));
        Ok(columns.iter().take(MAX_ITEMS).map(|name| excerpt(name)).collect())
    }

    fn kind(&self, columns: &[String]) -> Table {
        let position = |name| columns.iter().position(|it| it == name);
        let layout = |mapping| Columns::of(columns.iter().map(String::as_str), mapping);
        let no_mapping = Mapping::default();
        let own = layout(&no_mapping);
        match (
            position(YOURLS_OPTION_COLUMNS[1]).zip(position(YOURLS_OPTION_COLUMNS[2])),
            own.source,
        ) {
            (Some((name, value)), _) => Table::Options(name, value),
            (_, Program::Yourls) if own.is_log => Table::Log(own),
            (_, Program::Yourls) if position("keyword").is_none() => Table::Other,
            (_, Program::Yourls | Program::Polr) => Table::Links(layout(self.mapping)),
            _ => Table::Other,
        }
    }

    /// Reads an insert from its first parenthesis on, and returns what ended its rows.
    fn insert(&mut self, name: String, names_columns: bool) -> Result<Stop> {
        let mut columns = self.defined.get(&name).cloned().unwrap_or_default();
        if names_columns {
            columns = self.columns()?;
            let stop = self.pieces.next(true)?;
            if stop != Stop::Opening || !tokens::leads_to_row(&self.pieces.text) {
                return Ok(stop);
            }
        } else if self.defined.is_empty() {
            columns = usual_columns(&name).iter().map(|&it| it.into()).collect();
        }
        let table = self.kind(&columns);
        if let Table::Links(layout) = &table {
            let (first, _) = self.links_table.get_or_insert_with(|| (name.clone(), layout.source));
            if *first != name {
                let (first, second) = (excerpt(first), excerpt(&name));
                let message = msg!("import-dump-two-tables", first = first, second = second);
                return Err(Error::invalid("file", message));
            }
        }
        loop {
            self.row(&table)?;
            let stop = self.pieces.next(true)?;
            if stop != Stop::Opening || !tokens::leads_to_row(&self.pieces.text) {
                return Ok(stop);
            }
        }
    }

    fn row(&mut self, table: &Table) -> Result<()> {
        let is_wanted = match table {
            Table::Links(_) | Table::Options(..) => true,
            Table::Log(_) => self.wanted == Wanted::Everything,
            Table::Other => false,
        };
        self.clicks += u64::from(matches!(table, Table::Log(_)));
        let line = self.pieces.line;
        if self.pieces.next(is_wanted)? != Stop::Closing {
            return Err(cut_off(line));
        }
        if !is_wanted {
            return Ok(());
        }
        // YOURLS cuts a long referrer or agent at any byte, which is no reason to refuse its log.
        let text = match str::from_utf8(&self.pieces.text) {
            Ok(text) => text.into(),
            Err(_) if matches!(table, Table::Links(_)) => return Err(not_unicode(line)),
            Err(_) => String::from_utf8_lossy(&self.pieces.text),
        };
        let is_plain = tokens::row(&text, &mut self.cells).is_some();
        match table {
            Table::Links(layout) | Table::Log(layout) => {
                let fits = is_plain && self.cells.len() == layout.names().len();
                let fault = (!fits).then(|| msg!("import-dump-row"));
                (self.sink)(Record { line, layout, cells: &self.cells, escaped: false, fault })?;
            }
            &Table::Options(name, value) => {
                self.has_options = true;
                let cell = |at| self.cells.get(at).unwrap_or_default();
                self.plugins.see_option(cell(name), cell(value));
            }
            Table::Other => {}
        }
        Ok(())
    }
}

/// For a dump of data alone, which names no columns.
fn usual_columns(table: &str) -> &'static [&'static str] {
    match table {
        _ if table.ends_with("url") => &YOURLS_COLUMNS,
        _ if table.ends_with("log") => &YOURLS_LOG_COLUMNS,
        _ if table.ends_with("options") => &YOURLS_OPTION_COLUMNS,
        _ => &[],
    }
}
