//! Tells from the names of a file's columns which program wrote it, and what each column holds.

use super::mapping::{Mapping, Role};
use crate::{
    i18n::Message,
    model::{
        link::options::{Declaration, OPTIONS},
        named::named_enum,
    },
    msg,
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
        Polr = "polr",
        Table = "table",
        #[default]
        List = "list",
    }
}

/// The first source that has all of its names among the columns wrote the file.
const SIGNATURES: &[(Program, &[&str])] = &[
    (Program::Snowlink, &["code", "shorturl", "url", "createdat"]),
    (Program::Polr, &["longurl", "shorturl", "secretkey"]),
    (Program::Polr, &["longurl", "shorturl", "isdisabled"]),
    (Program::Shlink, &["longurl", "shortcode"]),
    (Program::Shlink, &["longurl", "shorturl"]),
    (Program::Yourls, &["keyword", "url"]),
    (Program::Yourls, &["source", "target"]),
    (Program::Yourls, &["clicktime", "shorturl"]),
    (Program::Bitly, &["bitlink"]),
    (Program::Bitly, &["link", "destinationurl"]),
    (Program::Dub, &["shortlink", "destinationurl"]),
    (Program::Dub, &["shortlink", "key", "url"]),
    (Program::Kutt, &["address", "target"]),
    (Program::Chhoto, &["shortlink", "longlink"]),
];

/// A file with all the names of one of these is a log, whose rows are clicks.
const LOG_SIGNATURES: &[&[&str]] =
    &[&["clicktime"], &["referrer", "useragent"], &["referer", "useragent"]];

/// Names that a file may as well give to the short link as to its target.
const VAGUE_TARGETS: [&str; 5] = ["url", "urls", "link", "links", "链接"];

/// Declares [`Field`], with its own name and then those that columns give it, best first. A column
/// goes to the first field that wants it: `link` is the target only where no better column is.
macro_rules! fields {
    ($($field:ident = $own:literal: $($name:literal)+,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Field { $($field,)+ }

        const NAMES: &[(Field, &str, &[&str])] = &[$((Field::$field, $own, &[$($name),+]),)+];
    };
}

fields! {
    Url = "url": "longurl" "destinationurl" "longlink" "originalurl" "targeturl" "target"
        "destination" "long" "url" "urls" "link" "links" "website" "网址" "链接",
    Title = "title": "title" "description" "notes" "name" "标题",
    Tags = "tags": "tags" "tag" "标签",
    Created = "created_at": "createdat" "datecreated" "created" "createddate" "creationdate"
        "timestamp" "date",
    Starts = "starts_at": "startsat" "validsince" "metavalidsince",
    Expires = "expires_at": "expiresat" "expirein" "expirytime" "validuntil" "expires" "expiry"
        "expiration" "expirydate" "expirationdate" "metavaliduntil",
    Clicks = "clicks": "clicks" "visits" "hits" "visitcount" "engagements" "totalclicks"
        "clickcount" "visitscount" "visitssummarytotal" "visitstotal",
    MaxClicks = "max_clicks": "maxclicks" "maxvisits" "metamaxvisits",
    UsedClicks = "used_clicks": "usedclicks",
    Guarded = "guarded": "guarded" "protected" "passwordprotected" "haspassword" "isprotected",
    Password = "password": "password" "secretkey" "passcode",
    PasswordHash = "password_hash": "passwordhash",
    Banned = "banned": "banned" "isbanned" "bannedat",
    Disabled = "disabled": "disabled" "isdisabled" "disabledat" "blocked" "isblocked" "inactive",
    Enabled = "enabled": "enabled" "isenabled" "active" "isactive",
    Status = "status": "status",
    Shared = "shared": "shared",
    TeamEdit = "team_edit": "teamedit",
    CustomLinks = "custom_links": "customlink" "custombitlink" "customlinks" "custombitlinks",
    Aliases = "aliases": "aliases",
    TypedCodes = "typed_codes": "typedcodes",
    Owner = "owner": "owner",
    Deleted = "deleted": "deleted" "isdeleted" "deletedat",
    ExternalId = "external_id": "externalid",
    Metadata = "metadata": "metadata",
    HasRules = "has_rules": "hasrules" "hasredirectrules" "devicelongurls" "geo" "ios" "android",
    Crawlable = "crawlable": "crawlable",
    LostRules = "lost_rules": "lostrules",
    // Both links and clicks have these three.
    Code = "code": "code" "shortcode" "keyword" "slug" "customslug" "alias" "key" "backhalf",
    ShortUrl = "short_url": "shorturl" "shortlink" "bitlink" "link" "short" "visitedurl",
    Domain = "domain": "domain",
    ClickTime = "click_time": "clicktime" "clickedat" "date" "time" "timestamp" "at" "createdat",
    Referrer = "referrer": "referrer" "referer",
    Agent = "user_agent": "useragent",
    Address = "ip_address": "ipaddress" "ip",
    Country = "country": "countrycode" "country",
    Region = "region": "regionname" "region",
    City = "city": "cityname" "city",
}

impl Field {
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|it| it.0)
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    pub fn belongs_in(self, is_log: bool) -> bool {
        if is_log { self >= Self::Code } else { self < Self::ClickTime }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Columns {
    pub source: Program,
    pub is_log: bool,
    /// The target's column has one of the [`VAGUE_TARGETS`], or a name that says nothing.
    pub target_is_vague: bool,
    /// It was picked from several with URLs.
    pub target_is_guessed: bool,
    names: Vec<String>,
    /// By column. Each of a link's options is read from the column that has its name.
    roles: Vec<Option<Role>>,
    /// By field, for the sake of speed.
    columns: Vec<Option<usize>>,
}

impl Columns {
    pub fn of<'a>(header: impl IntoIterator<Item = &'a str>, mapping: &Mapping) -> Self {
        let names: Vec<String> = header.into_iter().map(|name| name.trim().into()).collect();
        let plain_names: Vec<String> = names.iter().map(|name| plain(name)).collect();
        let find = |name: &&str| plain_names.iter().position(|it| it == name);
        let has_all = |names: &[&str]| names.iter().all(|name| find(name).is_some());
        let signature = SIGNATURES.iter().find(|(_, names)| has_all(names));
        let source = signature.map_or(Program::Table, |(source, _)| *source);
        let is_log = LOG_SIGNATURES.iter().any(|names| has_all(names))
            && !mapping.settles(Role::Field(Field::Url));

        let (roles, columns) = (vec![None; names.len()], vec![None; NAMES.len()]);
        let mut layout = Self { source, is_log, roles, columns, ..Self::default() };
        for (role, _, column) in mapping.choices(&names) {
            column.into_iter().for_each(|column| layout.assign(column, role));
        }
        let mut offer = |role, names: &mut dyn Iterator<Item = &&str>| {
            let column = names.filter_map(find).find(|&at| !layout.uses(at));
            column.filter(|_| !mapping.settles(role)).inspect(|&it| layout.assign(it, role))
        };
        for (at, option) in OPTIONS.iter().enumerate().filter(|_| !is_log) {
            let dubs: &[&str] = if option.name == "fallback_url" { &["expiredurl"] } else { &[] };
            offer(Role::Option(at), &mut [&*plain(option.name)].iter().chain(dubs));
        }
        let mut target_is_vague = false;
        for &(field, _, names) in NAMES.iter().filter(|it| it.0.belongs_in(is_log)) {
            // Words that mean a code only in these programs' files.
            let special: &[&str] = match (field, source) {
                (Field::Code, Program::Yourls) => &["source"],
                (Field::Code, Program::Kutt) => &["address"],
                _ => &[],
            };
            let column = offer(Role::Field(field), &mut names.iter().chain(special));
            let is_vague = |at: usize| VAGUE_TARGETS.contains(&&*plain_names[at]);
            target_is_vague |= field == Field::Url && column.is_some_and(is_vague);
        }
        Self { names, target_is_vague, ..layout }
    }

    fn assign(&mut self, column: usize, role: Role) {
        self.roles[column] = Some(role);
        if let Role::Field(field) = role {
            self.columns[field as usize] = Some(column);
        }
    }

    /// A list: one column, of targets.
    pub fn list() -> Self {
        Self { source: Program::List, ..Self::of(["url"], &Mapping::default()) }
    }

    pub fn with_url_in(mut self, column: usize, target_is_guessed: bool) -> Self {
        self.assign(column, Role::Field(Field::Url));
        Self { target_is_vague: true, target_is_guessed, ..self }
    }

    pub fn column(&self, field: Field) -> Option<usize> {
        self.columns.get(field as usize).copied().flatten()
    }

    /// The options that the file has, each with its column.
    pub fn options(&self) -> impl Iterator<Item = (&'static Declaration, usize)> {
        self.roles.iter().enumerate().filter_map(|(column, role)| match role {
            Some(Role::Option(at)) => Some((&OPTIONS[*at], column)),
            _ => None,
        })
    }

    pub fn role(&self, column: usize) -> Option<Role> {
        self.roles.get(column).copied().flatten()
    }

    pub fn uses(&self, column: usize) -> bool {
        self.role(column).is_some()
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What a caller can call a column: its name if that tells it apart, and else its number.
    pub fn label(&self, column: usize) -> String {
        let name = &self.names[column];
        let is_own = !name.is_empty() && !self.names[..column].contains(name);
        if is_own && name.len() <= 200 { name.clone() } else { format!("#{}", column + 1) }
    }

    /// What closes links in the program that wrote the file, and has no column.
    pub fn omission(&self) -> Option<Message> {
        let lacks =
            |fields: &[Field]| !self.is_log && fields.iter().all(|&it| self.column(it).is_none());
        match self.source {
            Program::Yourls | Program::Dub | Program::Kutt
                if lacks(&[Field::Password, Field::Guarded]) =>
            {
                Some(msg!("import-no-passwords"))
            }
            Program::Shlink if lacks(&[Field::Expires]) => Some(msg!("import-no-limits")),
            _ => None,
        }
    }

    /// Whether rows with these columns can be read at all.
    pub fn is_usable(&self) -> bool {
        self.is_log || self.column(Field::Url).is_some()
    }

    pub fn known_columns(&self) -> usize {
        self.roles.iter().flatten().count()
    }

    /// The columns that have no role, and of which the caller has said nothing.
    pub fn unread(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|&column| !self.uses(column))
    }

    pub fn ignored(&self) -> impl Iterator<Item = &String> {
        let names = self.names.iter().zip(&self.roles);
        // Only in our own exports is an owner known to be a user's name.
        let is_read = |role: Role| match role {
            Role::Field(Field::Owner) => self.source == Program::Snowlink,
            role => role != Role::Ignored,
        };
        let unused = names.filter(move |(_, role)| !role.is_some_and(is_read));
        unused.map(|(name, _)| name).filter(|name| !name.is_empty())
    }
}

/// A name without case, spacing or punctuation, nor a remark such as `(optional)`.
pub(super) fn plain(name: &str) -> String {
    let letters = name.chars().take_while(|&c| c != '(').filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}
