//! What a caller may say about a link, and the checks on it. Creating and editing share both.

use serde::{Deserialize, Deserializer};
use utoipa::ToSchema;

use super::{
    Link,
    routing::{MAX_SPLITS, REDIRECT_STATUSES, Split},
    rule::{MAX_RULES, Rule},
};
use crate::{
    Error, Result,
    model::{
        site::Site,
        slug::{encode_path, parse_slug},
        text,
        time::Time,
    },
    msg,
};

pub const MAX_TITLE_CHARS: usize = 1000;
pub const MAX_TAG_CHARS: usize = 100;
pub const MAX_TAGS: usize = 50;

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
    /// Let every user see the link and its statistics.
    pub shared: Option<bool>,
    pub disabled: Option<bool>,
    #[serde(deserialize_with = "clearable")]
    pub starts_at: Option<Option<Time>>,
    #[serde(deserialize_with = "clearable")]
    pub expires_at: Option<Option<Time>>,
    /// End the link after this many people.
    #[serde(deserialize_with = "clearable")]
    #[schema(minimum = 1)]
    pub max_clicks: Option<Option<i64>>,
    /// Visitors must type this.
    #[serde(deserialize_with = "clearable")]
    pub password: Option<Option<String>>,
    /// Where visitors go once the link has expired or is used up.
    #[serde(deserialize_with = "clearable")]
    pub fallback_url: Option<Option<String>>,
    /// Add the visitor's query string to the target.
    pub forward_query: Option<bool>,
    /// Add what follows `/{code}/` to the target's path.
    pub forward_path: Option<bool>,
    /// 301, 302 (the default), 307 or 308.
    pub redirect_status: Option<u16>,
    /// Up to 100; the first match wins.
    #[serde(deserialize_with = "clearable")]
    pub rules: Option<Option<Vec<Rule>>>,
    /// Two to twenty targets that share the visitors whom no rule matched.
    #[serde(deserialize_with = "clearable")]
    pub splits: Option<Option<Vec<Split>>>,
}

/// Tells a null, `Some(None)`, from a field that was left out, `None`.
pub fn clearable<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

impl LinkFields {
    pub fn for_url(url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..Self::default() }
    }

    /// Checks the fields and sets them on `link`. The password is left to the caller: hashing is slow.
    pub fn apply(&self, link: &mut Link, site: &Site) -> Result<()> {
        if let Some(url) = &self.url {
            link.url = site.target("url", url)?;
        }
        if let Some(slug) =
            self.slug.as_ref().filter(|it| link.code.is_empty() || **it != link.code)
        {
            link.code = parse_slug(slug)?;
            link.typed = true;
            // Behind a proxy that strips the base path, `/s/s` would arrive as the base path.
            if site.base_url.path().strip_prefix('/') == Some(&encode_path(&link.code)) {
                return Err(Error::invalid("slug", msg!("slug-reserved")));
            }
        }
        if let Some(title) = &self.title {
            link.title = text::prose("title", title.as_deref().unwrap_or(""), MAX_TITLE_CHARS)?;
        }
        if let Some(tags) = &self.tags {
            link.tags = parse_tags(tags.as_deref().unwrap_or_default())?;
        }
        link.shared = self.shared.unwrap_or(link.shared);
        link.disabled = self.disabled.unwrap_or(link.disabled);
        self.apply_limits(link)?;
        self.apply_routing(link, site)
    }

    fn apply_limits(&self, link: &mut Link) -> Result<()> {
        link.starts_at = self.starts_at.unwrap_or(link.starts_at);
        link.expires_at = self.expires_at.unwrap_or(link.expires_at);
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

    fn apply_routing(&self, link: &mut Link, site: &Site) -> Result<()> {
        let routing = &mut link.routing;
        routing.forward_query = self.forward_query.unwrap_or(routing.forward_query);
        routing.forward_path = self.forward_path.unwrap_or(routing.forward_path);
        routing.redirect_status = self.redirect_status.unwrap_or(routing.redirect_status);
        if !REDIRECT_STATUSES.contains(&routing.redirect_status) {
            let message = msg!("not-one-of", choices = "301, 302, 307, 308");
            return Err(Error::invalid("redirect_status", message));
        }
        if let Some(url) = &self.fallback_url {
            let checked = url.as_deref().map(|url| site.target("fallback_url", url));
            routing.fallback_url = checked.transpose()?;
        }
        if let Some(rules) = &self.rules {
            routing.rules = check_rules(rules.as_deref().unwrap_or_default(), site)?;
        }
        if let Some(splits) = &self.splits {
            routing.splits = check_splits(splits.as_deref().unwrap_or_default(), site)?;
        }
        Ok(())
    }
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

/// Tags as people type them in one field: joined by commas.
pub fn split_tags(input: &str) -> Vec<String> {
    input.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(String::from).collect()
}

pub fn parse_tags(inputs: &[String]) -> Result<Vec<String>> {
    let mut tags = inputs.iter().map(|tag| parse_tag("tags", tag)).collect::<Result<Vec<_>>>()?;
    tags.sort_unstable();
    tags.dedup();
    at_most("tags", tags.len(), MAX_TAGS)?;
    Ok(tags)
}

fn check_rules(rules: &[Rule], site: &Site) -> Result<Vec<Rule>> {
    at_most("rules", rules.len(), MAX_RULES)?;
    let check = |(position, rule): (usize, &Rule)| {
        rule.when.check(&format!("rules[{position}].when"))?;
        let url = site.target(&format!("rules[{position}].url"), &rule.url)?;
        Ok(Rule { when: rule.when.clone(), url })
    };
    rules.iter().enumerate().map(check).collect()
}

fn check_splits(splits: &[Split], site: &Site) -> Result<Vec<Split>> {
    at_most("splits", splits.len(), MAX_SPLITS)?;
    if splits.len() == 1 {
        return Err(Error::invalid("splits", msg!("split-alone")));
    }
    let check = |(position, split): (usize, &Split)| {
        if split.weight == 0 {
            let field = format!("splits[{position}].weight");
            return Err(Error::invalid(&field, msg!("at-least", min = 1)));
        }
        let url = site.target(&format!("splits[{position}].url"), &split.url)?;
        Ok(Split { url, weight: split.weight })
    };
    splits.iter().enumerate().map(check).collect()
}

/// Refuses a list of more than `max` entries.
pub fn at_most(field: &str, count: usize, max: usize) -> Result<()> {
    if count > max { Err(Error::invalid(field, msg!("too-many", max = max))) } else { Ok(()) }
}
