//! Fills a database with links and clicks, through the same services as the server.

use std::{
    fs,
    net::Ipv4Addr,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde::{Deserialize, Serialize};
use snowlink::{
    accounts::NewKey,
    app::App,
    clicks::Visit,
    model::{
        account::{Caller, Role, Scope},
        click::Country,
        link::fields::LinkFields,
        time::{DAY, HOUR, Time},
    },
    store::Opener,
};
use sqlx::Connection;

/// How many links the clicks fall on, and nginx's map holds.
pub const ACTIVE_LINKS: usize = 100_000;

/// At most this many codes, evenly spread over all links, are kept for making requests.
const SAMPLED_LINKS: usize = 2_000_000;

#[derive(Deserialize, Serialize)]
pub struct Data {
    folder: PathBuf,
    /// The build of `snowlink` that is measured.
    #[serde(skip)]
    pub program: PathBuf,
    pub database_url: String,
    pub links: Vec<Stored>,
    /// Has the `admin` scope.
    pub key: String,
    pub admin_cookie: String,
    /// Of a user who owns a tenth of the links.
    pub member_cookie: String,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Stored {
    pub id: i64,
    pub code: String,
    pub url: String,
}

pub async fn new_database(folder: &Path) -> String {
    let Ok(server) = std::env::var("TEST_POSTGRES_URL") else {
        return format!("sqlite://{}", folder.join("bench.db").display());
    };
    let name = format!("bench_{:08x}", rand::random::<u32>());
    let mut admin = sqlx::PgConnection::connect(&server).await.unwrap();
    let create = sqlx::AssertSqlSafe(format!("CREATE DATABASE {name}"));
    sqlx::raw_sql(create).execute(&mut admin).await.unwrap();
    format!("{}/{name}", server.rsplit_once('/').unwrap().0)
}

pub async fn open(database_url: &str) -> Arc<App> {
    let settings = snowlink::cli::settings_from(["--database-url", database_url]).unwrap();
    let app = App::open(settings, Opener::Command).await.unwrap();
    app.ids.borrow_worker().await.unwrap();
    app
}

/// An 80-byte target.
pub fn target(number: usize) -> String {
    format!("https://www.example.com/articles/2027/{number:012}/a-title-of-some-length?ref=1")
}

/// An index below `count`, where the n-th is about as likely as 1/n.
pub fn skewed(random: &mut StdRng, count: usize) -> usize {
    ((count as f64 + 1.0).powf(random.random()) as usize - 1).min(count - 1)
}

/// One of many user agents, the first few being the most usual. One in ten is a bot.
pub fn user_agent(number: usize) -> String {
    let (major, build) = (150 - number / 10 % 20, number / 200);
    let chrome = format!("AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{major}.0.{build}.0");
    let safari =
        format!("AppleWebKit/605.1.15 (KHTML, like Gecko) Version/{}.{build}", major - 124);
    match number % 10 {
        0..=2 => format!("Mozilla/5.0 (Windows NT 10.0; Win64; x64) {chrome} Safari/537.36"),
        3 | 4 => format!("Mozilla/5.0 (Linux; Android 10; K) {chrome} Mobile Safari/537.36"),
        5 | 6 => format!(
            "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) {safari} Mobile/15E148 Safari/604.1"
        ),
        7 => format!("Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) {safari} Safari/605.1.15"),
        8 => format!(
            "Mozilla/5.0 (X11; Linux x86_64; rv:{major}.{build}) Gecko/20100101 Firefox/{major}.{build}"
        ),
        _ => {
            format!("Mozilla/5.0 (compatible; Discordbot/{major}.{build}; +https://discordapp.com)")
        }
    }
}

/// One of many referring pages, on a tenth as many hosts. The first is no referrer at all.
pub fn referrer(number: usize) -> String {
    if number == 0 {
        String::new()
    } else {
        format!("https://site{}.example/post/{number}?s=1", number / 10)
    }
}

impl Data {
    /// Takes the data that an earlier run left in `folder`, or else makes it there.
    pub async fn open(folder: PathBuf, links: usize, clicks: usize) -> Self {
        let path = folder.join(format!("{links}-{clicks}.data"));
        if let Ok(bytes) = fs::read(&path) {
            return postcard::from_bytes(&bytes).unwrap();
        }
        fs::create_dir_all(&folder).unwrap();
        let data = Self::make(folder, links, clicks).await;
        fs::write(path, postcard::to_stdvec(&data).unwrap()).unwrap();
        data
    }

    async fn make(folder: PathBuf, links: usize, clicks: usize) -> Self {
        let started = Instant::now();
        let database_url = new_database(&folder).await;
        let (app, operator) = (open(&database_url).await, Caller::operator());
        let log_in = async |name, role| {
            let user = app.accounts.add_user(&operator, name, role, "benchmark").await.unwrap();
            let token = app.accounts.start_session(&user).await.unwrap();
            (Caller::user(&user), format!("snowlink_session={token}"))
        };
        let (_, admin_cookie) = log_in("admin", Role::Admin).await;
        let (member, member_cookie) = log_in("member", Role::Member).await;
        let key =
            NewKey { name: "benchmark", scopes: &[Scope::Admin], user: None, expires_at: None };
        let (_, key) = app.accounts.create_key(&operator, key).await.unwrap();

        let mut stored = Vec::new();
        let every = links.div_ceil(SAMPLED_LINKS);
        for start in (0..links).step_by(1000) {
            let fields = |number| LinkFields {
                title: Some((number % 2 == 0).then(|| format!("Article number {number}"))),
                tags: Some(
                    (number % 5 == 0)
                        .then(|| vec!["common".into(), format!("topic-{}", number % 495)]),
                ),
                ..LinkFields::for_url(target(number))
            };
            let end = links.min(start + 1000);
            let cut = start + (end - start) / 10;
            for (owner, numbers) in [(&member, start..cut), (&operator, cut..end)] {
                stored.extend(
                    create(&app, owner, numbers.map(fields)).await.into_iter().step_by(every),
                );
            }
        }
        let data = Self {
            folder,
            program: PathBuf::new(),
            database_url,
            links: stored,
            key,
            admin_cookie,
            member_cookie,
        };
        println!("data: {links} links in {:.1?}", started.elapsed());
        let (before, indexing) = (data.bytes().await, Instant::now());
        while app.store.index_words().await.unwrap() {}
        let share = (data.bytes().await - before) as f64 / before as f64;
        println!(
            "data: words indexed in {:.1?}, adding {share:.2} to the disk",
            indexing.elapsed()
        );
        if clicks > 0 {
            let before = data.bytes().await;
            add_clicks(&data, &app, clicks).await;
            let per_click = (data.bytes().await - before) as f64 / clicks as f64;
            let took = started.elapsed();
            println!("data: {clicks} clicks in {took:.0?}, {per_click:.1} bytes of disk each");
        }
        data.vacuum("VACUUM ANALYZE").await;
        app.store.close().await;
        data
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn is_sqlite(&self) -> bool {
        self.database_url.starts_with("sqlite")
    }

    pub async fn bytes(&self) -> i64 {
        self.integer(match self.is_sqlite() {
            true => "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
            false => "SELECT pg_database_size(current_database())",
        })
        .await
    }

    /// Does what PostgreSQL would have done by itself, had the data taken its real time to come.
    pub async fn vacuum(&self, statement: &'static str) {
        if !self.is_sqlite() {
            let mut connection = sqlx::PgConnection::connect(&self.database_url).await.unwrap();
            sqlx::raw_sql(statement).execute(&mut connection).await.unwrap();
        }
    }

    /// Asks the database directly.
    pub async fn integer(&self, query: &'static str) -> i64 {
        if self.is_sqlite() {
            let mut connection = sqlx::SqliteConnection::connect(&self.database_url).await.unwrap();
            sqlx::query_scalar(query).fetch_one(&mut connection).await.unwrap()
        } else {
            let mut connection = sqlx::PgConnection::connect(&self.database_url).await.unwrap();
            sqlx::query_scalar(query).fetch_one(&mut connection).await.unwrap()
        }
    }

    /// Waits until every stored click is in its link's total.
    pub async fn await_totals(&self) {
        let started = Instant::now();
        while self.integer("SELECT count(*) FROM waiting_totals").await > 0 {
            assert!(started.elapsed().as_secs() < 60, "totals were not added");
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }

    /// Makes more links, for one scenario.
    pub async fn add(&self, count: usize, fields: impl Fn(usize) -> LinkFields) -> Vec<Stored> {
        let (app, mut stored) = (open(&self.database_url).await, Vec::new());
        for start in (0..count).step_by(1000) {
            let numbers = start..count.min(start + 1000);
            stored.extend(create(&app, &Caller::operator(), numbers.map(&fields)).await);
        }
        app.store.close().await;
        stored
    }
}

async fn create(app: &App, owner: &Caller, links: impl Iterator<Item = LinkFields>) -> Vec<Stored> {
    let created =
        app.links.create_many(owner, Vec::from_iter(links).into_iter().map(Ok)).await.unwrap();
    let links = created.into_iter().map(|created| created.unwrap().link);
    links.map(|link| Stored { id: link.id, code: link.code, url: link.url }).collect()
}

/// Makes up visits, with user agents, referrers and countries of which a few are common.
pub struct Visitors {
    pub random: StdRng,
    agents: Vec<String>,
    referrers: Vec<String>,
}

impl Visitors {
    pub fn new() -> Self {
        let agents = (0..2000).map(user_agent).collect();
        Self {
            random: StdRng::seed_from_u64(1),
            agents,
            referrers: (0..5000).map(referrer).collect(),
        }
    }

    pub fn visit(&mut self, at: Time) -> Visit<'_> {
        let random = &mut self.random;
        let country = skewed(random, 150) as u8;
        Visit {
            address: Ipv4Addr::from(random.random_range(0..1 << 16)).into(),
            user_agent: self.agents[skewed(random, self.agents.len())].as_bytes(),
            referrer: self.referrers[skewed(random, self.referrers.len())].as_bytes(),
            country: Country::from_letters(&[b'A' + country % 26, b'A' + country / 26]),
            qr: random.random_ratio(1, 20),
            ..Visit::at(at)
        }
    }
}

/// A year of clicks. The first link gets a tenth; the rest are spread evenly, which is the worst case.
async fn add_clicks(data: &Data, app: &App, count: usize) {
    let (links, now) = (&data.links[..data.links.len().min(ACTIVE_LINKS)], Time::now());
    let (mut visitors, mut day) = (Visitors::new(), 0);
    for number in 0..count {
        let link = if number % 10 == 0 { 0 } else { visitors.random.random_range(0..links.len()) };
        let at = now.plus((365.0 * DAY as f64 * (number as f64 / count as f64 - 1.0)) as i64);
        app.clicks.record(links[link].id, "", &visitors.visit(at));
        // Sealing leaves no trace of how a day's clicks came, so only today's need small batches.
        let is_new_day = std::mem::replace(&mut day, at.day()) < at.day();
        let is_last = number + 1 == count;
        if is_new_day || is_last || number % if day < now.day() { 400_000 } else { 100 } == 0 {
            app.clicks.flush().await.unwrap();
            app.clicks.merge_new_blocks(at).await.unwrap();
        }
        if is_new_day || is_last {
            let backdate =
                "UPDATE click_blocks SET stored_at = last_at WHERE stage = 'log' RETURNING id";
            data.integer(backdate).await;
            app.clicks.expire(at).await.unwrap();
            app.clicks.compact(at.plus(if is_last { 0 } else { HOUR })).await.unwrap();
            data.vacuum("VACUUM click_blocks, click_block_parts, click_sum_parts").await;
        }
    }
    while app.clicks.is_reranking() {
        app.clicks.flush().await.unwrap();
    }
}
