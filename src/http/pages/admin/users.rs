//! The list of users, and invitations.

mod user;

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};

use crate::{
    Result,
    http::{
        extract::Path,
        pages::{Page, PageRouter, form::Form},
    },
    model::{
        account::{Role, User},
        slug::encode_component,
    },
    store::Invitation,
};

const PATH: &str = "/-/admin/users";

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route(PATH, get(async |page: Page| show(&page, Form::default(), None).await).post(invite))
        .route("/-/admin/invitations/{id}", post(withdraw))
        .merge(user::routes())
}

/// A user, with what an administrator wants to know of them.
struct Person {
    user: User,
    links: i64,
    is_you: bool,
    has_password: bool,
    signs_on: bool,
    /// Whether the login provider decides if they are an administrator.
    has_role_by_provider: bool,
}

impl Person {
    async fn all(page: &Page) -> Result<Vec<Self>> {
        let (app, caller) = (&page.app, &page.caller);
        let users = app.accounts.users(caller).await?;
        let (counts, connected) =
            (app.links.counts_by_owner(caller).await?, app.sso.connected_users(caller).await?);
        let person = |user: User| {
            let signs_on = connected.contains(&user.id);
            Self {
                links: counts.get(&user.id).copied().unwrap_or(0),
                is_you: caller.user == Some(user.id),
                has_password: app.accounts.has_password(&user),
                has_role_by_provider: signs_on && app.sso.decides_administrators(),
                signs_on,
                user,
            }
        };
        Ok(users.into_iter().map(person).collect())
    }

    fn path(&self) -> String {
        format!("{PATH}/{}", self.user.id)
    }

    fn links_path(&self) -> String {
        format!("/-/?owner={}", encode_component(&self.user.name))
    }

    /// How they log in, as message IDs.
    fn login_kinds(&self) -> Vec<&'static str> {
        let kinds = [
            (self.has_password, "field-password"),
            (self.signs_on, "sso-heading"),
            (self.user.two_step, "two-step"),
        ];
        kinds.into_iter().filter_map(|(has, kind)| has.then_some(kind)).collect()
    }
}

#[derive(Template)]
#[template(path = "admin/users.html")]
struct Users<'a> {
    page: &'a Page,
    form: &'a Form,
    people: Vec<Person>,
    invitations: Vec<Invitation>,
    new_invitation: Option<(String, Role)>,
}

async fn show(
    page: &Page,
    mut form: Form,
    new_invitation: Option<(String, Role)>,
) -> Result<Response> {
    let people = Person::all(page).await?;
    let invitations = page.app.accounts.open_invitations(&page.caller).await?;
    if !form.has("role") {
        form.set("role", Role::Member);
    }
    Ok(form.status(page.render(&Users { page, form: &form, people, invitations, new_invitation })))
}

async fn invite(page: Page, mut form: Form) -> Result<Response> {
    let role = form.parsed("role")?.unwrap_or(Role::Member);
    match page.app.accounts.invite(&page.caller, role, form.get("note")).await {
        Ok(link) => return show(&page, Form::default(), Some((link, role))).await,
        Err(error) => form.refuse(error)?,
    }
    show(&page, form, None).await
}

async fn withdraw(page: Page, Path(id): Path<i64>, form: Form) -> Result<Response> {
    let open = page.app.accounts.open_invitations(&page.caller).await?;
    if let Some(Invitation { role, note, .. }) = open.into_iter().find(|it| it.id == id) {
        let subjects = note.into_iter().chain([page.t(format!("role-{role}"))]).collect();
        if let Some(question) = page.confirm(&form, "withdraw", subjects, PATH) {
            return Ok(question);
        }
    }
    page.app.accounts.withdraw_invitation(&page.caller, id).await?;
    Ok(page.redirect(&format!("{PATH}?done=removed")))
}
