//! What a caller may say about a link, and the checks on it. Creating and editing share both.

use serde::{Deserialize, Deserializer};
use utoipa::ToSchema;

use super::{
    Link, MAX_LINK_BYTES,
    card::Card,
    external_id::parse_external_id,
    metadata::Metadata,
    options::{OptionValue, Options, with_options},
    routing::REDIRECT_STATUSES,
    rule::{MAX_RULES, MAX_SPLITS, Rule, Split},
    sharing::Sharing,
    template,
};
use crate::{
    Error, Kind, Result,
    i18n::Message,
    model::{
        json::clearable,
        site::Site,
        slug::{encode_path, parse_slug},
        text,
        time::{SECOND, Time},
    },
    msg,
};

pub const MAX_TITLE_CHARS: usize = 1000;
pub const MAX_TAG_CHARS: usize = 100;
pub const MAX_TAGS: usize = 50;

/// A hundred years.
const MAX_EXPIRES_IN: i64 = 36_525 * 24 * 60 * 60;

macro_rules! declare_fields {
    ($(#[doc = $meaning:tt] $name:ident: $type:ty = $default:expr,)+) => {
        /// A link's fields. In an edit, a field that is left out stays as it is. Null clears a field
        /// that can be empty, and leaves any other as it is.
        #[derive(Clone, Default, Deserialize, ToSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct LinkFields {
            /// The target, up to 32 KiB.
            #[schema(example = "https://example.com/a/long/address")]
            pub url: Option<String>,
            /// A chosen code, up to 128 characters. In an edit, the old code stays as an alias.
            pub slug: Option<String>,
            /// Only when creating: a registered domain.
            pub domain: Option<String>,
            /// Only when creating: answer with an existing plain link to the same target, if there is one.
            pub reuse: Option<bool>,
            /// Only when creating: cut the generated code to this length.
            #[schema(minimum = 4, maximum = 255)]
            pub code_length: Option<u8>,
            #[serde(deserialize_with = "clearable")]
            pub title: Option<Option<String>>,
            #[serde(deserialize_with = "clearable")]
            pub tags: Option<Option<Vec<String>>>,
            /// Your own name for the link, of up to 255 characters. No two links of one owner share it.
            #[serde(deserialize_with = "clearable")]
            pub external_id: Option<Option<String>>,
            #[serde(deserialize_with = "clearable")]
            pub metadata: Option<Option<Metadata>>,
            /// The name of the user to hand the link over to. Only an administrator may create a link
            /// for somebody else.
            #[serde(deserialize_with = "clearable")]
            pub owner: Option<Option<String>>,
            /// Let every user see the link and its statistics. False also ends `team_edit`.
            pub shared: Option<bool>,
            /// Let every member edit the link. It implies `shared`.
            pub team_edit: Option<bool>,
            pub disabled: Option<bool>,
            #[serde(deserialize_with = "clearable")]
            pub starts_at: Option<Option<Time>>,
            #[serde(deserialize_with = "clearable")]
            pub expires_at: Option<Option<Time>>,
            /// In place of `expires_at`: end the link this many seconds from now.
            #[schema(minimum = 1)]
            pub expires_in: Option<i64>,
            /// End the link after this many people.
            #[serde(deserialize_with = "clearable")]
            #[schema(minimum = 1)]
            pub max_clicks: Option<Option<i64>>,
            /// Visitors must type this.
            #[serde(deserialize_with = "clearable")]
            pub password: Option<Option<String>>,
            $(
                #[doc = $meaning]
                #[serde(deserialize_with = "option")]
                pub $name: Option<$type>,
            )+
        }

        impl LinkFields {
            /// Sets one of the [`OPTIONS`](super::options::OPTIONS) from a cell's or a flag's text.
            pub fn set_option(&mut self, name: &str, text: &str) -> serde_json::Result<()> {
                match name {
                    $(stringify!($name) => self.$name = Some(<$type>::from_text(text)?),)+
                    _ => return Err(serde::de::Error::unknown_field(name, &[])),
                }
                Ok(())
            }

            fn set_options_of(&self, link: &mut Link) {
                $(if let Some(value) = &self.$name {
                    link.options.$name.clone_from(value);
                })+
            }
        }
    };
}

with_options!(declare_fields);

fn option<'de, T: OptionValue, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    Ok(Option::deserialize(deserializer)?.or_else(T::empty))
}

impl LinkFields {
    pub fn for_url(url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..Self::default() }
    }

    pub fn with_sharing(self, sharing: Option<Sharing>) -> Self {
        let (shared, team_edit) = sharing.map(Sharing::flags).unzip();
        Self { shared, team_edit, ..self }
    }

    /// Checks the fields and sets them on `link`. The password and the owner, which take time to
    /// hash and to find, are left to the caller.
    pub fn apply(&self, link: &mut Link, site: &Site) -> Result<()> {
        let before = link.clone();
        // A target that the link has already is no obstacle to an edit, even if it is blocked by now.
        let target = |field: &str, url: &String| match before.targets().any(|it| it == url) {
            true if !url.is_empty() => Ok(url.clone()),
            _ => site.target(field, url),
        };
        if let Some(url) = &self.url {
            link.url = target("url", url)?;
        }
        if let Some(slug) =
            self.slug.as_ref().filter(|it| link.code.is_empty() || **it != link.code)
        {
            link.code = parse_slug(slug)?;
            link.typed = true;
            site.refuse_code_of_file(&link.domain, &link.code)?;
            // Behind a proxy that strips the base path, `/s/s` would arrive as the base path.
            let path = format!("/{}", encode_path(&link.code));
            if !site.base_url.path().is_empty() && site.base_url.strip_path(&path).is_some() {
                return Err(Error::invalid("slug", msg!("slug-reserved")));
            }
        }
        if let Some(title) = &self.title {
            link.title = text::prose("title", title.as_deref().unwrap_or(""), MAX_TITLE_CHARS)?;
        }
        if let Some(tags) = &self.tags {
            link.tags = parse_tags(tags.as_deref().unwrap_or_default())?;
        }
        if let Some(id) = &self.external_id {
            link.external_id = id.as_deref().map(parse_external_id).transpose()?;
        }
        if let Some(metadata) = &self.metadata {
            link.metadata.clone_from(metadata);
        }
        link.set_sharing(link.sharing().changed_by(self.shared, self.team_edit));
        link.disabled = self.disabled.unwrap_or(link.disabled);
        self.apply_limits(link)?;
        self.set_options_of(link);
        check_options(&mut link.options, target)?;
        if link.options.template {
            if link.options.fallback_url.as_deref().is_some_and(template::has_placeholders) {
                return Err(Error::invalid("fallback_url", msg!("template-in-fallback")));
            }
            for (position, url) in link.targets().enumerate() {
                template::check(&link.field_of_target(position), url, site)?;
            }
        }
        let has_grown = link.weight() > before.weight() || link.code != before.code;
        if has_grown && link.weight() > MAX_LINK_BYTES {
            return Err(too_heavy());
        }
        Ok(())
    }

    fn apply_limits(&self, link: &mut Link) -> Result<()> {
        link.starts_at = self.starts_at.unwrap_or(link.starts_at);
        link.expires_at = self.expires_at.unwrap_or(link.expires_at);
        if let Some(seconds) = self.expires_in {
            if self.expires_at.flatten().is_some() {
                return Err(Error::invalid("expires_in", msg!("expires-twice")));
            }
            if !(1..=MAX_EXPIRES_IN).contains(&seconds) {
                let message = msg!("between", min = 1, max = MAX_EXPIRES_IN);
                return Err(Error::invalid("expires_in", message));
            }
            // A link that has no ID yet is being made now.
            let now = if link.id == 0 { link.created_at } else { Time::now() };
            link.expires_at = Some(now.plus(seconds * SECOND));
        }
        if link.starts_at.zip(link.expires_at).is_some_and(|(start, end)| end <= start) {
            return Err(Error::invalid("expires_at", msg!("ends-before-start")));
        }
        if let Some(max_clicks) = self.max_clicks {
            if max_clicks.is_some_and(|max| max < 1) {
                return Err(Error::invalid("max_clicks", msg!("at-least", min = 1)));
            }
            if link.max_clicks.is_none() {
                link.used_clicks = link.clicks;
            }
            link.max_clicks = max_clicks;
        }
        Ok(())
    }
}

pub fn too_heavy() -> Error {
    Error::new(Kind::Invalid, msg!("link-too-large", max = MAX_LINK_BYTES >> 20))
}

/// Checks the options, and puts their targets into the form that is stored.
fn check_options(
    options: &mut Options,
    target: impl Fn(&str, &String) -> Result<String>,
) -> Result<()> {
    let Options { fallback_url, redirect_status, rules, splits, card, .. } = options;
    *card = card.as_ref().map(Card::checked).transpose()?.flatten();
    if !REDIRECT_STATUSES.contains(redirect_status) {
        let message = msg!("not-one-of", choices = "301, 302, 307, 308");
        return Err(Error::invalid("redirect_status", message));
    }
    if let Some(url) = fallback_url {
        *url = target("fallback_url", url)?;
    }
    at_most("rules", rules.len(), MAX_RULES, msg!("too-many-rules"))?;
    for (position, Rule { when, url }) in rules.iter_mut().enumerate() {
        when.check(&format!("rules[{position}].when"))?;
        *url = target(&format!("rules[{position}].url"), url)?;
    }
    at_most("splits", splits.len(), MAX_SPLITS, msg!("too-many-arms"))?;
    if splits.len() == 1 {
        return Err(Error::invalid("splits", msg!("split-alone")));
    }
    for (position, Split { url, weight }) in splits.iter_mut().enumerate() {
        if *weight == 0 {
            let field = format!("splits[{position}].weight");
            return Err(Error::invalid(&field, msg!("at-least", min = 1)));
        }
        *url = target(&format!("splits[{position}].url"), url)?;
    }
    Ok(())
}

/// A tag is lower case, so that `News` and `news` are one, and has no comma, which joins tags.
pub fn parse_tag(field: &str, input: &str) -> Result<String> {
    let tag = text::fold(text::line(field, input, MAX_TAG_CHARS)?);
    // Folding can lengthen it.
    text::limit(field, &tag, MAX_TAG_CHARS)?;
    if tag.contains(',') {
        return Err(Error::invalid(field, msg!("tag-comma")));
    }
    Ok(tag)
}

/// Tags as people type them in one field: joined by commas, as any keyboard writes them.
pub fn split_tags(input: &str) -> Vec<String> {
    input
        .split([',', '，', '、', '､', '،'])
        .map(str::trim)
        .filter(|tag| !tag.is_empty())
        .map(String::from)
        .collect()
}

pub fn parse_tags(inputs: &[String]) -> Result<Vec<String>> {
    let mut tags = inputs.iter().map(|tag| parse_tag("tags", tag)).collect::<Result<Vec<_>>>()?;
    tags.sort_unstable();
    tags.dedup();
    at_most("tags", tags.len(), MAX_TAGS, msg!("too-many-tags"))?;
    tags.shrink_to_fit();
    Ok(tags)
}

/// Refuses a list of more than `max` entries. The refusal names what was counted, and is given `max`.
pub fn at_most(field: &str, count: usize, max: usize, refusal: Message) -> Result<()> {
    if count > max { Err(Error::invalid(field, refusal.with("max", max))) } else { Ok(()) }
}
