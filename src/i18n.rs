//! Text for people, in each supported language. The words are in `locales/`.

use std::{borrow::Cow, fmt};

use fluent_templates::{LanguageIdentifier, Loader, fluent_bundle::FluentValue};

fluent_templates::static_loader! {
    static LOCALES = {
        locales: "./locales",
        fallback_language: "en",
        // Isolation marks around arguments would end up in JSON and in terminals.
        customise: |bundle| bundle.set_use_isolating(false),
    };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    English,
    Chinese,
    French,
    German,
    Japanese,
    Portuguese,
    Spanish,
}

impl Language {
    /// The languages that have every message.
    pub const ALL: [Self; 2] = [Self::English, Self::Chinese];

    /// The languages that have only what visitors can meet.
    pub const FOR_VISITORS: [Self; 5] =
        [Self::French, Self::German, Self::Japanese, Self::Portuguese, Self::Spanish];

    /// The language among [`Self::ALL`] for a BCP 47 tag.
    pub fn from_tag(tag: &str) -> Option<Self> {
        Self::from_visitors_tag(tag).filter(|language| Self::ALL.contains(language))
    }

    /// Any supported language for a BCP 47 tag, going by its first part.
    pub fn from_visitors_tag(tag: &str) -> Option<Self> {
        let primary = tag.split('-').next()?;
        let mut languages = Self::ALL.into_iter().chain(Self::FOR_VISITORS);
        languages.find(|language| language.tag()[..2].eq_ignore_ascii_case(primary))
    }

    pub fn tag(self) -> &'static str {
        self.description().0
    }

    /// The language's name in that language.
    pub fn name(self) -> &'static str {
        self.description().1
    }

    fn description(self) -> (&'static str, &'static str) {
        match self {
            Self::English => ("en", "English"),
            Self::Chinese => ("zh-CN", "简体中文"),
            Self::French => ("fr", "Français"),
            Self::German => ("de", "Deutsch"),
            Self::Japanese => ("ja", "日本語"),
            Self::Portuguese => ("pt", "Português"),
            Self::Spanish => ("es", "Español"),
        }
    }

    fn identifier(self) -> LanguageIdentifier {
        self.tag().parse().unwrap_or_default()
    }
}

/// A sentence that is not in any language yet. Make one with [`msg!`](crate::msg).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    id: Cow<'static, str>,
    arguments: Vec<(&'static str, String)>,
}

impl Message {
    pub fn new(id: impl Into<Cow<'static, str>>) -> Self {
        Self { id: id.into(), arguments: Vec::new() }
    }

    /// Text that reads the same in every language, such as a library's own explanation.
    pub fn verbatim(text: impl fmt::Display) -> Self {
        Self::new("verbatim").with("text", text)
    }

    pub fn with(mut self, name: &'static str, value: impl fmt::Display) -> Self {
        self.arguments.push((name, value.to_string()));
        self
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The sentence, or its ID if no language has it.
    pub fn translate(&self, language: Language) -> String {
        self.try_translate(language).unwrap_or_else(|| self.id.to_string())
    }

    pub fn try_translate(&self, language: Language) -> Option<String> {
        let arguments = self
            .arguments
            .iter()
            .map(|(name, value)| (Cow::Borrowed(*name), FluentValue::from(value.as_str())))
            .collect();
        LOCALES.try_lookup_with_args(&language.identifier(), &self.id, &arguments)
    }
}

/// The message in English.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.translate(Language::English))
    }
}

/// Makes a [`Message`](crate::i18n::Message): `msg!("too-long", max = 128)`.
#[macro_export]
macro_rules! msg {
    ($id:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::i18n::Message::new($id)$(.with(stringify!($name), $value))*
    };
}
