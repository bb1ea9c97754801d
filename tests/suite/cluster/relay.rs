//! A network between a node and a server, which is slow or loses its connections without a word.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::mpsc,
    time::{Instant, sleep_until},
};

pub struct Relay {
    pub address: String,
    /// A connection carries bytes only in the era in which it was made.
    era: Arc<AtomicUsize>,
}

impl Relay {
    pub async fn to(server: String, round_trip: Duration) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let relay =
            Self { address: listener.local_addr().unwrap().to_string(), era: Arc::default() };
        let era = relay.era.clone();
        tokio::spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                let far = TcpStream::connect(&server).await.unwrap();
                let ((near_in, near_out), (far_in, far_out)) =
                    (near.into_split(), far.into_split());
                tokio::spawn(carry(near_in, far_out, round_trip / 2, era.clone()));
                tokio::spawn(carry(far_in, near_out, round_trip / 2, era.clone()));
            }
        });
        relay
    }

    /// The connections so far stay open, and deliver nothing more.
    pub fn go_silent(&self) {
        self.era.fetch_add(1, Ordering::Relaxed);
    }
}

async fn carry(
    mut from: OwnedReadHalf,
    mut to: OwnedWriteHalf,
    delay: Duration,
    era: Arc<AtomicUsize>,
) {
    let (own_era, (sent, mut under_way)) = (era.load(Ordering::Relaxed), mpsc::unbounded_channel());
    to.as_ref().set_nodelay(true).unwrap();
    let read = async move {
        let mut bytes = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut bytes).await {
            sent.send((Instant::now() + delay, bytes[..length].to_vec())).unwrap();
        }
    };
    let write = async move {
        while let Some((due, bytes)) = under_way.recv().await {
            sleep_until(due).await;
            if era.load(Ordering::Relaxed) == own_era {
                let _ = to.write_all(&bytes).await;
            }
        }
        if era.load(Ordering::Relaxed) != own_era {
            to.forget();
        }
    };
    tokio::join!(read, write);
}
