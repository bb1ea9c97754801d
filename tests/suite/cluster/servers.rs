//! Starts PostgreSQL, PgBouncer, Redis, etcd, ZooKeeper and HAProxy, as Debian packages them.

use std::{
    ffi::OsStr,
    fs,
    os::unix::{fs::MetadataExt, process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
};

use super::daemon::{Daemon, command, free_port, run};
use crate::support::{Database, eventually};

/// The ACL of a user who may do only what the manual asks for.
pub const REDIS_USER: &str =
    "links on >secret ~snowlink:* +eval +get +set +del +pexpire +incr +incrby";

/// `file` in the last folder of `parent` that has it.
pub fn installed(parent: &str, file: &str) -> PathBuf {
    let folders = fs::read_dir(parent).into_iter().flatten().flatten();
    let found = folders.map(|folder| folder.path().join(file)).filter(|path| path.exists()).max();
    found.unwrap_or_else(|| panic!("{parent}/*/{file} is not installed"))
}

/// Writes `cert.pem` and `key.pem` for 127.0.0.1, and returns the former, which is its own issuer.
pub fn certificate(folder: &Path) -> PathBuf {
    let mut make = command(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE
         -keyout key.pem -out cert.pem",
    );
    run(make.current_dir(folder));
    folder.join("cert.pem")
}

/// For PostgreSQL and PgBouncer, which refuse to run as root. The folder becomes the program's own.
fn unprivileged(program: impl AsRef<OsStr>, arguments: &str, folder: &Path) -> Command {
    const NOBODY: u32 = 65_534;
    let mut command = Command::new(program);
    command.args(arguments.split_whitespace()).current_dir(folder).env("LC_ALL", "C");
    if fs::metadata("/proc/self").unwrap().uid() == 0 {
        run(Command::new("chown").args(["-R", &NOBODY.to_string()]).arg(folder));
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

/// A server, and an empty database on it.
pub async fn postgres() -> (Daemon, Database) {
    postgres_with("-A trust", |_| "").await
}

/// The same, with TLS and a password. Its certificate is `cert.pem` in its folder.
pub async fn hosted_postgres() -> (Daemon, Database) {
    postgres_with("-A scram-sha-256 --pwfile password", |folder| {
        certificate(folder);
        fs::write(folder.join("password"), "secret").unwrap();
        "--ssl=on --ssl_cert_file=../cert.pem --ssl_key_file=../key.pem"
    })
    .await
}

async fn postgres_with(login: &str, prepare: fn(&Path) -> &'static str) -> (Daemon, Database) {
    let server = Daemon::new("ready to accept connections", |folder, port| {
        let options = prepare(folder);
        let program = |name, arguments: String| {
            unprivileged(installed("/usr/lib/postgresql", name), &arguments, folder)
        };
        run(&mut program("bin/initdb", format!("-D data -U postgres {login} -E UTF8 --no-sync")));
        let listen = format!("-h 127.0.0.1 -p {port} --unix_socket_directories= {options}");
        program("bin/postgres", format!("-D data {listen} --fsync=off --shared_buffers=16MB"))
    });
    let server = server.ended_by("QUIT").started().await;
    let url = format!("postgres://postgres:secret@{}/postgres", server.address());
    (server, Database::postgres(&url).await)
}

/// With its default settings, but for `more`. `TEST_PGBOUNCER` may name another build of it.
pub async fn pgbouncer(postgres: &Daemon, more: &str) -> Daemon {
    let program = std::env::var("TEST_PGBOUNCER").unwrap_or("/usr/sbin/pgbouncer".into());
    let server = Daemon::new("process up", |folder, port| {
        let config = format!(
            "[databases]\n* = host=127.0.0.1 port={} user=postgres\n[pgbouncer]\nauth_type = any
             listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n{more}\n",
            postgres.port
        );
        fs::write(folder.join("pgbouncer.ini"), config).unwrap();
        unprivileged(program, "pgbouncer.ini", folder)
    });
    server.started().await
}

/// It keeps nothing on disk, so a crash loses all its data.
pub fn redis(options: &str) -> Daemon {
    Daemon::new("Ready to accept connections", |_, port| {
        let mut redis = command(&format!("redis-server --bind 127.0.0.1 --port {port} {options}"));
        redis.args(["--save", "", "--repl-diskless-sync-delay", "0"]);
        redis
    })
}

pub fn redis_url(server: &Daemon) -> String {
    format!("redis://{}", server.address())
}

pub async fn ask_redis<T: redis::FromRedisValue>(server: &Daemon, line: &str) -> T {
    let config = redis::AsyncConnectionConfig::new().set_connection_timeout(None);
    let client = redis::Client::open(redis_url(server)).unwrap();
    let config = config.set_response_timeout(None);
    let mut connection =
        client.get_multiplexed_async_connection_with_config(&config).await.unwrap();
    let words: Vec<_> = line.split(' ').collect();
    redis::cmd(words[0]).arg(&words[1..]).query_async(&mut connection).await.unwrap()
}

/// A master named `Links` with the password `secret`, its replica, and a Sentinel.
pub async fn redis_with_sentinel() -> [Daemon; 3] {
    let master = redis(&format!("--requirepass secret --user {REDIS_USER} +role")).started().await;
    let follow =
        format!("--requirepass secret --masterauth secret --replicaof 127.0.0.1 {}", master.port);
    let replica = redis(&follow).started().await;
    replica.logs("Finished with success").await;
    let sentinel = Daemon::new("+slave", |folder, port| {
        let config = format!(
            "bind 127.0.0.1\nport {port}\nrequirepass watchword
             user links on >watchword +role +sentinel|masters
             sentinel monitor Links 127.0.0.1 {} 1
             sentinel auth-pass Links secret
             sentinel down-after-milliseconds Links 2000
             sentinel failover-timeout Links 5000\n",
            master.port
        );
        fs::write(folder.join("sentinel.conf"), config).unwrap();
        command("redis-server sentinel.conf --sentinel")
    });
    [master, replica, sentinel.started().await]
}

/// Three masters that share the slots.
pub async fn redis_cluster() -> Vec<Daemon> {
    let mut nodes: Vec<Daemon> = Vec::new();
    for slots in ["0 5460", "5461 10922", "10923 16383"] {
        let bus = free_port();
        let node = redis(&format!("--cluster-enabled yes --cluster-port {bus}")).started().await;
        ask_redis::<()>(&node, &format!("CLUSTER ADDSLOTSRANGE {slots}")).await;
        for other in &nodes {
            ask_redis::<()>(other, &format!("CLUSTER MEET 127.0.0.1 {} {bus}", node.port)).await;
        }
        nodes.push(node);
    }
    for node in &nodes {
        let formed = async || ask_redis::<String>(node, "CLUSTER INFO").await.contains("state:ok");
        eventually("the Redis Cluster forms", formed).await;
    }
    nodes
}

/// A Redis that speaks only TLS, and the certificate to trust, which is written to `folder`.
pub async fn redis_with_tls(folder: &Path) -> (Daemon, PathBuf) {
    let certificate = certificate(folder);
    let server = Daemon::new("Ready to accept connections", |_, port| {
        let mut redis = command(&format!(
            "redis-server --bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no
             --requirepass secret"
        ));
        redis.arg("--tls-cert-file").arg(&certificate);
        redis.arg("--tls-key-file").arg(folder.join("key.pem"));
        redis
    });
    (server.started().await, certificate)
}

pub async fn etcd() -> Daemon {
    let server = Daemon::new("serving insecure client requests", |_, port| {
        let (client, peer) = [port, free_port()].map(|it| format!("http://127.0.0.1:{it}")).into();
        command(&format!(
            "etcd --listen-client-urls {client} --advertise-client-urls {client}
             --listen-peer-urls {peer} --initial-advertise-peer-urls {peer}
             --initial-cluster default={peer} --bcrypt-cost 4"
        ))
    });
    server.started().await
}

pub async fn zookeeper() -> Daemon {
    let server = Daemon::new("Using checkIntervalMs", |folder, port| {
        let config = format!(
            "dataDir=data\nclientPortAddress=127.0.0.1\nclientPort={port}\ntickTime=250
             admin.enableServer=false\npreAllocSize=64\n"
        );
        fs::write(folder.join("zoo.cfg"), config).unwrap();
        command(
            "java -Xmx128m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
             -cp /usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar
             org.apache.zookeeper.server.ZooKeeperServerMain ./zoo.cfg",
        )
    });
    server.started().await
}

/// HAProxy, with the time-outs, checks and retries of the Compose deployment.
pub async fn proxy(backends: &[String]) -> Daemon {
    let shipped = include_str!("../../../deploy/compose/haproxy.cfg");
    let (defaults, _) = shipped.split_once("\nresolvers").unwrap();
    let server = Daemon::new("Using epoll", |folder, port| {
        let mut config = format!("{defaults}\nlisten links\n bind 127.0.0.1:{port}\n");
        config.extend(backends.iter().zip(1..).map(|(at, n)| format!(" server node{n} {at}\n")));
        fs::write(folder.join("haproxy.cfg"), config).unwrap();
        command("/usr/sbin/haproxy -V -db -f haproxy.cfg")
    });
    server.started().await
}
