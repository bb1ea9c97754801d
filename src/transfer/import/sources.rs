//! Tells from the names of a file's columns which program wrote it, and what each column holds.

use crate::model::{
    link::options::{Declaration, OPTIONS},
    named::named_enum,
};

named_enum! {
    /// The program that wrote a file, or its shape if that is not known.
    #[derive(Default)]
    Program {
        Snowlink = "snowlink",
        Shlink = "shlink",
        Yourls = "yourls",
        Bitly = "bitly",
        Dub = "dub",
        Kutt = "kutt",
        Chhoto = "chhoto",
        Table = "table",
        #[default]
        List = "list",
    }
}

/// The first source that has all of its names among the columns wrote the file.
const SIGNATURES: &[(Program, &[&str])] = &[
    (Program::Snowlink, &["code", "shorturl", "url", "createdat"]),
    (Program::Shlink, &["longurl", "shortcode"]),
    (Program::Shlink, &["longurl", "shorturl"]),
    (Program::Yourls, &["keyword", "url"]),
    (Program::Yourls, &["source", "target"]),
    (Program::Bitly, &["bitlink"]),
    (Program::Bitly, &["link", "destinationurl"]),
    (Program::Dub, &["shortlink", "destinationurl"]),
    (Program::Kutt, &["address", "target"]),
    (Program::Chhoto, &["shortlink", "longlink"]),
];

/// Declares [`Field`] and the names of each, best first. A column goes to the first field that
/// wants it: `link` is the target only where no better column is.
macro_rules! fields {
    ($($field:ident: $($name:literal)+,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Field { $($field,)+ }

        const NAMES: &[(Field, &[&str])] = &[$((Field::$field, &[$($name),+]),)+];
    };
}

fields! {
    Url: "longurl" "destinationurl" "longlink" "originalurl" "targeturl" "target" "destination"
        "url" "urls" "link" "links" "website" "网址" "链接",
    Code: "code" "shortcode" "keyword" "slug" "customslug" "alias" "key" "backhalf",
    ShortUrl: "shorturl" "shortlink" "bitlink" "link" "short",
    CustomLinks: "customlink" "custombitlink" "customlinks" "custombitlinks",
    Domain: "domain",
    Title: "title" "description" "notes" "name" "标题",
    Tags: "tags" "tag" "标签",
    Created: "createdat" "datecreated" "created" "createddate" "creationdate" "timestamp" "date",
    Starts: "startsat" "validsince" "metavalidsince",
    Expires: "expiresat" "expirein" "expirytime" "validuntil" "expires" "expiry" "expiration"
        "expirydate" "expirationdate" "metavaliduntil",
    Clicks: "clicks" "visits" "hits" "visitcount" "engagements" "totalclicks" "clickcount"
        "visitscount" "visitssummarytotal",
    MaxClicks: "maxclicks" "maxvisits" "metamaxvisits",
    UsedClicks: "usedclicks",
    Guarded: "guarded" "protected" "passwordprotected" "haspassword",
    Password: "password",
    PasswordHash: "passwordhash",
    Banned: "banned",
    Disabled: "disabled",
    Status: "status",
    Shared: "shared",
    TeamEdit: "teamedit",
    Aliases: "aliases",
    TypedCodes: "typedcodes",
    Owner: "owner",
    Deleted: "deleted",
    ExternalId: "externalid",
    Metadata: "metadata",
}

#[derive(Clone, Debug, Default)]
pub(super) struct Columns {
    pub source: Program,
    columns: [Option<usize>; NAMES.len()],
    /// Each of a link's options is read from the column that has its name.
    options: [Option<usize>; OPTIONS.len()],
    names: Vec<String>,
}

impl Columns {
    pub fn of<'a>(header: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<String> = header.into_iter().map(|name| name.trim().into()).collect();
        let plain_names: Vec<String> = names.iter().map(|name| plain(name)).collect();
        let find = |name: &&str| plain_names.iter().position(|it| it == name);
        let signature = SIGNATURES.iter().find(|(_, all)| all.iter().all(|it| find(it).is_some()));
        let source = signature.map_or(Program::Table, |(source, _)| *source);

        let mut layout = Self { source, names, ..Self::default() };
        layout.options = std::array::from_fn(|at| find(&&*plain(OPTIONS[at].name)));
        for (field, names) in NAMES {
            // Words that mean a code only in these programs' files.
            let special: &[&str] = match (field, source) {
                (Field::Code, Program::Yourls) => &["source"],
                (Field::Code, Program::Kutt) => &["address"],
                _ => &[],
            };
            let column = names.iter().chain(special).filter_map(find).find(|&at| !layout.uses(at));
            layout.columns[*field as usize] = column;
        }
        layout
    }

    /// A list: one column, of targets.
    pub fn list() -> Self {
        Self { source: Program::List, ..Self::of(["url"]) }
    }

    pub fn with_url_in(mut self, column: usize) -> Self {
        self.columns[Field::Url as usize] = Some(column);
        self
    }

    pub fn column(&self, field: Field) -> Option<usize> {
        self.columns[field as usize]
    }

    /// The options that the file has, each with its column.
    pub fn options(&self) -> impl Iterator<Item = (&'static Declaration, usize)> {
        OPTIONS.iter().zip(self.options).filter_map(|(option, column)| Some((option, column?)))
    }

    pub fn uses(&self, column: usize) -> bool {
        self.columns.contains(&Some(column)) || self.options.contains(&Some(column))
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn known_columns(&self) -> usize {
        self.columns.iter().chain(&self.options).flatten().count()
    }

    pub fn ignored(&self) -> impl Iterator<Item = &String> {
        let unused = self.names.iter().enumerate().filter(|(at, _)| !self.uses(*at));
        unused.map(|(_, name)| name).filter(|name| !name.is_empty())
    }
}

/// A name without case, spacing or punctuation, nor a remark such as `(optional)`.
fn plain(name: &str) -> String {
    let letters = name.chars().take_while(|&c| c != '(').filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}
