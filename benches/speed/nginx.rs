//! The yardstick: nginx on core 0, redirecting from a static map and logging nothing.

use std::fs;

use tokio::process::Child;

use crate::{
    data::{Data, Stored},
    https::Https,
    server::{check_answers, free_address, http_client, on_core, wait_for},
};

pub struct Nginx {
    _child: Child,
    pub origin: String,
}

impl Nginx {
    pub async fn start(data: &Data, links: &[Stored], https: Option<&Https>) -> Self {
        let tls = https.map(Https::nginx_directives).unwrap_or_default();
        let (listen, folder) = (free_address(), data.path("").display().to_string());
        let map: String =
            links.iter().map(|it| format!("/{} \"{}\";\n", it.code, it.url)).collect();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {folder};"))
            .concat();
        let configuration = format!(
            "daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr;
             events {{ worker_connections 1024; }}
             http {{
                 access_log off; keepalive_requests 1000000000; {temporary}
                 map_hash_max_size 1048576; map_hash_bucket_size 256;
                 map $uri $target {{ {map} }}
                 server {{
                     listen {listen}; {tls}
                     if ($target) {{ return 302 $target; }}
                     return 404;
                 }}
             }}"
        );
        fs::write(data.path("nginx.conf"), configuration).unwrap();
        let mut command = on_core("0", "nginx");
        let child =
            command.args(["-e", "stderr", "-c"]).arg(data.path("nginx.conf")).spawn().unwrap();
        let (http, origin) = (http_client(), format!("http://{listen}"));
        wait_for(&http, &origin).await;
        check_answers(&http, &origin, links).await;
        Self { _child: child, origin }
    }
}
