//! Pictures, read from and written to PNG.

use std::io::Cursor;

use png::{ColorType, Transformations};

use crate::{Error, Kind, Result, msg};

/// The most pixels that a picture may have along either side.
pub const MAX_SIDE: usize = 2048;

/// About the most memory that reading a picture takes.
pub const MAX_PICTURE_BYTES: usize = 4 * MAX_SIDE * MAX_SIDE;

pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// Of each pixel, row by row: grey or three colours, and then the opacity.
    samples: Vec<u8>,
    colours: ColorType,
}

impl Picture {
    pub fn from_png(file: &[u8]) -> Result<Self> {
        let unreadable = |_| Error::new(Kind::Invalid, msg!("png-invalid"));
        let mut decoder =
            png::Decoder::new_with_limits(Cursor::new(file), png::Limits { bytes: 4 << 20 });
        decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let (width, height) = decoder.read_header_info().map_err(unreadable)?.size();
        if width.max(height) as usize > MAX_SIDE {
            return Err(Error::new(Kind::Invalid, msg!("png-too-wide", max = MAX_SIDE)));
        }
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let frame = reader.next_frame(&mut samples).map_err(unreadable)?;
        let (width, height) = (frame.width as usize, frame.height as usize);
        Ok(Self { width, height, samples, colours: frame.color_type })
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(self.colours);
        let written = encoder.write_header().and_then(|mut it| it.write_image_data(&self.samples));
        written.map_err(Error::internal)?;
        Ok(file)
    }

    /// Red, green, blue and opacity.
    pub fn pixel(&self, x: usize, y: usize) -> [u8; 4] {
        let count = self.colours.samples();
        match self.samples[(y * self.width + x) * count..][..count] {
            [red, green, blue, opacity] => [red, green, blue, opacity],
            [grey, opacity] => [grey, grey, grey, opacity],
            _ => [0; 4],
        }
    }

    /// The picture in the same proportions, with `side` pixels along its longer side.
    pub fn scaled_to(&self, side: usize) -> Self {
        let scale = |length: usize| (length * side / self.width.max(self.height)).max(1);
        let (width, height) = (scale(self.width), scale(self.height));
        let covered =
            |at: usize, new: usize, old: usize| at * old / new..((at + 1) * old).div_ceil(new);
        let samples = (0..width * height).flat_map(|at| {
            let columns = covered(at % width, width, self.width);
            let rows = covered(at / width, height, self.height);
            average(rows.flat_map(|y| columns.clone().map(move |x| self.pixel(x, y))))
        });
        Self { width, height, samples: samples.collect(), colours: ColorType::Rgba }
    }
}

/// Each pixel counts by its opacity, so that the colour of transparent ones leaves no fringe.
fn average(pixels: impl Iterator<Item = [u8; 4]>) -> [u8; 4] {
    let (mut colour, mut opacity, mut count) = ([0_u64; 3], 0_u64, 0_u64);
    for pixel in pixels.map(|pixel| pixel.map(u64::from)) {
        colour = std::array::from_fn(|at| colour[at] + pixel[at] * pixel[3]);
        (opacity, count) = (opacity + pixel[3], count + 1);
    }
    let [red, green, blue] = colour.map(|sum| (sum / opacity.max(1)) as u8);
    [red, green, blue, (opacity / count.max(1)) as u8]
}
