//! Referrers, grouped as people think of them.

use std::{collections::HashMap, sync::LazyLock};

use super::referrer::plain_host;

/// Each source with its hosts, and the package names of its Android apps. A host stands for its
/// subdomains too, and the longest that fits wins. `*` is any country's ending, such as `co.uk`.
const SOURCES: &[(&str, &str)] = &[
    // Mail
    ("AOL Mail", "mail.aol.com com.aol.mobile.aolapp"),
    ("Fastmail", "fastmail.com com.fastmail.app"),
    (
        "Gmail",
        "mail.google.* inbox.google.* gmail.com com.google.android.gm com.google.android.gm.lite",
    ),
    ("GMX", "gmx.* de.gmx.mobile.android.mail"),
    ("Mail.ru", "e.mail.ru click.mail.ru touch.mail.ru ru.mail.mailapp"),
    ("Naver Mail", "mail.naver.com com.nhn.android.mail"),
    ("NetEase Mail", "mail.163.com mail.126.com com.netease.mail"),
    (
        "Outlook",
        "outlook.com outlook.live.com mail.live.com outlook.office.com outlook.office365.com outlook.cloud.microsoft com.microsoft.office.outlook",
    ),
    ("Proton Mail", "mail.proton.me protonmail.com ch.protonmail.android"),
    ("QQ Mail", "mail.qq.com exmail.qq.com com.tencent.androidqqmail"),
    ("Samsung Email", "com.samsung.android.email.provider"),
    ("Yahoo Mail", "mail.yahoo.* com.yahoo.mobile.client.android.mail"),
    ("Yandex Mail", "mail.yandex.* ru.yandex.mail"),
    ("Zoho Mail", "mail.zoho.*"),
    // Search
    ("Baidu", "baidu.com com.baidu.searchbox"),
    ("Bing", "bing.com com.microsoft.bing"),
    ("Brave Search", "search.brave.com"),
    ("DuckDuckGo", "duckduckgo.com"),
    ("Ecosia", "ecosia.org"),
    ("Google", "google.* com.google.android.googlequicksearchbox"),
    ("Kagi", "kagi.com"),
    ("Naver", "naver.com com.nhn.android.search"),
    ("Qwant", "qwant.com"),
    ("Sogou", "sogou.com"),
    ("Startpage", "startpage.com"),
    ("Yahoo", "yahoo.*"),
    ("Yandex", "yandex.* ya.ru ru.yandex.searchplugin"),
    // Assistants
    ("ChatGPT", "chatgpt.com chat.openai.com com.openai.chatgpt"),
    ("Claude", "claude.ai com.anthropic.claude"),
    ("Copilot", "copilot.microsoft.com"),
    ("DeepSeek", "deepseek.com"),
    ("Gemini", "gemini.google.*"),
    ("Perplexity", "perplexity.ai ai.perplexity.app.android"),
    // Social networks and chat
    ("Bilibili", "bilibili.com b23.tv tv.danmaku.bili"),
    ("Bluesky", "bsky.app xyz.blueskyweb.app"),
    ("Discord", "discord.com discordapp.com com.discord"),
    ("Facebook", "facebook.com fb.com fb.me com.facebook.katana com.facebook.lite"),
    ("Hacker News", "news.ycombinator.com"),
    ("Instagram", "instagram.com com.instagram.android"),
    ("LINE", "line.me jp.naver.line.android"),
    ("LinkedIn", "linkedin.com lnkd.in com.linkedin.android"),
    ("Messenger", "messenger.com com.facebook.orca"),
    (
        "Microsoft Teams",
        "teams.microsoft.com teams.live.com teams.cloud.microsoft teams.cdn.office.net com.microsoft.teams",
    ),
    ("Pinterest", "pinterest.* pin.it com.pinterest"),
    ("Reddit", "reddit.com redd.it com.reddit.frontpage"),
    ("Slack", "slack.com com.slack"),
    ("Snapchat", "snapchat.com com.snapchat.android"),
    ("Telegram", "t.me telegram.org org.telegram.messenger org.telegram.messenger.web"),
    ("Threads", "threads.net threads.com com.instagram.barcelona"),
    ("TikTok", "tiktok.com com.zhiliaoapp.musically com.ss.android.ugc.trill"),
    ("VK", "vk.com vk.ru com.vkontakte.android"),
    ("WeChat", "weixin.qq.com wx.qq.com wechat.com com.tencent.mm"),
    ("Weibo", "weibo.com weibo.cn t.cn com.sina.weibo"),
    ("WhatsApp", "whatsapp.com wa.me l.wl.co com.whatsapp com.whatsapp.w4b"),
    ("X", "x.com t.co twitter.com com.twitter.android"),
    ("YouTube", "youtube.com youtu.be com.google.android.youtube"),
    ("Zhihu", "zhihu.com com.zhihu.android"),
    // Others that have many hosts, or share one with a search engine
    ("GitHub", "github.com com.github.android"),
    ("Google Calendar", "calendar.google.* com.google.android.calendar"),
    ("Google Chat", "chat.google.*"),
    ("Google Classroom", "classroom.google.*"),
    ("Google Docs", "docs.google.* drive.google.* com.google.android.apps.docs"),
    ("Google Groups", "groups.google.*"),
    ("Google News", "news.google.* com.google.android.apps.magazines"),
    ("Google Play", "play.google.* com.android.vending"),
    ("Google Sites", "sites.google.*"),
    ("Medium", "medium.com com.medium.reader"),
    ("Wikipedia", "wikipedia.org org.wikipedia"),
];

static BY_HOST: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let hosts =
        SOURCES.iter().flat_map(|&(name, hosts)| hosts.split(' ').map(move |it| (it, name)));
    hosts.collect()
});

/// The source of a [`plain_host`]. One that we do not know is its own, without a prefix for phones.
pub fn of_host(host: &str) -> &str {
    let host = host.strip_suffix('.').unwrap_or(host);
    let anywhere = without_ending(host).map(|name| format!("{name}.*")).unwrap_or_default();
    let known = [host, &anywhere].into_iter().find_map(|host| {
        let mut wider = std::iter::successors(Some(host), |it| Some(it.split_once('.')?.1));
        wider.find_map(|host| BY_HOST.get(host).copied())
    });
    known.or_else(|| host.strip_prefix("m.").filter(|rest| rest.contains('.'))).unwrap_or(host)
}

/// The source that somebody means by its name, in any letter case, or by one of its hosts.
pub fn parse(text: &str) -> String {
    let named = SOURCES.iter().find(|source| source.0.eq_ignore_ascii_case(text));
    named.map_or_else(|| of_host(&plain_host(text)).into(), |source| source.0.into())
}

/// What stands before `.com`, `.net`, `.de`, `.co.uk` or `.com.br`.
fn without_ending(host: &str) -> Option<&str> {
    let (rest, last) = host.rsplit_once('.')?;
    match last.len() {
        2 => rest.strip_suffix(".co").or_else(|| rest.strip_suffix(".com")).or(Some(rest)),
        _ => matches!(last, "com" | "net").then_some(rest),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_are_grouped_and_lookalikes_are_not() {
        for (source, hosts) in [
            ("X", "t.co x.com mobile.twitter.com com.twitter.android"),
            ("Google", "google.com google.de google.co.uk images.google.com.br google.com."),
            ("Gmail", "mail.google.com com.google.android.gm"),
            ("Yahoo Mail", "mail.yahoo.com jp.mg5.mail.yahoo.co.jp"),
            ("Yahoo", "search.yahoo.co.jp"),
            ("Facebook", "l.facebook.com lm.facebook.com"),
            ("blog.example", "blog.example m.blog.example"),
        ] {
            hosts.split(' ').for_each(|host| assert_eq!(of_host(host), source, "{host}"));
            assert_eq!(parse(&source.to_uppercase()), source);
        }
        for own in
            ["notgoogle.com", "google.evil.com", "x.com.example", "at.co", "m.me", "com.a.app"]
        {
            assert_eq!(of_host(own), own);
        }
    }
}
