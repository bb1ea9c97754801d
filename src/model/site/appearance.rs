//! How the pages that visitors see look.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::{
    Result,
    model::{colour::Colour, link::fields::at_most, picture::Picture, target::Target, text},
    msg,
};

pub const MAX_FOOTER_LINKS: usize = 8;
const MAX_NAME_CHARS: usize = 100;
const MAX_URL_CHARS: usize = 2000;

/// A larger logo is scaled down to this many pixels.
const LOGO_SIDE: usize = 512;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Appearance {
    /// Who runs this server.
    pub name: Option<String>,
    /// The colour of buttons and links.
    pub accent: Option<Colour>,
    /// Up to eight.
    pub footer_links: Vec<FooterLink>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FooterLink {
    pub label: String,
    /// An http, https, mailto or tel address.
    pub url: String,
}

impl Appearance {
    /// The same in the form that is stored, if nothing is wrong with it.
    pub fn checked(&self) -> Result<Self> {
        let name = self.name.as_deref().filter(|name| !name.trim().is_empty());
        let name = name.map(|name| text::line("name", name, MAX_NAME_CHARS)).transpose()?;
        at_most(
            "footer_links",
            self.footer_links.len(),
            MAX_FOOTER_LINKS,
            msg!("too-many-footer-links"),
        )?;
        let links = self.footer_links.iter().enumerate().map(|(at, link)| link.checked(at));
        let footer_links = links.collect::<Result<_>>()?;
        Ok(Self { name: name.map(String::from), accent: self.accent, footer_links })
    }
}

impl FooterLink {
    /// The name of a field of the link at `position`.
    pub fn field(position: usize, name: &str) -> String {
        format!("footer_links[{position}].{name}")
    }

    fn checked(&self, position: usize) -> Result<Self> {
        let label = text::line(&Self::field(position, "label"), &self.label, MAX_NAME_CHARS)?;
        let field = &Self::field(position, "url");
        let schemes = ["http", "https", "mailto", "tel"].map(String::from);
        let url = Target::parse(field, text::line(field, &self.url, MAX_URL_CHARS)?, &schemes)?;
        Ok(Self { label: label.into(), url: url.into_string() })
    }
}

#[derive(Clone, Debug)]
pub struct Logo {
    pub png: Bytes,
    /// Differs from one logo to the next, so that browsers may keep each for good.
    pub version: String,
}

impl Logo {
    /// Draws an uploaded picture anew, so that nothing else in its file is ever served.
    pub fn from_upload(file: &[u8]) -> Result<Self> {
        let picture = Picture::from_png(file).map_err(|error| error.at("logo"))?;
        let side = picture.width.max(picture.height).min(LOGO_SIDE);
        picture.scaled_to(side).to_png().map(Self::new)
    }

    pub fn new(png: Vec<u8>) -> Self {
        let version = Sha256::digest(&png)[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        Self { png: png.into(), version }
    }
}
