//! QR codes, as SVG and PNG.

use axum::{
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};
use fast_qr::{
    ECL, QRBuilder, QRCode,
    convert::{Builder, svg::SvgBuilder},
};

use crate::{Error, Result, model::named::named_enum};

/// The blank modules that the standard asks for around a code.
const QUIET_ZONE: usize = 4;

/// A PNG is at least this many pixels wide: enough for print.
const PNG_WIDTH: usize = 1024;

named_enum! {
    #[derive(Default)]
    ImageFormat {
        #[default]
        Svg = "svg",
        Png = "png",
    }
}

fn encode(text: &str) -> Result<QRCode> {
    QRBuilder::new(text).ecl(ECL::M).build().map_err(Error::internal)
}

pub fn svg(text: &str) -> Result<String> {
    let svg = SvgBuilder::default().margin(QUIET_ZONE).to_str(&encode(text)?);
    // Smoothing would draw seams between the modules.
    Ok(svg.replacen("<svg ", r#"<svg shape-rendering="crispEdges" "#, 1))
}

fn png(text: &str) -> Result<Vec<u8>> {
    let code = encode(text)?;
    let modules = code.size + 2 * QUIET_ZONE;
    // A whole number of bytes per module, at one bit a pixel.
    let bytes_per_module = PNG_WIDTH.div_ceil(8 * modules);
    let is_dark = |row: usize, column: usize| {
        let inside = |at: usize| at.checked_sub(QUIET_ZONE).filter(|&at| at < code.size);
        inside(row).zip(inside(column)).is_some_and(|(row, column)| code[row][column].value())
    };
    let mut pixels = Vec::new();
    for row in 0..modules {
        let bytes = (0..modules * bytes_per_module).map(|at| at / bytes_per_module);
        let line: Vec<u8> =
            bytes.map(|column| if is_dark(row, column) { 0 } else { 0xff }).collect();
        pixels.extend(line.repeat(8 * bytes_per_module));
    }

    let (mut file, width) = (Vec::new(), (8 * bytes_per_module * modules) as u32);
    let mut encoder = png::Encoder::new(&mut file, width, width);
    encoder.set_depth(png::BitDepth::One);
    encoder
        .write_header()
        .and_then(|mut it| it.write_image_data(&pixels))
        .map_err(Error::internal)?;
    Ok(file)
}

pub fn response(text: &str, format: ImageFormat) -> Result<Response> {
    Ok(match format {
        ImageFormat::Svg => ([(CONTENT_TYPE, "image/svg+xml")], svg(text)?).into_response(),
        ImageFormat::Png => ([(CONTENT_TYPE, "image/png")], png(text)?).into_response(),
    })
}
