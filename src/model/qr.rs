//! QR codes, as SVG and PNG.

use std::{io::Write, ops::RangeInclusive};

use base64::prelude::{BASE64_STANDARD, Engine};
use fast_qr::{
    ECL, ModuleType, QRBuilder, QRCode,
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
        let (code, gap) = self.encode(text)?;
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
        let Some(Gap { top, left, side }) = gap else { return Ok(svg) };
        // Half a module stays blank all round.
        let (x, y, side) = (self.margin + left, self.margin + top, side - 1);
        let logo = format!(
            r#"<image x="{x}.5" y="{y}.5" width="{side}" height="{side}" href="{logo_url}"/></svg>"#
        );
        Ok(svg.replacen("</svg>", &logo, 1))
    }

    /// Each module gets the same whole number of pixels, and those left over widen the margin.
    fn png(&self, text: &str) -> Result<Vec<u8>> {
        let ((code, gap), size) = (self.encode(text)?, self.size.unwrap_or(USUAL_PNG_SIZE));
        let modules = code.size + 2 * self.margin;
        let scale = size / modules;
        if scale < MIN_PIXELS_PER_MODULE {
            return Err(Error::invalid(
                "size",
                msg!("at-least", min = MIN_PIXELS_PER_MODULE * modules),
            ));
        }
        let logo = self.logo.as_ref().map(|logo| Picture::from_png(&logo.png)).transpose()?;
        let border = (size - code.size * scale) / 2;
        let logo = logo.zip(gap).map(|(logo, gap)| {
            let logo = logo.scaled_to((gap.side - 1) * scale);
            let start = |module: usize, length: usize| {
                border + module * scale + (gap.side * scale - length) / 2
            };
            (start(gap.left, logo.width), start(gap.top, logo.height), logo)
        });
        let module = |at: usize| Some(at.checked_sub(border)? / scale).filter(|&at| at < code.size);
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
            if let Some((left, top, logo)) = &logo
                && (*top..top + logo.height).contains(&y)
            {
                for (x, pixel) in line[*left..][..logo.width].iter_mut().enumerate() {
                    let [red, green, blue, opacity] = logo.pixel(x, y - top);
                    *pixel = self.background.under(Colour([red, green, blue]), opacity).0;
                }
            }
            lines.write_all(line.as_flattened())?;
        }
        lines.finish().map_err(Error::internal)?;
        writer.finish().map_err(Error::internal)?;
        Ok(file)
    }

    /// A logo gets a gap, which the strongest error correction makes up for.
    fn encode(&self, text: &str) -> Result<(QRCode, Option<Gap>)> {
        let build = |level| QRBuilder::new(text).ecl(level).build();
        if self.logo.is_none() {
            return Ok((build(ECL::M).map_err(Error::internal)?, None));
        }
        let no_room = || Error::invalid("logo", msg!("qr-no-room"));
        let mut code = build(ECL::H).map_err(|_| no_room())?;
        let gap = Gap::within(&code).ok_or_else(no_room)?;
        gap.modules().for_each(|(row, column)| code[row][column].set(false));
        Ok((code, Some(gap)))
    }
}

/// The square of modules that is left blank for a logo.
#[derive(Clone, Copy)]
struct Gap {
    top: usize,
    left: usize,
    side: usize,
}

impl Gap {
    /// Up to a quarter of the code's width, and as near the middle as the marks allow that scanners
    /// find their way by. Larger codes have one in the very middle.
    fn within(code: &QRCode) -> Option<Self> {
        // Odd, like the code's own side.
        let sides = (5..=(code.size / 4) | 1).rev().step_by(2);
        let mut gaps = sides.flat_map(|side| {
            let left = (code.size - side) / 2;
            (left..code.size - side).map(move |top| Self { top, left, side })
        });
        gaps.find(|gap| {
            gap.modules().all(|(row, column)| code[row][column].module_type() == ModuleType::Data)
        })
    }

    /// Each one's row and column.
    fn modules(self) -> impl Iterator<Item = (usize, usize)> {
        let Self { top, left, side } = self;
        (top..top + side).flat_map(move |row| (left..left + side).map(move |column| (row, column)))
    }
}
