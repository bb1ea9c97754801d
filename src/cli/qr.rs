//! `qr`.

use std::{fs, path::PathBuf};

use clap::Args;

use super::output;
use crate::{
    Error, Result,
    app::App,
    model::{
        account::Caller,
        colour::Colour,
        qr::{ImageFormat, Style},
    },
};

#[derive(Debug, Args)]
pub(super) struct Qr {
    /// A code or a short link
    link: String,
    /// A file that ends in .svg or .png [default: SVG to standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The code's colour, such as 1a56d6 [default: black]
    #[arg(long, value_name = "COLOUR")]
    foreground: Option<Colour>,
    /// A much lighter colour [default: white]
    #[arg(long, value_name = "COLOUR")]
    background: Option<Colour>,
    /// The blank border, in the code's small squares [default: 4]
    #[arg(long, value_name = "COUNT")]
    margin: Option<usize>,
    /// Width and height [default: 1024 for a PNG]
    #[arg(long, value_name = "PIXELS")]
    size: Option<usize>,
    /// Put the logo from Admin → Appearance in the middle
    #[arg(long)]
    logo: bool,
}

impl Qr {
    pub async fn run(self, app: &App) -> Result<()> {
        let Self { link, output, foreground, background, margin, size, logo } = self;
        let url = app.links.named(&Caller::operator(), None, &link).await?.qr_url(&app.base_url);
        let design = Style { foreground, background, margin, size, logo }
            .checked(app.cache.site().logo.as_ref())?;
        let Some(path) = output else {
            return output::bytes(&design.file(&url, ImageFormat::Svg)?);
        };
        let format = path.extension().and_then(|ending| ending.to_str()?.parse().ok());
        let format = format.ok_or_else(|| {
            Error::operator("expected a name that ends in .svg or .png").at("--output")
        })?;
        fs::write(&path, design.file(&url, format)?)
            .map_err(|cause| Error::operator(format!("cannot write {}: {cause}", path.display())))
    }
}
