//! Starts PostgreSQL, Redis, etcd, ZooKeeper and HAProxy, as Debian packages them.

use std::{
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

/// A server, and an empty database on it.
pub async fn postgres() -> (Daemon, Database) {
    const NOBODY: u32 = 65_534;
    let server = Daemon::new("ready to accept connections", |folder, port| {
        // PostgreSQL refuses to run as root.
        let is_root = folder.metadata().unwrap().uid() == 0;
        if is_root {
            std::os::unix::fs::chown(folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let program = |name: &str, arguments: &str| {
            let mut command = Command::new(installed("/usr/lib/postgresql", name));
            command.args(arguments.split(' ')).current_dir(folder).env("LC_ALL", "C");
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };
        run(&mut program("bin/initdb", "-D data -U postgres -A trust -E UTF8 --no-sync"));
        let listen = format!("-h 127.0.0.1 -p {port} --unix_socket_directories=");
        program("bin/postgres", &format!("-D data {listen} --fsync=off --shared_buffers=16MB"))
    });
    let server = server.ended_by("QUIT").started().await;
    let url = format!("postgres://postgres@{}/postgres", server.address());
    (server, Database::postgres(&url).await)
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
    let mut make = command(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=redis
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE
         -keyout key.pem -out cert.pem",
    );
    run(make.current_dir(folder));
    let certificate = folder.join("cert.pem");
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
