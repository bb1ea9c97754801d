//! The page that edits a link or starts a new one from it, with the box that tries it.

use askama::Template;
use axum::{response::Response, routing::get};

use super::{
    Page, PageRouter,
    form::Form,
    link_form::{self, RULES, SPLITS, Suggestions, sections},
    link_words,
};
use crate::{
    Result,
    http::extract::Path,
    links::Landing,
    model::{
        account::Scope,
        click::client::{Browser, Device, System},
        link::{Link, State, routing::REDIRECT_STATUSES},
    },
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route("/-/links/{id}/edit", get(show).post(submit))
        .route("/-/links/{id}/duplicate", get(show).post(submit))
}

#[derive(Template)]
#[template(path = "links/editor.html")]
struct Editor<'a> {
    page: &'a Page,
    form: &'a Form,
    /// The link that is edited, or duplicated.
    link: &'a Link,
    /// The filled rows. The page adds a blank one.
    rules: Vec<Vec<String>>,
    /// How many rows the split gets. None if there is only one destination.
    arms: usize,
    landing: Option<Landing>,
    suggestions: Suggestions,
}

impl Editor<'_> {
    fn is_copy(&self) -> bool {
        is_copy(self.page)
    }

    /// The attributes of the external ID's field, which a teammate only sees.
    fn external_id_editing(&self) -> &'static str {
        let may_change = self.is_copy() || self.page.caller.may_manage(self.link);
        if may_change {
            "autocomplete=off autocapitalize=none spellcheck=false"
        } else {
            "readonly"
        }
    }

    /// Whether the form's error is in a field whose name starts so.
    fn is_at_fault(&self, start: impl AsRef<str>) -> bool {
        self.form.field_at_fault().is_some_and(|field| field.starts_with(start.as_ref()))
    }

    fn conditions(&self, position: usize) -> String {
        let rule = link_form::rule(self.form, position, &self.page.zone);
        rule.map(|rule| link_words::conditions(self.page, &rule.when)).unwrap_or_default()
    }

    fn rules_summary(&self) -> String {
        Vec::from_iter((0..self.rules.len()).map(|position| self.conditions(position))).join("; ")
    }
}

fn is_copy(page: &Page) -> bool {
    page.path().ends_with("/duplicate")
}

async fn subject(page: &Page, id: i64) -> Result<Link> {
    if is_copy(page) {
        page.caller.require(Scope::Create)?;
        page.app.links.get_by_id(&page.caller, id).await
    } else {
        page.app.links.get_to_edit(&page.caller, id).await
    }
}

async fn show(page: Page, Path(id): Path<i64>) -> Result<Response> {
    let link = subject(&page, id).await?;
    let mut form = link_form::filled(&link, &page);
    if is_copy(&page) {
        ["slug", "external_id", "has_password", "disabled"].iter().for_each(|it| form.set(it, ""));
    }
    render(&page, &form, &link, None).await
}

/// Only the main button stores anything. The others redraw the form, so that it needs no script.
async fn submit(page: Page, Path(id): Path<i64>, mut form: Form) -> Result<Response> {
    let link = subject(&page, id).await?;
    link_form::arrange(&mut form);
    let mut landing = None;
    let outcome = if form.has("try") || (form.has("enter") && may_mean_a_trial(&form, &page, &link))
    {
        trial(&page, &form, &link).await.map(|found| landing = Some(found))
    } else if ["remove", "raise", "more"].iter().any(|button| form.has(button)) {
        Ok(())
    } else {
        match store(&page, &mut form, &link).await {
            Ok(next) => return Ok(page.redirect(&next)),
            Err(error) => Err(error),
        }
    };
    if let Err(error) = outcome {
        // A split link's target is its first arm.
        let is_first_arm = error.field.as_deref() == Some("url") && !SPLITS.read(&form).is_empty();
        form.refuse(if is_first_arm { error.at(&SPLITS.field(0, "url")) } else { error })?;
    }
    render(&page, &form, &link, landing).await
}

/// Without a script, a form cannot tell in which field Enter was pressed. Where that could have been
/// the box for trying, nothing is saved.
fn may_mean_a_trial(form: &Form, page: &Page, link: &Link) -> bool {
    let stored = link_form::filled(link, page);
    form.fields().any(|(name, _)| name.starts_with("try.") && form.has(name))
        || [RULES, SPLITS].iter().any(|rows| rows.read(form) != rows.read(&stored))
}

/// Returns where to go next.
async fn store(page: &Page, form: &mut Form, link: &Link) -> Result<String> {
    if is_copy(page) {
        return Ok(format!("/-/?made={}", link_form::create(form, page).await?.id));
    }
    link_form::take_in_other_edits(form, page, link).await?;
    Ok(format!("/-/links/{}?done=saved", link_form::save(form, page, link).await?.id))
}

/// Tries the link as it stands in the form, saved or not.
async fn trial(page: &Page, form: &Form, link: &Link) -> Result<Landing> {
    let mut draft = if is_copy(page) { link_form::blank_link(page) } else { link.clone() };
    let fields = link_form::fields(form, page, &draft).await?;
    fields.apply(&mut draft, &page.app.cache.site())?;
    // A trial asks only whether there is a password.
    draft.password_hash = fields.password.unwrap_or(draft.password_hash);
    let visitor = link_form::described_visitor(form, &link_form::zone(form, page)?)?;
    let landing = page.app.links.trial(&draft, visitor, &page.app.geo).await;
    landing.map_err(|error| match error.field.clone() {
        Some(field) => error.at(&format!("try.{field}")),
        None => error,
    })
}

async fn render(
    page: &Page,
    form: &Form,
    link: &Link,
    landing: Option<Landing>,
) -> Result<Response> {
    let (rules, filled_arms) = (RULES.read(form), SPLITS.read(form).len());
    let arms = if form.is("more", "splits") { (filled_arms + 1).max(2) } else { filled_arms };
    let suggestions = Suggestions::load(page).await?;
    let editor = Editor { page, form, link, rules, arms, landing, suggestions };
    Ok(form.status(page.render_with_web_pictures(&editor)))
}
