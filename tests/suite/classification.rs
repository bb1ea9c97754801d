//! User agents in the shapes that current programs send. The expected classes are model-labelled.

use snowlink::model::click::client::{
    Browser as B, Client,
    Device::{Desktop, Mobile, Tablet},
    System::{Android, ChromeOs, HarmonyOs, Ios, Linux, MacOs, Windows},
};

const WINDOWS: &str = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/149.0.0.0 Safari/537.36";
const IPHONE: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko)";
const ANDROID: &str = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko)";
const WEBVIEW: &str = "Mozilla/5.0 (Linux; Android 15; SM-S928B Build/AP3A.240905.015.A2; wv) AppleWebKit/537.36 (KHTML, like Gecko) Version/4.0 Chrome/148.0.7778.120 Mobile Safari/537.36";
const MAC: &str = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/26.1 Safari/605.1.15";

#[test]
fn browsers_and_in_app_browsers_are_people() {
    let people = [
        (WINDOWS, "", B::Chrome, Windows, Desktop),
        (WINDOWS, " Edg/149.0.0.0", B::Edge, Windows, Desktop),
        (WINDOWS, " OPR/130.0.0.0", B::Opera, Windows, Desktop),
        (MAC, "", B::Safari, MacOs, Desktop),
        (MAC, " Ddg/26.1", B::DuckDuckGo, MacOs, Desktop),
        (
            "Mozilla/5.0 (X11; Linux x86_64; rv:146.0) Gecko/20100101 Firefox/146.0",
            "",
            B::Firefox,
            Linux,
            Desktop,
        ),
        (
            "Mozilla/5.0 (X11; CrOS x86_64 14541.0.0) AppleWebKit/537.36 (KHTML, like Gecko)",
            " Chrome/149.0.0.0 Safari/537.36",
            B::Chrome,
            ChromeOs,
            Desktop,
        ),
        (
            "Mozilla/5.0 (Android 15; Mobile; rv:146.0) Gecko/146.0 Firefox/146.0",
            "",
            B::Firefox,
            Android,
            Mobile,
        ),
        (
            "Mozilla/5.0 (Linux; Android 13; CUBOT KingKong 9) AppleWebKit/537.36 (KHTML, like Gecko)",
            " Chrome/140.0.0.0 Mobile Safari/537.36",
            B::Chrome,
            Android,
            Mobile,
        ),
        (ANDROID, " Chrome/149.0.0.0 Mobile Safari/537.36", B::Chrome, Android, Mobile),
        (ANDROID, " Chrome/149.0.0.0 Safari/537.36", B::Chrome, Android, Tablet),
        (
            ANDROID,
            " SamsungBrowser/29.0 Chrome/136.0.0.0 Mobile Safari/537.36",
            B::Samsung,
            Android,
            Mobile,
        ),
        (IPHONE, " Version/26.1 Mobile/15E148 Safari/604.1", B::Safari, Ios, Mobile),
        (IPHONE, " CriOS/149.0.7827.45 Mobile/15E148 Safari/604.1", B::Chrome, Ios, Mobile),
        (IPHONE, " FxiOS/146.0 Mobile/15E148 Safari/605.1.15", B::Firefox, Ios, Mobile),
        (IPHONE, " GSA/400.0.839523231 Mobile/15E148 Safari/604.1", B::GoogleApp, Ios, Mobile),
        (IPHONE, " Mobile/15E148", B::WebView, Ios, Mobile),
        (
            IPHONE,
            " Mobile/22G86 [FBAN/FBIOS;FBAV/540.0.0.44.68;FBDV/iPhone16,2;FBMD/iPhone;FBSN/iOS;FBLC/en_US]",
            B::Facebook,
            Ios,
            Mobile,
        ),
        (
            IPHONE,
            " Mobile/22G86 Instagram 408.0.0.28.77 (iPhone16,2; iOS 18_6; en_US; en; scale=3.00; 1290x2796)",
            B::Instagram,
            Ios,
            Mobile,
        ),
        (
            IPHONE,
            " Mobile/15E148 MicroMessenger/8.0.64(0x1800402b) NetType/WIFI Language/zh_CN",
            B::WeChat,
            Ios,
            Mobile,
        ),
        (IPHONE, " Mobile/15E148 [LinkedInApp]/9.32.1021", B::LinkedIn, Ios, Mobile),
        (IPHONE, " Mobile/15E148 Safari Line/15.18.0", B::Line, Ios, Mobile),
        (
            IPHONE,
            " Version/18.6 Mobile/15E148 Snapchat/13.66.0.42 (like Safari/8621.3.11.10.3, panda)",
            B::Snapchat,
            Ios,
            Mobile,
        ),
        (IPHONE, " Mobile/22G86 Twitter for iPhone/11.38", B::WebView, Ios, Mobile),
        (IPHONE, " Mobile/15E148 [Pinterest/iOS]", B::WebView, Ios, Mobile),
        (WEBVIEW, " CamScanner/6.90.0", B::WebView, Android, Mobile),
        (WEBVIEW, " SogouSearch Android1.0 version3.0", B::WebView, Android, Mobile),
        (WEBVIEW, " Instagram 408.0 Android (34/14; CUBOT; P80)", B::Instagram, Android, Mobile),
        (WEBVIEW, " IABMV/1 MetaIAB Facebook", B::Facebook, Android, Mobile),
        (WEBVIEW, " MetaIAB Instagram", B::Instagram, Android, Mobile),
        (WEBVIEW, " GoogleApp/16.2", B::GoogleApp, Android, Mobile),
        (WEBVIEW, " YaApp_Android/25.70.1 YaSearchBrowser/25.70.1", B::YandexApp, Android, Mobile),
        (WEBVIEW, " WA4A/2.26.30.97", B::WhatsApp, Android, Mobile),
        (IPHONE, " Mobile/15E148 [WAiOS/2.26.31]", B::WhatsApp, Ios, Mobile),
        (WEBVIEW, " NAVER(inapp; search; 2000; 12.10.1)", B::Naver, Android, Mobile),
        (
            "Mozilla/5.0 (PC; OpenHarmony 6.1; Windows NT 10.0) AppleWebKit/537.36 (KHTML, like Gecko)",
            " Chrome/132.0.0.0 Safari/537.36 ArkWeb/6.1.0.130 HuaweiBrowser/6.1.7.302",
            B::Huawei,
            HarmonyOs,
            Desktop,
        ),
        (
            "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko)",
            " Mobile/15E148",
            B::WebView,
            Ios,
            Tablet,
        ),
        (WEBVIEW, "", B::WebView, Android, Mobile),
        (WEBVIEW, " [FB_IAB/FB4A;FBAV/540.0.0.49.148;]", B::Facebook, Android, Mobile),
        (
            WEBVIEW,
            " musical_ly_2024207030 JsSdk/1.0 NetType/WIFI AppName/musical_ly BytedanceWebview/d8a21c6",
            B::TikTok,
            Android,
            Mobile,
        ),
        (WEBVIEW, " KAKAOTALK/25.9.2 (INAPP)", B::KakaoTalk, Android, Mobile),
        (
            WEBVIEW,
            " Telegram-Android/12.2.3 (Samsung SM-S928B; Android 15; SDK 35; HIGH)",
            B::WebView,
            Android,
            Mobile,
        ),
    ];
    let wrong = people.into_iter().filter_map(|(start, end, browser, system, device)| {
        let (agent, expected) =
            (format!("{start}{end}"), Client { browser, system, device, bot: false });
        (Client::classify(&agent) != expected)
            .then(|| format!("{agent}: {:?}", Client::classify(&agent)))
    });
    assert_eq!(Vec::from_iter(wrong), Vec::<String>::new());
}

#[test]
fn previewers_crawlers_and_scripts_are_bots() {
    let bots = [
        "",
        "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)",
        "Mozilla/5.0 (compatible; Discordbot/2.0; +https://discordapp.com)",
        "WhatsApp/2.24.20.89 A",
        "TelegramBot (like TwitterBot)",
        "Twitterbot/1.0",
        "facebookexternalhit/1.1 (+http://www.facebook.com/externalhit_uatext.php)",
        "LinkedInBot/1.0 (compatible; Mozilla/5.0; Apache-HttpClient +http://www.linkedin.com)",
        "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_11_1) AppleWebKit/601.2.4 (KHTML, like Gecko) Version/9.0.1 Safari/601.2.4 facebookexternalhit/1.1 Facebot Twitterbot/1.0",
        "Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5 skype-url-preview@microsoft.com",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; Bluesky Cardyb/1.1; +mailto:support@bsky.app) Chrome/120.0.0.0 Safari/537.36",
        "Mastodon/4.5.2 (http.rb/5.3.1; +https://social.example/) Bot",
        "Mozilla/5.0 (Linux; Android 6.0.1; Nexus 5X Build/MMB29P) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/149.0.0.0 Mobile Safari/537.36 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.3; +https://openai.com/gptbot)",
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) HeadlessChrome/149.0.0.0 Safari/537.36",
        "Microsoft Office/16.0 (Windows NT 10.0; Microsoft Outlook 16.0.17928; Pro)",
        "Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 10.0; Trident/7.0; ms-office; MSOffice 16)",
        "Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 10.0; Trident/7.0; Microsoft Outlook 16.0.5266)",
        "Mozilla/4.0 (compatible; ms-office; MSOffice rmj)",
        "Microsoft Office Word 2014",
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/149.0.0.0 Safari/537.36 GTmetrix",
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/149.0.0.0 Safari/537.36 UrlScanner/2",
        "curl/8.5.0",
        "python-requests/2.32.5",
        "Go-http-client/2.0",
    ];
    assert_eq!(
        Vec::from_iter(bots.into_iter().filter(|agent| !Client::classify(agent).bot)),
        [""; 0]
    );
}
