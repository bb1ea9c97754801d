//! Writes results to standard output.

use std::{
    fmt::Display,
    io::{self, Write},
};

use serde::Serialize;

use crate::Result;

/// The flag of every command that prints data.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

pub fn bytes(bytes: &[u8]) -> Result<()> {
    Ok(io::stdout().write_all(bytes)?)
}

pub fn line(text: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}

pub fn json(value: &impl Serialize) -> Result<()> {
    line(serde_json::to_string_pretty(value).map_err(io::Error::from)?)
}

/// Rows in aligned columns. The last column is not padded, so it may be long.
pub fn table<const WIDTH: usize>(rows: impl IntoIterator<Item = [String; WIDTH]>) -> Result<()> {
    let rows: Vec<_> = rows.into_iter().collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..WIDTH - 1).filter_map(width).chain([0]).collect();
    let mut out = io::BufWriter::new(io::stdout().lock());
    for row in &rows {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}"));
        let line = cells.collect::<Vec<_>>().join("  ").replace(char::is_control, " ");
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(out.flush()?)
}
