//! What a `User-Agent` header says about a visitor.
//!
//! The variants' names are stored with every click. Version 0.1 stored their positions, which its
//! conversion relies on, so add new ones at the end.

use std::sync::LazyLock;

use crate::model::named::named_enum;

/// Longer user agents and referrers are cut here. Real ones stay under 400 bytes.
const MAX_HEADER_BYTES: usize = 512;

named_enum! {
    Device {
        Other = "other",
        Desktop = "desktop",
        Mobile = "mobile",
        Tablet = "tablet",
    }
}

named_enum! {
    System {
        Other = "Other",
        Windows = "Windows",
        MacOs = "macOS",
        Linux = "Linux",
        Android = "Android",
        Ios = "iOS",
        ChromeOs = "ChromeOS",
        HarmonyOs = "HarmonyOS",
    }
}

named_enum! {
    Browser {
        Other = "Other",
        Chrome = "Chrome",
        Safari = "Safari",
        Firefox = "Firefox",
        Edge = "Edge",
        Opera = "Opera",
        Samsung = "Samsung Internet",
        InternetExplorer = "Internet Explorer",
        Yandex = "Yandex",
        Vivaldi = "Vivaldi",
        DuckDuckGo = "DuckDuckGo",
        Uc = "UC Browser",
        Qq = "QQ Browser",
        Huawei = "Huawei Browser",
        Xiaomi = "Xiaomi Browser",
        WebView = "In-app browser",
        Facebook = "Facebook",
        Instagram = "Instagram",
        WeChat = "WeChat",
        TikTok = "TikTok",
        LinkedIn = "LinkedIn",
        Snapchat = "Snapchat",
        Line = "LINE",
        KakaoTalk = "KakaoTalk",
        GoogleApp = "Google app",
        YandexApp = "Yandex app",
        WhatsApp = "WhatsApp",
        Naver = "Naver",
        Threads = "Threads",
    }
}

/// The first match wins, so each browser stands before those whose tokens it also sends.
const BROWSERS: &[(Browser, &[&str])] = &[
    (Browser::Threads, &[" Barcelona ", "MetaIAB Threads"]),
    (Browser::Instagram, &["Instagram ", "MetaIAB Instagram"]),
    (Browser::WhatsApp, &["WA4A/", "WAiOS/", "WhatsApp"]),
    (Browser::Facebook, &["FBAN/", "FBAV/", "FB_IAB/", "MetaIAB"]),
    (Browser::WeChat, &["MicroMessenger/"]),
    (Browser::TikTok, &["musical_ly", "BytedanceWebview", "trill_"]),
    (Browser::LinkedIn, &["[LinkedInApp]"]),
    (Browser::Snapchat, &["Snapchat/"]),
    (Browser::Line, &[" Line/"]),
    (Browser::KakaoTalk, &["KAKAOTALK"]),
    (Browser::GoogleApp, &["GSA/", "GoogleApp/"]),
    (Browser::YandexApp, &["YaApp_", "YaSearchBrowser/", "YaSearchApp/", "YandexSearch/"]),
    (Browser::Naver, &["NAVER("]),
    (Browser::Edge, &["Edg/", "EdgA/", "EdgiOS/", "Edge/"]),
    (Browser::Opera, &["OPR/", "OPT/", "OPX/", "OPiOS/", "Opera"]),
    (Browser::Samsung, &["SamsungBrowser/"]),
    (Browser::Yandex, &["YaBrowser/"]),
    (Browser::Vivaldi, &["Vivaldi/"]),
    (Browser::DuckDuckGo, &["DuckDuckGo/", "Ddg/"]),
    (Browser::Uc, &["UCBrowser/"]),
    (Browser::Qq, &["QQBrowser/"]),
    (Browser::Huawei, &["HuaweiBrowser/"]),
    (Browser::Xiaomi, &["MiuiBrowser/"]),
    (Browser::Firefox, &["Firefox/", "FxiOS/"]),
    (Browser::WebView, &["; wv)"]),
    (Browser::Chrome, &["Chrome/", "CriOS/"]),
    (Browser::Safari, &["Safari/"]),
    (Browser::WebView, &["Mobile/"]),
    (Browser::InternetExplorer, &["Trident/", "MSIE "]),
];

const SYSTEMS: &[(System, &[&str])] = &[
    (System::HarmonyOs, &["HarmonyOS", "OpenHarmony", "; OHOS "]),
    (System::Android, &["Android"]),
    (System::Ios, &["iPhone", "iPad", "iPod"]),
    (System::Windows, &["Windows"]),
    (System::ChromeOs, &["CrOS"]),
    (System::MacOs, &["Macintosh"]),
    (System::Linux, &["Linux", "X11"]),
];

/// Every browser names one of these. Scripts and most previewers name none.
const ENGINES: &[&str] = &["AppleWebKit", "Gecko", "Trident/", "MSIE ", "Opera", "Lynx/", "Links "];

/// This list is from 2022, but newer ones fit worse: `iscrawl` finds fewer bots and takes more people for
/// them, and `crawler-user-agents` lists the in-app browsers of Facebook and Instagram.
static KNOWN_BOTS: LazyLock<isbot::Bots> = LazyLock::new(isbot::Bots::default);

/// How a crawler that the list does not know yet gives itself away.
const CRAWLER_HABITS: &[&str] = &[
    "http://",
    "https://",
    "mailto:",
    "; compatible;",
    "bot/",
    "Bot/",
    "pider",
    "rawler",
    "Monitor",
    "Scan",
    "Synthetic",
    "Playwright",
];

/// Checkers and agents that drive a whole browser, and that the list does not know either.
const ROBOTS_IN_BROWSERS: &str = "Assetnote|CookieHub|Devin/|Functionize|GeedoShop|Ghost Inspector|\
    GoogleAdSense|GTmetrix|Hardenize|Hotjar|LinkTiger|Manus-User|MarketGoo|PlayStore-Google|PrintFriendly|\
    SecurityHeaders|Selenium|Silktide|TagInspector|ThousandEyes|preview-tool|scraping|sitecrawl";

/// Apps and phones whose names look like a crawler's, to the habits or to the list.
const HARMLESS_NAMES: &[&str] =
    &["CamScanner", "QRScanner", "BarcodeScanner", "SogouSearch", "SogouMobile", "CUBOT"];

/// Office and Outlook fetch a link themselves to check it, and only then hand it to the browser.
const LINK_CHECKERS: &[&str] =
    &["ms-office", "MSOffice", "Microsoft Office", "Microsoft Outlook", "Outlook-Express"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Client {
    pub device: Device,
    pub system: System,
    pub browser: Browser,
    /// A crawler, a chat preview or a script.
    pub bot: bool,
}

impl Client {
    pub fn classify(user_agent: &str) -> Self {
        let has = |tokens: &[&str]| tokens.iter().any(|token| user_agent.contains(token));
        let browser = BROWSERS.iter().find(|it| has(it.1)).map_or(Browser::Other, |it| it.0);
        // An iPad passes for a Mac, but its apps still say that they are mobile.
        let is_ipad = has(&["iPad"]) || has(&["Macintosh"]) && has(&["Mobile/"]);
        let system = SYSTEMS.iter().find(|it| has(it.1)).map_or(System::Other, |it| it.0);
        let system = if is_ipad { System::Ios } else { system };
        let device = match system {
            _ if has(&["SMART-TV", "SmartTV", " TV", "Xbox", "PlayStation"]) => Device::Other,
            _ if is_ipad || has(&["Tablet;"]) => Device::Tablet,
            System::HarmonyOs if has(&["(PC;", "(X11;"]) => Device::Desktop,
            _ if has(&["Mobi", "iPhone", "Opera Mini"]) => Device::Mobile,
            System::Android | System::HarmonyOs => Device::Tablet,
            System::Other => Device::Other,
            _ => Device::Desktop,
        };
        let suspect = without_harmless_names(user_agent);
        let bot = !has(ENGINES)
            || CRAWLER_HABITS.iter().any(|habit| suspect.contains(habit))
            || ROBOTS_IN_BROWSERS.split('|').any(|name| user_agent.contains(name))
            || has(LINK_CHECKERS)
            || KNOWN_BOTS.is_bot(&suspect);
        Self { device, system, browser, bot }
    }
}

fn without_harmless_names(user_agent: &str) -> String {
    let words = user_agent.split_inclusive(' ');
    let is_harmless = |word: &&str| HARMLESS_NAMES.iter().any(|name| word.contains(name));
    words.filter(|word| !is_harmless(word)).collect()
}

/// The part of a header that is kept.
pub fn clip(header: &[u8]) -> &[u8] {
    &header[..header.len().min(MAX_HEADER_BYTES)]
}

/// The part of a referrer that is kept.
pub fn without_query(referrer: &[u8]) -> &[u8] {
    clip(referrer).split(|byte| matches!(byte, b'?' | b'#')).next().unwrap_or_default()
}

/// A header as text that any database and terminal can take, unless it is empty.
pub fn printable(header: &[u8]) -> Option<String> {
    (!header.is_empty()).then(|| String::from_utf8_lossy(header).replace(char::is_control, " "))
}
