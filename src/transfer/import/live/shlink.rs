//! Reads a running Shlink's domains, links and rules.

use foldhash::HashMap;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use url::Url;

use super::{
    ForeignDomain,
    api::Api,
    listing::{Listing, Object, text},
};
use crate::{
    Kind, Result,
    model::{
        click::client::Device,
        link::{
            rule::{Conditions, Rule},
            shlink::{self, Condition},
        },
        site::placeholders,
    },
    msg,
};

const PAGE_SIZE: &str = "500";
const KEYS: [&str; 2] = ["domain", "shortCode"];

/// One page of a list.
#[derive(Deserialize)]
pub(super) struct List<T> {
    pub data: Vec<T>,
    pub pagination: Pagination,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Pagination {
    pub pages_count: u64,
    pub total_items: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Links {
    short_urls: List<Object>,
}

#[derive(Deserialize)]
struct Domains {
    domains: DomainList,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DomainList {
    data: Vec<Domain>,
    #[serde(default)]
    default_redirects: Redirects,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Domain {
    domain: String,
    is_default: bool,
    #[serde(default)]
    redirects: Redirects,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Redirects {
    base_url_redirect: Option<String>,
    invalid_short_url_redirect: Option<String>,
    regular404_redirect: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rules {
    redirect_rules: Vec<ShlinkRule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ShlinkRule {
    long_url: String,
    #[serde(default)]
    priority: i64,
    conditions: Vec<Condition>,
}

pub(super) struct Shlink {
    pub api: Api,
    version: &'static str,
    /// Shlink before 4.3 does not say which links have rules, and before 4.0 it has none.
    may_have_rules: bool,
    /// By domain, where visitors of a link that has ended go. The default domain's name is empty.
    fallbacks: HashMap<String, String>,
}

impl Shlink {
    pub async fn connect(address: &str, key: &str) -> Result<Self> {
        let api = Api::new(address, "rest", key)?;
        let mut shlink =
            Self { api, version: "v3", may_have_rules: true, fallbacks: HashMap::default() };
        let query = [("itemsPerPage", "1")];
        if let Err(error) = shlink.get::<Links>(&["short-urls"], &query).await {
            // Version 3 of the API came with Shlink 3.3.
            shlink.version = "v2";
            if error.kind != Kind::NotFound
                || shlink.get::<Links>(&["short-urls"], &query).await.is_err()
            {
                return Err(error);
            }
        }
        Ok(shlink)
    }

    pub async fn get<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<T> {
        self.api.get(&[&["rest", self.version], path].concat(), query).await
    }

    /// Also returns the domains whose two kinds of unknown paths lead to different places.
    pub async fn domains(&mut self) -> Result<(Vec<ForeignDomain>, Vec<String>)> {
        let DomainList { data, default_redirects } =
            self.get::<Domains>(&["domains"], &[]).await?.domains;
        let (mut domains, mut merged) = (Vec::new(), Vec::new());
        for Domain { domain: host, is_default, redirects } in data {
            let own_or_default = |kind: fn(&Redirects) -> &Option<String>| {
                kind(&redirects).clone().or_else(|| kind(&default_redirects).clone())
            };
            let invalid = own_or_default(|it| &it.invalid_short_url_redirect);
            let regular = own_or_default(|it| &it.regular404_redirect);
            if invalid.is_some() && regular.is_some() && invalid != regular {
                merged.push(host.clone());
            }
            let name = if is_default { String::new() } else { host.clone() };
            self.fallbacks.extend(invalid.clone().map(|url| (name, url)));
            let root_url = own_or_default(|it| &it.base_url_redirect);
            domains.push(ForeignDomain {
                host,
                is_default,
                root_url,
                not_found_url: invalid.or(regular),
            });
        }
        Ok((domains, merged))
    }

    /// By age, new links go to the end and shift no page. But one that is deleted meanwhile hides
    /// another, and those of one second have no fixed order, so a long list is read again by its codes.
    pub async fn links(&mut self, listing: &mut Listing, on_page: impl Fn(&Listing)) -> Result<()> {
        for order in ["dateCreated-ASC", "shortCode-ASC"] {
            let mut pages = 0;
            for page in 1.. {
                let query =
                    [("page", &*page.to_string()), ("itemsPerPage", PAGE_SIZE), ("orderBy", order)];
                let List { data, pagination } =
                    self.get::<Links>(&["short-urls"], &query).await?.short_urls;
                let is_last = data.is_empty() || page >= pagination.pages_count;
                (listing.total, pages) = (pagination.total_items, page);
                for link in data {
                    if listing.lacks(&link, KEYS) {
                        let link = self.with_fallback(link);
                        listing.add(&self.with_rules(link).await?, KEYS)?;
                    }
                }
                on_page(listing);
                if is_last {
                    break;
                }
            }
            if pages == 1 {
                break;
            }
        }
        Ok(())
    }

    /// Where Shlink sends the link's visitors while it is not valid.
    pub fn not_found_url(&self, link: &Object) -> Option<String> {
        let url = self.fallbacks.get(text(link, "domain"))?;
        let own = Url::parse(text(link, "shortUrl")).ok()?;
        Some(placeholders::fill(url, super::host_of(&own), own.path()).to_string())
    }

    /// Shlink treats a link that has expired or is used up as an unknown code.
    fn with_fallback(&self, mut link: Object) -> Object {
        let has = |limit| link.get("meta").is_some_and(|meta| !meta[limit].is_null());
        if (has("validUntil") || has("maxVisits"))
            && let Some(url) = self.not_found_url(&link)
        {
            link.insert("fallbackUrl".into(), url.into());
        }
        link
    }

    /// The link with its rules in our form, and with the reason for each that has none.
    async fn with_rules(&mut self, mut link: Object) -> Result<Object> {
        let has_rules = link.remove("hasRedirectRules").and_then(|it| it.as_bool());
        let mut rules = device_rules(link.remove("deviceLongUrls"));
        if has_rules.unwrap_or(self.may_have_rules) {
            let path = ["short-urls", text(&link, "shortCode"), "redirect-rules"];
            let domain = Some(("domain", text(&link, "domain"))).filter(|it| !it.1.is_empty());
            match self.get::<Rules>(&path, domain.as_slice()).await {
                Ok(Rules { redirect_rules }) => rules = redirect_rules,
                Err(error) if error.kind != Kind::NotFound => return Err(error),
                Err(_) if has_rules.is_none() => self.may_have_rules = false,
                Err(error) => _ = link.insert("lostRules".into(), error.to_string().into()),
            }
        }
        rules.sort_by_key(|rule| rule.priority);
        let (mut kept, mut lost) = (Vec::new(), Vec::new());
        for (ShlinkRule { long_url, conditions, .. }, number) in rules.into_iter().zip(1..) {
            match shlink::read("", &conditions).and_then(|when| when.check("").map(|()| when)) {
                Ok(when) => {
                    // To Shlink, a tablet is mobile too.
                    let tablets = (when.device == Some(Device::Mobile))
                        .then(|| Conditions { device: Some(Device::Tablet), ..when.clone() });
                    let rule = |when| Rule { when, url: long_url.clone() };
                    kept.extend([when].into_iter().chain(tablets).map(rule));
                }
                Err(error) => {
                    lost.push(
                        msg!("import-rule-lost", number = number, cause = error.message)
                            .to_string(),
                    );
                }
            }
        }
        link.insert("rules".into(), json!(kept));
        if !lost.is_empty() {
            link.insert("lostRules".into(), lost.join(" ").into());
        }
        Ok(link)
    }
}

/// Shlink 3.5 to 3.7 have a target for each of three kinds of device instead of rules.
fn device_rules(targets: Option<Value>) -> Vec<ShlinkRule> {
    let rule = |(device, url): (&String, &Value)| {
        let conditions = json!([{ "type": "device", "matchValue": device }]);
        serde_json::from_value(json!({ "longUrl": url, "conditions": conditions })).ok()
    };
    targets.iter().filter_map(Value::as_object).flatten().filter_map(rule).collect()
}
