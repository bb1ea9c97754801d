//! A connection to Redis, be it one server, a master that Sentinels name, or a Cluster.

use redis::{
    Client, Cmd, ConnectionAddr, ConnectionInfo, FromRedisValue, RedisResult, TlsMode,
    aio::MultiplexedConnection,
    cluster::ClusterClient,
    cluster_async::ClusterConnection,
    sentinel::{Sentinel, SentinelNodeConnectionInfo},
};

use crate::{Error, Result, config::IdSettings};

/// The library would wait over a second, and a Cluster that says it is down would seem silent.
const CLUSTER_RETRY_WAIT_MILLIS: u64 = 50;

/// It connects on first use. Callers set the time limit, since the Cluster client has none.
pub(super) struct Redis {
    topology: Topology,
    connection: Option<Connection>,
}

enum Topology {
    Single(Client),
    Sentinel { sentinels: Vec<ConnectionInfo>, name: String, master: SentinelNodeConnectionInfo },
    Cluster(Box<ClusterClient>),
}

enum Connection {
    Single(MultiplexedConnection),
    Cluster(ClusterConnection),
}

impl Redis {
    pub fn new(settings: &IdSettings) -> Result<Self> {
        crate::outbound::install_tls();
        let missing = || Error::operator("the chosen strategy or ID scheme needs it").at(URL);
        let url = settings.redis_url.as_ref().ok_or_else(missing)?.expose();
        let invalid = |cause| Error::operator(cause).at(URL);
        let topology = match (&settings.redis_sentinels, settings.redis_cluster) {
            (None, false) => Topology::Single(Client::open(parse(url, URL)?).map_err(invalid)?),
            (None, true) => {
                // A request that fails is made again at the next renewal.
                let cluster = ClusterClient::builder(parse_list(url, URL)?)
                    .retries(2)
                    .min_retry_wait(CLUSTER_RETRY_WAIT_MILLIS);
                Topology::Cluster(cluster.build().map_err(invalid)?.into())
            }
            (Some(sentinels), false) => {
                behind_sentinels(&parse(url, URL)?, parse_list(sentinels.expose(), SENTINELS)?)?
            }
            (Some(_), true) => {
                return Err(Error::operator("a Redis Cluster has no Sentinels").at(SENTINELS));
            }
        };
        Ok(Self { topology, connection: None })
    }

    /// The command may run twice. A connection that fails or is left waiting is not used again,
    /// which is also how a master that has become a replica is left behind.
    pub async fn run<T: FromRedisValue>(&mut self, command: &Cmd) -> Result<T> {
        // Redis and firewalls close idle connections, so the failure of an old one says little.
        if let Some(old) = self.connection.take()
            && let Ok(answer) = self.run_on(old, command).await
        {
            return Ok(answer);
        }
        let fresh = self.topology.connect().await.map_err(Error::operator)?;
        self.run_on(fresh, command).await.map_err(Error::operator)
    }

    async fn run_on<T: FromRedisValue>(&mut self, mut on: Connection, cmd: &Cmd) -> RedisResult<T> {
        let answer = match &mut on {
            Connection::Single(connection) => cmd.query_async(connection).await?,
            Connection::Cluster(connection) => cmd.query_async(connection).await?,
        };
        self.connection = Some(on);
        Ok(answer)
    }
}

/// A Lua script on one key. `EVALSHA` would need it loaded on every node of a Cluster.
pub(super) fn script(source: &str, key: &str) -> Cmd {
    let mut command = redis::cmd("EVAL");
    command.arg(source).arg(1).arg(key);
    command
}

impl Topology {
    async fn connect(&mut self) -> RedisResult<Connection> {
        let client = match self {
            Self::Single(client) => client.clone(),
            Self::Sentinel { sentinels, name, master } => {
                // Silent Sentinels can use up the caller's time, so the next attempt starts
                // further on, unless this one works.
                let mut asked = Sentinel::build(sentinels.clone())?;
                sentinels.rotate_left(1);
                let client = asked.async_master_for(name, Some(master)).await?;
                sentinels.rotate_right(1);
                client
            }
            Self::Cluster(client) => {
                return client.get_async_connection().await.map(Connection::Cluster);
            }
        };
        client.get_multiplexed_async_connection().await.map(Connection::Single)
    }
}

const URL: &str = "REDIS_URL";
const SENTINELS: &str = "SNOWLINK_REDIS_SENTINELS";

/// The master's URL gives its password and database, and its name in place of a host.
fn behind_sentinels(master: &ConnectionInfo, sentinels: Vec<ConnectionInfo>) -> Result<Topology> {
    let login = master.redis_settings().clone();
    let plain = SentinelNodeConnectionInfo::default().set_redis_connection_info(login);
    let (name, master) = match master.addr() {
        ConnectionAddr::Tcp(name, _) => (name, plain),
        ConnectionAddr::TcpTls { host, .. } => (host, plain.set_tls_mode(TlsMode::Secure)),
        _ => return Err(Error::operator("expected redis://:PASSWORD@MASTER_NAME").at(URL)),
    };
    Ok(Topology::Sentinel { sentinels, name: name.clone(), master })
}

fn parse(url: &str, variable: &str) -> Result<ConnectionInfo> {
    let expected = "expected redis://USER:PASSWORD@HOST:PORT/DATABASE, or rediss:// for TLS";
    url.trim().parse().map_err(|_| Error::operator(expected).at(variable))
}

fn parse_list(urls: &str, variable: &str) -> Result<Vec<ConnectionInfo>> {
    urls.split(',').map(|url| parse(url, variable)).collect()
}
