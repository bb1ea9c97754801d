//! QR codes, as SVG and PNG.

use std::{io::Write, ops::RangeInclusive};

use base64::prelude::{BASE64_STANDARD, Engine};
use fast_qr::{
    ECL, QRBuilder, QRCode,
    convert::{Builder, svg::SvgBuilder},
};

use super::{colour::Colour, named::named_enum, picture::Picture, site::Logo};
use crate::{Error, Result, msg};

pub const MARGINS: RangeInclusive<usize> = 0..=20;
pub const SIZES: RangeInclusive<usize> = 64..=4096;

/// The blank modules that the standard asks for around a code.
pub const USUAL_MARGIN: usize = 4;

/// Enough for print.
pub const USUAL_PNG_SIZE: usize = 1024;

const MIN_PIXELS_PER_MODULE: usize = 2;

/// How much brighter than the modules the background must be, as a share of black to white.
const MIN_CONTRAST: f64 = 0.4;

named_enum! {
    #[derive(Default)]
    ImageFormat {
        #[default]
        Svg = "svg",
        Png = "png",
    }
}

/// How a code is to look, as a caller said it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub foreground: Option<Colour>,
    pub background: Option<Colour>,
    /// In modules, the small squares that a code is made of.
    pub margin: Option<usize>,
    /// In pixels. Without it, an SVG fills the room that it is given.
    pub size: Option<usize>,
    pub logo: bool,
}

impl Style {
    /// Refuses what would not scan. `logo` is the operator's.
    pub fn checked(self, logo: Option<&Logo>) -> Result<Design> {
        let foreground = self.foreground.unwrap_or(Colour::BLACK);
        let background = self.background.unwrap_or(Colour::WHITE);
        let blamed = if self.foreground.is_some() { "foreground" } else { "background" };
        match brightness(background) - brightness(foreground) {
            MIN_CONTRAST.. => {}
            contrast if -contrast >= MIN_CONTRAST => {
                return Err(Error::invalid(blamed, msg!("qr-inverted")));
            }
            _ => return Err(Error::invalid(blamed, msg!("qr-faint"))),
        }
        for (field, value, range) in [("margin", self.margin, MARGINS), ("size", self.size, SIZES)]
        {
            if value.is_some_and(|value| !range.contains(&value)) {
                return Err(Error::invalid(
                    field,
                    msg!("between", min = range.start(), max = range.end()),
                ));
            }
        }
        if self.logo && logo.is_none() {
            return Err(Error::invalid("logo", msg!("logo-none")));
        }
        let (margin, logo) =
            (self.margin.unwrap_or(USUAL_MARGIN), logo.filter(|_| self.logo).cloned());
        Ok(Design { foreground, background, margin, size: self.size, logo })
    }
}

/// The grey that a scanner gets from a camera, by BT.601: 0 for black, 1 for white.
fn brightness(colour: Colour) -> f64 {
    let [red, green, blue] = colour.0.map(f64::from);
    (0.299 * red + 0.587 * green + 0.114 * blue) / 255.0
}

/// A checked [`Style`].
#[derive(Clone, Debug)]
pub struct Design {
    foreground: Colour,
    background: Colour,
    margin: usize,
    size: Option<usize>,
    logo: Option<Logo>,
}

impl Design {
    /// About the most memory that drawing a file takes.
    pub fn memory(&self) -> usize {
        if self.logo.is_some() { 8 << 20 } else { 512 << 10 }
    }

    pub fn file(&self, text: &str, format: ImageFormat) -> Result<Vec<u8>> {
        let embedded =
            |logo: &Logo| format!("data:image/png;base64,{}", BASE64_STANDARD.encode(&logo.png));
        match format {
            ImageFormat::Svg => {
                self.svg(text, &self.logo.as_ref().map(embedded).unwrap_or_default()).map(Vec::from)
            }
            ImageFormat::Png => self.png(text),
        }
    }

    /// `logo_url` must need no escaping in an attribute.
    pub fn svg(&self, text: &str, logo_url: &str) -> Result<String> {
        let code = self.encode(text)?;
        let mut builder = SvgBuilder::default();
        builder
            .margin(self.margin)
            .module_color(self.foreground.0)
            .background_color(self.background.0);
        let size =
            self.size.map(|size| format!(r#"width="{size}" height="{size}" "#)).unwrap_or_default();
        // Smoothing would draw seams between the modules.
        let start = format!(r#"<svg {size}shape-rendering="crispEdges" "#);
        let svg = builder.to_str(&code).replacen("<svg ", &start, 1);
        if self.logo.is_none() {
            return Ok(svg);
        }
        let side = logo_modules(&code) - 1;
        let at = self.margin as f64 + (code.size - side) as f64 / 2.0;
        let logo = format!(
            r#"<image x="{at}" y="{at}" width="{side}" height="{side}" href="{logo_url}"/></svg>"#
        );
        Ok(svg.replacen("</svg>", &logo, 1))
    }

    /// Each module gets the same whole number of pixels, and those left over widen the margin.
    fn png(&self, text: &str) -> Result<Vec<u8>> {
        let (code, size) = (self.encode(text)?, self.size.unwrap_or(USUAL_PNG_SIZE));
        let modules = code.size + 2 * self.margin;
        let scale = size / modules;
        if scale < MIN_PIXELS_PER_MODULE {
            return Err(Error::invalid(
                "size",
                msg!("at-least", min = MIN_PIXELS_PER_MODULE * modules),
            ));
        }
        let logo = self.logo.as_ref().map(|logo| Picture::from_png(&logo.png)).transpose()?;
        let logo = logo.map(|logo| logo.scaled_to((logo_modules(&code) - 1) * scale));
        let centred = |at: usize, length: usize| {
            at.checked_sub((size - length) / 2).filter(|&at| at < length)
        };
        let module = |at| centred(at, code.size * scale).map(|at| at / scale);
        let line_of = |row: Option<usize>| {
            let is_dark =
                |x| row.zip(module(x)).is_some_and(|(row, column)| code[row][column].value());
            Vec::from_iter(
                (0..size).map(|x| if is_dark(x) { self.foreground.0 } else { self.background.0 }),
            )
        };

        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, size as u32, size as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_filter(png::Filter::Up);
        let mut writer = encoder.write_header().map_err(Error::internal)?;
        let mut lines = writer.stream_writer().map_err(Error::internal)?;
        let (mut row, mut line) = (None, line_of(None));
        for y in 0..size {
            if module(y) != row {
                (row, line) = (module(y), line_of(module(y)));
            }
            let mut line = line.clone();
            if let Some(logo) = &logo
                && let Some(logo_y) = centred(y, logo.height)
            {
                for (x, pixel) in
                    line[(size - logo.width) / 2..][..logo.width].iter_mut().enumerate()
                {
                    let [red, green, blue, opacity] = logo.pixel(x, logo_y);
                    *pixel = self.background.under(Colour([red, green, blue]), opacity).0;
                }
            }
            lines.write_all(line.as_flattened())?;
        }
        lines.finish().map_err(Error::internal)?;
        writer.finish().map_err(Error::internal)?;
        Ok(file)
    }

    /// A logo gets a blank middle, which the strongest error correction makes up for.
    fn encode(&self, text: &str) -> Result<QRCode> {
        let level = if self.logo.is_some() { ECL::H } else { ECL::M };
        let mut code =
            QRBuilder::new(text).ecl(level).build().map_err(|cause| match self.logo {
                Some(_) => Error::invalid("logo", msg!("qr-no-room")),
                None => Error::internal(cause),
            })?;
        if self.logo.is_some() {
            let middle =
                (code.size - logo_modules(&code)) / 2..(code.size + logo_modules(&code)) / 2;
            for row in middle.clone() {
                code[row][middle.clone()].iter_mut().for_each(|module| module.set(false));
            }
        }
        Ok(code)
    }
}

/// The side of the blank middle: about a quarter of the code's, and odd like it.
fn logo_modules(code: &QRCode) -> usize {
    (code.size / 4) | 1
}
