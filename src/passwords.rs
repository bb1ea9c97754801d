//! Hashes and checks the passwords of users and links, and throttles guessing.

use std::{net::IpAddr, sync::Arc};

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;
use unicode_normalization::UnicodeNormalization;

use crate::{
    Error, Result,
    admission::{self, Pool, Spender},
    limiter::{subscriber, too_often_until},
    model::{
        text,
        time::{MINUTE, Time},
    },
    msg,
    store::Store,
};

const MAX_PASSWORD_CHARS: usize = 1024;

/// Wrong guesses are counted for this long.
const WINDOW: i64 = 15 * MINUTE;
const GUESSES_PER_ADDRESS_AND_SUBJECT: i64 = 10;
const GUESSES_PER_ADDRESS: i64 = 100;

/// Past this many from everywhere, each address gets one guess. Refusing all would let strangers lock
/// out those who know the password.
const GUESSES_PER_SUBJECT: i64 = 200;

/// So many guesses may be counted at once, which takes several round trips to the database.
const TURNS: usize = 8;

pub struct Passwords {
    store: Store,
    /// A caller gets one turn at a time, so a crowd with the right password never looks like many
    /// open guesses, and one with many passwords to hash cannot hold up the others.
    turns: Pool,
    /// One hash takes 19 MB and a core, so those whose turn it is hash one after another.
    hasher: Arc<Mutex<()>>,
    throttle_key: String,
}

impl Passwords {
    pub async fn open(store: &Store) -> Result<Self> {
        Ok(Self {
            store: store.clone(),
            turns: Pool::new(TURNS, 1),
            hasher: Arc::default(),
            throttle_key: store.random_constant("throttle_key").await?,
        })
    }

    pub async fn hash(&self, password: &str, min_chars: usize) -> Result<String> {
        text::limit("password", password, MAX_PASSWORD_CHARS)?;
        if password.chars().count() < min_chars {
            return Err(Error::invalid("password", msg!("too-short", min = min_chars)));
        }
        let password = normalised(password);
        let turn = self.turns.take(&admission::spender(), 1).await?;
        let hasher = self.hasher.clone().lock_owned().await;
        let hash = tokio::task::spawn_blocking(move || {
            let _held = (turn, hasher);
            Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string())
        });
        hash.await?.map_err(|cause| Error::internal(cause.to_string()))
    }

    /// Whether a guess at the password of `subject` is right. Without a hash it is wrong, but takes
    /// as long, so that the time does not tell which users exist.
    pub async fn verify(
        &self,
        subject: &str,
        hash: Option<&str>,
        guess: &str,
        address: IpAddr,
    ) -> Result<bool> {
        text::limit("password", guess, MAX_PASSWORD_CHARS)?;
        let address = subscriber(address);
        let turn = self.turns.take(&Spender::Address(address), 1).await?;
        // With the hash in it, a new password starts with no guesses counted.
        let counted =
            self.count_guess(&[subject, hash.unwrap_or_default()].join(" "), address).await?;

        let (guess, hash) = (normalised(guess), hash.and_then(|hash| PasswordHash::new(hash).ok()));
        let hasher = self.hasher.clone().lock_owned().await;
        let check = tokio::task::spawn_blocking(move || {
            let _held = hasher;
            let right = match hash {
                Some(hash) => Argon2::default().verify_password(guess.as_bytes(), &hash).is_ok(),
                None => {
                    std::hint::black_box(Argon2::default().hash_password(guess.as_bytes()).is_ok());
                    false
                }
            };
            (right, turn)
        });
        let (right, _turn) = check.await?;
        if right {
            for key in &counted {
                self.store.forgive_attempt(key).await?;
            }
        }
        Ok(right)
    }

    /// Refuses a guess too many. Returns the counts that it was added to.
    async fn count_guess(&self, subject: &str, address: IpAddr) -> Result<[[u8; 32]; 3]> {
        let address = &address.to_string();
        let keys = [(subject, &**address), ("", address), (subject, "")]
            .map(|(subject, address)| self.throttled(subject, address));
        let within = |(count, since): (i64, Time), allowed| {
            if count <= allowed { Ok(()) } else { Err(too_often_until(since.plus(WINDOW))) }
        };
        let count = |key| self.store.count_attempt(key, WINDOW);
        let own = count(&keys[0]).await?;
        within(own, GUESSES_PER_ADDRESS_AND_SUBJECT)?;
        within(count(&keys[1]).await?, GUESSES_PER_ADDRESS)?;
        let everybody = count(&keys[2]).await?;
        within(own, 1).or_else(|_| within(everybody, GUESSES_PER_SUBJECT))?;
        Ok(keys)
    }

    fn throttled(&self, subject: &str, address: &str) -> [u8; 32] {
        Sha256::digest([&self.throttle_key, address, subject].join("\n")).into()
    }
}

/// Keyboards differ in how they spell accented letters.
fn normalised(password: &str) -> String {
    password.nfc().collect()
}
