//! One user's page: their role, their links, their ways to log in, and disabling them.

use askama::Template;
use axum::{response::Response, routing::get};

use super::Person;
use crate::{
    Error, Result,
    http::{
        extract::Path,
        pages::{Page, PageRouter, form::Form},
    },
    model::account::{Role, User, UserId},
    msg,
};

pub(super) fn routes() -> PageRouter {
    let view =
        async |page: Page, Path(id): Path<UserId>| show(&page, id, Form::default(), None).await;
    PageRouter::new().route("/-/admin/users/{id}", get(view).post(change))
}

#[derive(Template)]
#[template(path = "admin/user.html")]
struct UserPage<'a> {
    page: &'a Page,
    form: &'a Form,
    person: Person,
    is_only_admin: bool,
    /// The names of those who could take their links.
    heirs: Vec<String>,
    reset_link: Option<String>,
}

impl Person {
    /// The roles that they can be given, and would keep.
    fn possible_roles(&self) -> &'static [Role] {
        match (self.has_role_by_provider, self.user.role) {
            (false, _) => Role::ALL,
            (true, Role::Admin) => &[],
            (true, _) => &[Role::Viewer, Role::Member],
        }
    }
}

async fn show(
    page: &Page,
    id: UserId,
    mut form: Form,
    reset_link: Option<String>,
) -> Result<Response> {
    let mut others = Person::all(page).await?;
    let at = others.iter().position(|it| it.user.id == id);
    let person = others.remove(at.ok_or_else(|| Error::not_found(msg!("user-unknown")))?);
    let is_admin = |it: &Person| it.user.role == Role::Admin && it.user.is_active();
    let is_only_admin = is_admin(&person) && !others.iter().any(is_admin);
    let heirs =
        others.into_iter().filter(|it| it.user.is_active()).map(|it| it.user.name).collect();
    form.set("role", person.user.role);
    Ok(form.status(page.render(&UserPage {
        page,
        form: &form,
        person,
        is_only_admin,
        heirs,
        reset_link,
    })))
}

async fn change(page: Page, Path(id): Path<UserId>, mut form: Form) -> Result<Response> {
    let user = page.app.accounts.user(&page.caller, id).await?;
    let change = Change { page: &page, form: &form, user, back: format!("{}/{id}", super::PATH) };
    let outcome = match form.get("action") {
        "disable" => change.disable().await,
        "enable" => change.enable().await,
        "hand-over" => change.hand_over().await,
        "reset-password" => change.make_reset_link().await,
        "reset-two-step" => change.reset_two_step().await,
        _ => change.set_role().await,
    };
    match outcome {
        Ok(response) => return Ok(response),
        // The page may no longer have the field that is at fault.
        Err(mut error) => {
            error.field = None;
            form.refuse(error)?;
        }
    }
    show(&page, id, form, None).await
}

/// One of the page's forms, sent.
struct Change<'a> {
    page: &'a Page,
    form: &'a Form,
    user: User,
    /// The path of the user's page.
    back: String,
}

impl Change<'_> {
    async fn set_role(&self) -> Result<Response> {
        let role: Role = self.form.get("role").parse()?;
        let is_stepping_down = self.is_own() && role != Role::Admin;
        let new_role = self.page.t_with("role-will-be", self.page.t(format!("role-{role}")));
        if is_stepping_down && let Some(question) = self.ask("demote", Some(new_role)) {
            return Ok(question);
        }
        self.page.app.accounts.set_role(&self.page.caller, self.user.id, role).await?;
        Ok(if is_stepping_down {
            self.page.redirect("/-/account?done=saved")
        } else {
            self.done("saved")
        })
    }

    /// They are disabled before their links are handed over, so that they make no more meanwhile.
    async fn disable(&self) -> Result<Response> {
        let (app, caller) = (&self.page.app, &self.page.caller);
        let heir =
            if self.form.has("successor") { Some(self.heir("successor").await?) } else { None };
        let what = if self.is_own() { "disable-self" } else { "disable-user" };
        if (self.is_own() || heir.is_some())
            && let Some(question) = self.ask(what, heir.as_ref().map(|heir| self.links_go_to(heir)))
        {
            return Ok(question);
        }
        app.accounts.set_disabled(caller, self.user.id, true).await?;
        if let Some(heir) = &heir {
            app.links.transfer(caller, &self.user, heir).await.map_err(|error| {
                let message = msg!("disabled-with-links", cause = &error.message);
                error.saying(message)
            })?;
        }
        Ok(match heir {
            _ if self.is_own() => self.page.redirect("/-/login"),
            Some(_) => self.done("handed-over"),
            None => self.done("saved"),
        })
    }

    async fn enable(&self) -> Result<Response> {
        self.page.app.accounts.set_disabled(&self.page.caller, self.user.id, false).await?;
        Ok(self.done("saved"))
    }

    async fn hand_over(&self) -> Result<Response> {
        let heir = self.heir("heir").await?;
        if let Some(question) = self.ask("hand-over-all", Some(self.links_go_to(&heir))) {
            return Ok(question);
        }
        self.page.app.links.transfer(&self.page.caller, &self.user, &heir).await?;
        Ok(self.done("handed-over"))
    }

    async fn make_reset_link(&self) -> Result<Response> {
        let link = self.page.app.accounts.reset_link(&self.page.caller, &self.user).await?;
        show(self.page, self.user.id, Form::default(), Some(link)).await
    }

    async fn reset_two_step(&self) -> Result<Response> {
        if let Some(question) = self.ask("reset-two-step", None) {
            return Ok(question);
        }
        self.page.app.accounts.reset_two_step(&self.page.caller, &self.user).await?;
        Ok(self.done("two-step-reset"))
    }

    /// The user whom a field names, if they can be given the links.
    async fn heir(&self, field: &str) -> Result<User> {
        let others = self.page.app.accounts.users(&self.page.caller).await?.into_iter();
        let mut heirs = others.filter(|it| it.is_active() && it.id != self.user.id);
        heirs
            .find(|it| self.form.is(field, &it.name))
            .ok_or_else(|| Error::invalid(field, msg!("heir-unfit")))
    }

    fn links_go_to(&self, heir: &User) -> String {
        self.page.t_with("links-go-to", &heir.name)
    }

    fn is_own(&self) -> bool {
        self.page.caller.user == Some(self.user.id)
    }

    fn ask(&self, what: &str, detail: Option<String>) -> Option<Response> {
        let subjects = [self.user.name.clone()].into_iter().chain(detail).collect();
        self.page.confirm(self.form, what, subjects, &self.back)
    }

    fn done(&self, what: &str) -> Response {
        self.page.redirect(&format!("{}?done={what}", self.back))
    }
}
