//! Creating links. The form, the APIs, the command line and the importer all come through here.

use std::{sync::Arc, time::Duration};

use foldhash::HashMap;

use super::{Links, MAX_READ_BYTES, memory_for, too_much_text, writer::Stored};
use crate::{
    Error, Result, admission,
    model::{
        account::{Caller, Reach, Scope},
        link::{
            Link,
            external_id::name_holder,
            fields::{LinkFields, at_most},
            idempotency::{KeyedRequest, Receipt},
            view::{BriefLink, CreatedLink},
        },
        slug::MIN_CODE_LENGTH,
        time::Time,
    },
    msg,
    store::{NewLink, Reuse, Store},
};

/// The most links that one request may create.
pub const MAX_BATCH: usize = 1000;

/// Longer than any wait for a lock, so that only a database that has stopped answering meets it.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(15);

/// The passwords of one request, with their hashes. Hashing is slow on purpose, so links that share a
/// password share its hash.
type Hashes = HashMap<String, String>;

/// A checked link that has no ID yet. Its code is generated if it is empty.
#[derive(Clone, Debug)]
pub struct Draft {
    pub new: NewLink,
    pub code_length: Option<u8>,
}

#[derive(Clone, Debug)]
pub struct Created {
    pub link: Link,
    /// Whether the link existed before.
    pub reused: bool,
}

impl Links {
    pub async fn create(&self, caller: &Caller, fields: &LinkFields) -> Result<Created> {
        let created = self.commit_one(self.draft(caller, fields).await?).await;
        created.map_err(|error| name_holder(error, caller, &self.cache.site().base_url))
    }

    /// Creates a link, unless the caller has one that is [alike](Reuse::Alike). A caller who may not read
    /// links finds only what `reuse` or a visit would tell them, and learns only its code and target.
    pub async fn find_or_create(&self, caller: &Caller, fields: &LinkFields) -> Result<Created> {
        let (mut draft, may_read) = (self.draft(caller, fields).await?, caller.may(Scope::Read));
        draft.new.reuse = match may_read {
            true => Reuse::Alike,
            false if draft.new.link.is_conditional() => Reuse::Never,
            false => Reuse::AlikeToAVisitor,
        };
        let mut created = self.commit_one(draft).await?;
        if created.reused && !may_read {
            let Link { domain, code, url, .. } = created.link;
            created.link = Link { domain, code, url, created_at: Time::now(), ..Link::default() };
        }
        Ok(created)
    }

    /// Creates each link that can be. The outcomes are in the order of `requests`.
    pub async fn create_many(
        &self,
        caller: &Caller,
        requests: impl ExactSizeIterator<Item = Result<LinkFields>>,
    ) -> Result<Vec<Result<Created>>> {
        self.create_missing(caller, requests, HashMap::default(), None).await
    }

    /// [`Links::create_many`], for those that are not `made` yet, by their places.
    pub(super) async fn create_missing(
        &self,
        caller: &Caller,
        requests: impl ExactSizeIterator<Item = Result<LinkFields>>,
        mut made: HashMap<usize, Created>,
        keyed: Option<KeyedRequest>,
    ) -> Result<Vec<Result<Created>>> {
        caller.require(Scope::Create)?;
        at_most("links", requests.len(), MAX_BATCH, msg!("too-many-links"))?;
        admission::reserve(memory_for(requests.len(), 0)).await?;
        let (mut drafts, mut settled, mut hashes) = (Vec::new(), Vec::new(), Hashes::default());
        for (place, fields) in requests.enumerate() {
            if let Some(created) = made.remove(&place) {
                settled.push(Some(Ok(created)));
                continue;
            }
            match async { self.draft_among(caller, &fields?, &mut hashes).await }.await {
                Ok(mut draft) => {
                    draft.new.receipt = keyed.map(|request| Receipt { request, place });
                    drafts.push(draft);
                    settled.push(None);
                }
                Err(error) => settled.push(Some(Err(error))),
            }
            tokio::task::consume_budget().await;
        }
        let explain = |error| name_holder(error, caller, &self.cache.site().base_url);
        let mut outcomes = self.commit(drafts).await?.into_iter().map(|it| it.map_err(explain));
        Ok(settled.into_iter().filter_map(|it| it.or_else(|| outcomes.next())).collect())
    }

    /// Checks a request to create a link, storing nothing.
    pub async fn draft(&self, caller: &Caller, fields: &LinkFields) -> Result<Draft> {
        self.draft_among(caller, fields, &mut Hashes::default()).await
    }

    async fn draft_among(
        &self,
        caller: &Caller,
        fields: &LinkFields,
        hashes: &mut Hashes,
    ) -> Result<Draft> {
        caller.require(Scope::Create)?;
        if let Some(address) = caller.anonymous {
            self.limiter.check(address)?;
            // Strangers would share their external IDs with each other, and with keys that have no user.
            let external_id = ("external_id", fields.external_id.as_ref().map(Option::is_some));
            for (field, value) in
                [("shared", fields.shared), ("team_edit", fields.team_edit), external_id]
            {
                if value == Some(true) {
                    return Err(Error::invalid(field, msg!("login-needed")));
                }
            }
        }
        if fields.url.is_none() {
            return Err(Error::invalid("url", msg!("url-empty")));
        }
        if fields.code_length.is_some_and(|length| length < MIN_CODE_LENGTH) {
            return Err(Error::invalid("code_length", msg!("at-least", min = MIN_CODE_LENGTH)));
        }

        let mut link = Link {
            created_at: Time::now(),
            anonymous: caller.anonymous.is_some(),
            ..Link::default()
        };
        self.first_owner(caller, fields).await?.takes(&mut link);
        if caller.anonymous.is_none() {
            link.set_sharing(self.default_sharing);
        }
        let leads_here = {
            let site = self.cache.site();
            let domain = caller.domain_meant(fields.domain.as_deref(), &site)?;
            link.domain = site.domain_named(domain)?.to_owned();
            fields.apply(&mut link, &site)?;
            link.leads_to(&site)
        };
        link.expires_at = link.expires_at.or(caller.limits.latest_end(&link));
        caller.limits.check_life(&link, fields)?;
        self.rates.spend(caller)?;
        if link.code.contains('/') {
            Box::pin(self.refuse_diversion(caller, &link.domain, &link.code)).await?;
        }
        if let Some(Some(password)) = &fields.password {
            if !hashes.contains_key(password) {
                hashes.insert(password.clone(), self.passwords.hash(password, 1).await?);
            }
            link.password_hash = hashes.get(password).cloned();
        }
        Ok(Draft {
            code_length: fields.code_length.or(self.ids.default_length()),
            new: NewLink {
                reuse: if fields.reuse == Some(true) && link.is_reusable() {
                    Reuse::Plain
                } else {
                    Reuse::Never
                },
                leads_here,
                receipt: None,
                provenance: None,
                may_retake: may_retake(caller),
                link,
            },
        })
    }

    /// Stores drafts, and answers once they are durable.
    pub async fn commit(&self, drafts: Vec<Draft>) -> Result<Vec<Result<Created>>> {
        let is_below_a_code = drafts.iter().any(|draft| draft.new.link.code.contains('/'));
        let stored = Store::within(COMMIT_TIMEOUT, self.writer.ask(drafts)).await??;
        // A cached link that forwards paths would go on answering for the new one.
        if is_below_a_code {
            Box::pin(self.cache.catch_up()).await;
        }
        // A reused link may hold far more than the request did. Nothing was made for it, so it can fail.
        let weight =
            |stored: &Stored| if let Stored::Before(link) = stored { link.weight() } else { 0 };
        let reused_bytes = stored.iter().flatten().map(weight).sum();
        let room = match reused_bytes > MAX_READ_BYTES {
            true => Err(too_much_text()),
            false => admission::reserve(memory_for(0, reused_bytes)).await,
        };
        let created = |stored| match stored {
            Stored::New(link) => Ok(Created { link, reused: false }),
            Stored::Before(link) => {
                room.clone().map(|()| Created { link: Arc::unwrap_or_clone(link), reused: true })
            }
        };
        Ok(stored.into_iter().map(|stored| stored.and_then(created)).collect())
    }

    async fn commit_one(&self, draft: Draft) -> Result<Created> {
        self.commit(vec![draft]).await?.pop().ok_or_else(|| Error::internal("no outcome"))?
    }

    /// What the caller may know of a link that they asked to create.
    pub fn created_view(&self, caller: &Caller, created: Created) -> CreatedLink {
        let view = created.link.view(&self.cache.site());
        if created.reused && !caller.may(Scope::Read) {
            CreatedLink::Brief(BriefLink {
                code: view.code,
                short_url: view.short_url,
                url: view.url,
            })
        } else {
            CreatedLink::Whole(Box::new(view))
        }
    }
}

/// A deleted code may be taken again by its named owner or an administrator.
pub(super) fn may_retake(caller: &Caller) -> Option<Reach> {
    Some(caller.reach()).filter(|&reach| reach != Reach::Unowned)
}
