//! Keeps an upload between its check and its import, and tells how far that is, on every node.
//!
//! A file may hold visitors' addresses and links' passwords, so it is encrypted with a [`Key`] that
//! only the page's address has.

use std::{fs::File, time::Duration};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt},
    task::spawn_blocking,
    time::sleep,
};

use super::{
    ImportOptions, ImportSummary, Progress, Stage, excerpts::excerpt, intake::PAUSE,
    require_import, upload::no_room,
};
use crate::{
    Error, Result,
    model::{
        account::{Caller, UserId},
        time::{HOUR, SECOND, Time},
    },
    msg,
    submissions::Key,
    transfer::Transfer,
};

const LIFE: i64 = HOUR;
const PART_BYTES: u64 = 1 << 20;

/// A user's older uploads make way for a new one.
const UPLOADS_PER_USER: usize = 3;

/// A node tells this often how far it is. After this much silence, it is taken to have stopped.
const BEAT: Duration = Duration::from_millis(500);
const SILENCE: i64 = 20 * SECOND;

/// `Outcome` is the report in the form in which it is shown.
#[derive(Serialize, Deserialize)]
pub struct KeptUpload<Outcome> {
    pub name: String,
    parts: u32,
    pub stage: UploadStage<Outcome>,
}

#[derive(Serialize, Deserialize)]
pub enum UploadStage<Outcome> {
    Waiting,
    Running {
        stage: Stage,
        done: u64,
        total: u64,
    },
    /// The node that imported it has stopped.
    Interrupted,
    /// The file is still there only after a failure.
    Finished(Outcome),
}

fn user_of(caller: &Caller) -> Result<UserId> {
    require_import(caller)?;
    caller.user.ok_or_else(gone)
}

fn gone() -> Error {
    Error::not_found(msg!("import-upload-gone"))
}

fn seal(key: Key, value: &impl Serialize) -> Result<Vec<u8>> {
    key.seal(value).ok_or_else(|| Error::internal("cannot seal an upload"))
}

impl Transfer {
    pub async fn keep_upload(&self, caller: &Caller, name: &str, file: File) -> Result<Key> {
        let (user, key) = (user_of(caller)?, Key::random());
        for old in self.store.uploads_of(user).await?.iter().skip(UPLOADS_PER_USER - 1) {
            self.store.remove_upload(old).await?;
        }
        let mut file = tokio::fs::File::from_std(file);
        let parts = file.metadata().await?.len().div_ceil(PART_BYTES) as u32;
        let upload = KeptUpload::<()> { name: excerpt(name), parts, stage: UploadStage::Waiting };
        self.store.add_upload(&key.id(), user, Time::now().plus(LIFE), seal(key, &upload)?).await?;
        file.rewind().await?;
        for part in 0..parts {
            let mut bytes = Vec::new();
            (&mut file).take(PART_BYTES).read_to_end(&mut bytes).await?;
            let sealed = spawn_blocking(move || seal(key, &bytes)).await??;
            self.store.add_upload_part(&key.id(), part, sealed).await?;
            sleep(PAUSE).await;
        }
        Ok(key)
    }

    pub async fn kept_upload<Outcome: DeserializeOwned>(
        &self,
        caller: &Caller,
        key: Key,
    ) -> Result<KeptUpload<Outcome>> {
        let (state, is_busy) =
            self.store.upload(&key.id(), user_of(caller)?).await?.ok_or_else(gone)?;
        let mut upload: KeptUpload<_> = key.open(state).ok_or_else(gone)?;
        if matches!(upload.stage, UploadStage::Running { .. }) && !is_busy {
            upload.stage = UploadStage::Interrupted;
        }
        Ok(upload)
    }

    pub async fn kept_file<Outcome>(&self, key: Key, upload: &KeptUpload<Outcome>) -> Result<File> {
        let mut file = tokio::fs::File::from(tempfile::tempfile().map_err(no_room)?);
        for part in 0..upload.parts {
            let sealed = self.store.upload_part(&key.id(), part).await?.ok_or_else(gone)?;
            let bytes: Vec<u8> =
                spawn_blocking(move || key.open(sealed)).await?.ok_or_else(gone)?;
            file.write_all(&bytes).await.map_err(no_room)?;
        }
        file.flush().await.map_err(no_room)?;
        Ok(file.into_std().await)
    }

    /// Marks an upload as being imported. False if it is already.
    pub async fn claim_upload<Outcome>(
        &self,
        key: Key,
        upload: &KeptUpload<Outcome>,
    ) -> Result<bool> {
        let stage = UploadStage::<()>::Running { stage: Stage::Rows, done: 0, total: 0 };
        let state =
            seal(key, &KeptUpload { name: upload.name.clone(), parts: upload.parts, stage })?;
        self.store.claim_upload(&key.id(), Time::now().plus(SILENCE), state).await
    }

    /// Imports an upload that was [claimed](Transfer::claim_upload), and keeps what `show` makes of
    /// the outcome.
    pub async fn import_upload<Outcome: Serialize>(
        &self,
        caller: &Caller,
        key: Key,
        upload: KeptUpload<Outcome>,
        options: &ImportOptions,
        show: impl FnOnce(Result<ImportSummary>) -> Outcome,
    ) -> Result<()> {
        let note = async |stage: UploadStage<Outcome>, busy_for: i64| {
            let state =
                seal(key, &KeptUpload { name: upload.name.clone(), parts: upload.parts, stage })?;
            let now = Time::now();
            self.store.update_upload(&key.id(), now.plus(LIFE), now.plus(busy_for), state).await
        };
        let latest = Mutex::new((Stage::Rows, 0, 0));
        let on_progress = |it: Progress| *latest.lock() = (it.stage, it.done, it.total);
        let importing = async {
            self.import(caller, self.kept_file(key, &upload).await?, options, &on_progress).await
        };
        let ended = tokio_util::sync::CancellationToken::new();
        let beating = async {
            while ended.run_until_cancelled(sleep(BEAT)).await.is_some() {
                let (stage, done, total) = *latest.lock();
                if let Err(error) = note(UploadStage::Running { stage, done, total }, SILENCE).await
                {
                    tracing::debug!(%error, "cannot note an import's progress");
                }
            }
        };
        let importing = async {
            let _ending = ended.drop_guard_ref();
            importing.await
        };
        let (outcome, ()) = tokio::join!(importing, beating);
        let is_done = outcome.is_ok();
        note(UploadStage::Finished(show(outcome)), 0).await?;
        if is_done { self.store.remove_upload_parts(&key.id()).await } else { Ok(()) }
    }

    pub async fn prune_uploads(&self) -> Result<()> {
        for id in self.store.expired_uploads().await? {
            self.store.remove_upload(&id).await?;
        }
        Ok(())
    }
}
