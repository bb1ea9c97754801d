//! Imports a file: one pass finds what is wrong with the file as a whole, and a second stores its
//! links in short transactions, and then its clicks. Any step may be repeated, so running it again
//! mends a crash.

mod base_path;
mod check;
mod claims;
mod clashes;
mod code_set;
mod codeless;
mod codes;
mod dates;
mod domain_batches;
mod domains;
mod entities;
mod entry;
mod excerpts;
mod formats;
mod history;
mod intake;
mod kept;
mod live;
mod mapping;
mod moved;
mod options;
mod questions;
mod reading;
mod revisits;
mod row;
mod shared_file;
mod sources;
mod spellings;
mod summary;
mod survey;
mod upload;
mod values;
mod verify;

use std::{fs::File, sync::Arc};

use tokio::{sync::mpsc, task::spawn_blocking};

pub(super) use self::summary::in_english;
pub use self::{
    check::{Check, CheckedColumn, CheckedRow, column_roles},
    dates::DateOrder,
    kept::{KeptUpload, UploadStage},
    live::LiveSource,
    options::{ImportOptions, Interface},
    sources::Program,
    summary::{ImportSummary, Remark, RemarkKind},
    upload::{MAX_UPLOAD_BYTES, admit_upload, spool},
};
use self::{
    claims::Claims,
    code_set::CodeSet,
    codeless::Twins,
    entry::{Drafter, Entry},
    formats::ImportFile,
    live::ListedCodes,
    reading::send_batches,
    survey::{Survey, survey},
};
use super::Transfer;
use crate::{
    Error, Result, admission,
    model::{
        account::{Caller, Scope},
        site::Site,
        text::fold,
    },
    msg,
    store::IMPORT_EDITOR,
};

/// How many batches are taken together, so that they can be stored in an order that suits the indexes.
/// A server takes fewer, to stay within what it reserves for an upload.
const COMMAND_WINDOW: usize = 20;
const SERVER_WINDOW: usize = 5;

/// What an import is working on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Stage {
    FetchingLinks,
    /// The rows of a file: its links, and the first reading of its clicks.
    Rows,
    FetchingClicks,
    Clicks,
}

/// News after each batch. Unlike the report, it leaves no remark out.
pub struct Progress<'a> {
    pub stage: Stage,
    pub done: u64,
    pub total: u64,
    pub remarks: &'a [Remark],
}

pub type OnProgress<'a> = &'a (dyn Fn(Progress) + Sync);

/// The report tells which links exist, so the right to create is not enough.
pub(super) fn require_import(caller: &Caller) -> Result<()> {
    caller.require(Scope::Write)?;
    caller.require_unlimited()
}

impl Transfer {
    /// Adds the file's links and clicks, for the caller's user. No link that exists is overwritten.
    pub async fn import(
        &self,
        caller: &Caller,
        file: File,
        options: &ImportOptions,
        on_progress: OnProgress<'_>,
    ) -> Result<ImportSummary> {
        let mut run = Run::new(self, caller, options, on_progress)?;
        let site = Site::clone(&self.cache.site());
        let (file, survey) = run.survey(file, site).await?;
        run.take_file(file, survey).await?;
        Ok(run.finish())
    }
}

/// One import under way.
struct Run<'a> {
    transfer: &'a Transfer,
    caller: &'a Caller,
    options: &'a ImportOptions,
    on_progress: OnProgress<'a>,
    /// Whether the source is a running server, which tells all that it knows of each link.
    is_live: bool,
    /// The site with the domains of a running server, which a dry run does not register.
    site_to_be: Option<Arc<Site>>,
    /// The codes whose rows were taken, or were here already. Kept only if the source has both
    /// links and clicks.
    taken_codes: Option<CodeSet>,
    /// Kept only if a running server has listed all its links.
    listed_codes: Option<ListedCodes>,
    /// How many rows were listed only as being here already.
    plainly_skipped: usize,
    report: ImportSummary,
}

impl<'a> Run<'a> {
    fn new(
        transfer: &'a Transfer,
        caller: &'a Caller,
        options: &'a ImportOptions,
        on_progress: OnProgress<'a>,
    ) -> Result<Self> {
        require_import(caller)?;
        if options.register_domains && !options.is_command() {
            caller.require(Scope::Admin).map_err(|error| error.at("register_domains"))?;
        }
        // A wrong zone is refused before a long file is read.
        options.zone(Program::Table)?;
        Ok(Self {
            transfer,
            caller,
            options,
            on_progress,
            is_live: false,
            site_to_be: None,
            taken_codes: None,
            listed_codes: None,
            plainly_skipped: 0,
            report: ImportSummary::new(options),
        })
    }

    /// The caller, under the name that a link's history gives to an import's edits.
    fn editor(&self) -> Caller {
        Caller { name: IMPORT_EDITOR.into(), ..self.caller.clone() }
    }

    async fn survey(&self, file: File, site: Site) -> Result<(Arc<ImportFile>, Survey)> {
        // The threads that read keep the upload's memory reserved, also if the caller hangs up.
        let (options, reserved) = (self.options.clone(), admission::keep_reserved());
        spawn_blocking(move || {
            let file = ImportFile::open(file, &options, reserved)?;
            let survey = survey(&file, &options, site)?;
            Ok((Arc::new(file), survey))
        })
        .await?
    }

    async fn drafter(&self, survey: &Survey) -> Result<Drafter> {
        let Self { transfer, caller, options, .. } = *self;
        let keeps_owners = options.command_or_upload(caller.user.is_none(), caller.is_admin());
        let mut owners = None;
        if keeps_owners && survey.source == Program::Snowlink {
            let users = transfer.store.users().await?;
            owners = Some(users.iter().map(|user| (fold(&user.name), user.id)).collect());
        }
        Ok(Drafter {
            links: transfer.links.clone(),
            site: survey.site.clone(),
            findings: survey.findings.clone(),
            caller: caller.clone(),
            date_order: survey.date_order,
            zone: options.zone(survey.source)?,
            trusts_hashes: options.is_command(),
            owners,
        })
    }

    async fn take_file(&mut self, file: Arc<ImportFile>, mut survey: Survey) -> Result<()> {
        let Self { transfer, caller, options, .. } = *self;
        survey.question.take().map_or(Ok(()), Err)?;
        if options.verify && survey.link_rows == 0 && survey.click_rows > 0 {
            return Err(Error::invalid("verify", msg!("import-verify-log")));
        }
        self.report.source = survey.source;
        if !self.is_live {
            self.report.describe(&file, &survey);
        }
        if !options.verify {
            self.adopt_domains(&survey.site).await?;
            survey.spellings.see_stored(&transfer.store).await?;
        }
        let takes_clicks = survey.click_rows > 0 && !options.verify;
        if self.is_live || (takes_clicks && survey.link_rows > 0) {
            self.taken_codes = Some(CodeSet::new().await?);
        }
        let total = survey.link_rows + if takes_clicks { survey.click_rows } else { 0 };
        let mut claims = Claims::new(&file, &survey.site, options.dry_run).await?;
        let (mut twins, base_paths) = (Twins::new().await?, self.base_paths().await?);
        let (drafter, size) = (
            self.drafter(&survey).await?,
            options.command_or_upload(COMMAND_WINDOW, SERVER_WINDOW),
        );
        let (sender, mut batches) = mpsc::channel(size);
        let reading = spawn_blocking(move || send_batches(&file, &drafter, takes_clicks, &sender));

        let (mut done, mut window) = (0, Vec::new());
        while batches.recv_many(&mut window, size).await > 0 {
            let mut entries = Vec::with_capacity(window.iter().map(|it| it.entries.len()).sum());
            let mut remarks = Vec::new();
            for batch in window.drain(..) {
                done += batch.rows;
                entries.extend(batch.entries);
                remarks.extend(batch.remarks);
            }
            if !options.verify {
                self.follow_base_path(&base_paths, &mut entries, &mut remarks).await?;
            }
            if let Some(listed_codes) = &mut self.listed_codes {
                listed_codes.see(&entries).await?;
            }
            if options.verify {
                self.follow_moves(&mut entries).await?;
                self.verify(&entries, &mut remarks).await?;
            } else if !entries.is_empty() {
                survey.spellings.apply(&mut entries).await?;
                twins.tell_apart(&mut entries).await?;
                let needs_turn =
                    options.stores() && entries.iter().any(Entry::could_be_added_twice);
                let take = async {
                    let _turn = transfer.turn.lock().await;
                    self.follow_moves(&mut entries).await?;
                    claims.load(&transfer.store, caller, &entries).await?;
                    self.take(entries, &mut claims, &mut remarks).await
                };
                match needs_turn {
                    true => transfer.store.in_import_turn(caller.user, Box::pin(take)).await?,
                    false => take.await?,
                }
            }
            self.tell(Stage::Rows, done, total, remarks);
        }
        drop((claims, survey));
        match reading.await?? {
            Some(clicks) => self.take_clicks(clicks).await,
            None => Ok(()),
        }
    }

    fn tell(&mut self, stage: Stage, done: u64, total: u64, mut remarks: Vec<Remark>) {
        remarks.sort_by_key(|remark| remark.line);
        if self.is_live {
            // The lines are those of a temporary file.
            remarks.iter_mut().for_each(|remark| remark.line = 0);
        }
        (self.on_progress)(Progress { stage, done, total, remarks: &remarks });
        remarks.into_iter().for_each(|remark| self.report.record(remark));
    }

    fn finish(self) -> ImportSummary {
        self.report.finish(self.options, self.caller)
    }
}
