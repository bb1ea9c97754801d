//! What chat and social apps show for a link, and which programs fetch it for them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::options::OptionValue;
use crate::{
    Error, Result,
    model::{target::Target, text},
    msg,
};

const MAX_TITLE_CHARS: usize = 200;
const MAX_DESCRIPTION_CHARS: usize = 1000;
const MAX_IMAGE_CHARS: usize = 2000;

/// Parts of previewers' user agents, in lower case. Apple's Messages and Signal pose as some of these.
const PREVIEWERS: &str = "facebookexternalhit|facebot|twitterbot|linkedinbot|slackbot|discordbot|\
    telegrambot|whatsapp/|skypeuripreview|microsoftpreview|pinterest|redditbot|cardyb|mastodon/|\
    misskey|pleroma|akkoma|synapse|mattermost|rocket.chat|zulip|viber|vkshare|kakaotalk-scrap|\
    snap url preview|snapurlpreview|link preview|linkpreview|unfurl|bluesky|forum onebox|lemmy|friendica|\
    summalybot|tumblr/|xing bot|xing-contenttabreceiver|notion|groupmebot|dingtalkbot|keybasebot|odklbot|valve/steam|opengraph|\
    embedly|iframely|google-pagerenderer|developers.google.com/+/web/snippet";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Card {
    /// Up to 200 characters.
    pub title: Option<String>,
    /// Up to 1,000 characters.
    pub description: Option<String>,
    /// The http or https address of a picture, best of 1200 by 630 pixels.
    pub image: Option<String>,
}

impl Card {
    /// The card in the form that is stored. One that says nothing is none.
    pub fn checked(&self) -> Result<Option<Self>> {
        fn given(part: &Option<String>) -> Option<&str> {
            part.as_deref().filter(|it| !it.trim().is_empty())
        }
        let title = given(&self.title).map(|it| text::line("card.title", it, MAX_TITLE_CHARS));
        let description = given(&self.description).unwrap_or_default();
        let card = Self {
            title: title.transpose()?.map(String::from),
            description: text::prose("card.description", description, MAX_DESCRIPTION_CHARS)?,
            image: given(&self.image).map(parse_image).transpose()?,
        };
        Ok((card != Self::default()).then_some(card))
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        [&self.title, &self.description, &self.image].into_iter().flatten()
    }
}

fn parse_image(input: &str) -> Result<String> {
    let (field, schemes) = ("card.image", ["http", "https"].map(String::from));
    let url = Target::parse(field, text::line(field, input, MAX_IMAGE_CHARS)?, &schemes);
    // A target's errors point to a setting that has no say here.
    let url = url.map_err(|_| Error::invalid(field, msg!("card-image-invalid")))?.into_string();
    // Percent-encoding can lengthen it.
    text::limit(field, &url, MAX_IMAGE_CHARS).map(|()| url)
}

impl OptionValue for Option<Card> {
    fn empty() -> Option<Self> {
        Some(None)
    }

    fn to_text(&self) -> String {
        self.as_ref().map(|card| serde_json::json!(card).to_string()).unwrap_or_default()
    }
}

/// Whether a bot with this user agent fetches links to draw their cards. Ask it only of bots: the
/// same apps' browsers have similar names.
pub fn is_previewer(user_agent: &[u8]) -> bool {
    let user_agent = String::from_utf8_lossy(user_agent).to_ascii_lowercase();
    PREVIEWERS.split('|').any(|name| user_agent.contains(name))
}
