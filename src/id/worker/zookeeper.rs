//! Worker ids leased from ZooKeeper: an ephemeral node each, which ends with its session.

use futures_util::future::BoxFuture;
use zookeeper_client::{Acls, Client, CreateMode, Error as Refusal};

use super::coordinator::{Coordinator, MEMBER_TIMEOUT, Terms};
use crate::{
    Error, Result,
    config::{IdSettings, Secret},
};

pub(super) struct ZooKeeperLeases {
    hosts: String,
    login: Option<Secret>,
    terms: Terms,
    /// It sends its own heartbeats, and ends the session when it is dropped.
    session: Option<Client>,
}

impl ZooKeeperLeases {
    pub fn new(settings: &IdSettings, terms: &Terms) -> Result<Self> {
        if settings.zookeeper_hosts.is_empty() {
            let cause = "the zookeeper strategy needs it";
            return Err(Error::operator(cause).at("SNOWLINK_ZOOKEEPER_HOSTS"));
        }
        let login = settings.zookeeper_login.clone();
        if login.as_ref().is_some_and(|login| !login.expose().contains(':')) {
            return Err(Error::operator("expected USER:PASSWORD").at("SNOWLINK_ZOOKEEPER_LOGIN"));
        }
        Ok(Self {
            hosts: settings.zookeeper_hosts.join(","),
            login,
            terms: terms.clone(),
            session: None,
        })
    }

    fn acls(&self) -> Acls<'static> {
        if self.login.is_some() { Acls::creator_all() } else { Acls::anyone_all() }
    }

    async fn connect(&self) -> Result<Client, Refusal> {
        let mut connector = Client::connector()
            .with_session_timeout(self.terms.life)
            .with_connection_timeout(MEMBER_TIMEOUT)
            .with_fail_eagerly();
        if let Some(login) = &self.login {
            connector = connector.with_auth("digest", login.expose().as_bytes());
        }
        connector.connect(&self.hosts).await
    }

    async fn create(&mut self, worker: u16) -> Result<bool, Refusal> {
        // If a reply is lost, the session is dropped and takes any node it got with it.
        let session = match self.session.take() {
            Some(session) if !session.state().is_terminated() => session,
            _ => self.connect().await?,
        };
        let ephemeral = CreateMode::Ephemeral.with_acls(self.acls());
        let (path, holder) = (self.terms.path(worker), self.terms.holder());
        let create = || session.create(&path, holder.as_bytes(), &ephemeral);
        let mut outcome = create().await;
        // Only now, since making a folder that exists is refused if its parent may not be written.
        if matches!(outcome, Err(Refusal::NoNode)) {
            let persistent = CreateMode::Persistent.with_acls(self.acls());
            session.mkdir(&self.terms.folder(), &persistent).await?;
            outcome = create().await;
        }
        let created = match outcome {
            Ok(_) => true,
            Err(Refusal::NodeExists) => false,
            Err(refusal) => return Err(refusal),
        };
        self.session = Some(session);
        Ok(created)
    }

    async fn owns(&self, worker: u16) -> Result<bool> {
        let Some(session) = &self.session else { return Ok(false) };
        match session.check_stat(&self.terms.path(worker)).await {
            Ok(node) => Ok(node.is_some_and(|it| it.ephemeral_owner == session.session_id().0)),
            Err(_) if session.state().is_terminated() => Ok(false),
            Err(refusal) => Err(Error::operator(refusal)),
        }
    }
}

impl Coordinator for ZooKeeperLeases {
    fn claim(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>> {
        Box::pin(async move { self.create(worker).await.map_err(Error::operator) })
    }

    fn renew(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>> {
        Box::pin(self.owns(worker))
    }

    fn release(&mut self, _worker: u16) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            let Some(session) = self.session.take() else { return Ok(()) };
            let mut states = session.state_watcher();
            drop(session);
            while !states.peek_state().is_terminated() {
                states.changed().await;
            }
            Ok(())
        })
    }
}
