// Redraws QR codes as their style is changed.

const form = document.querySelector("form[data-qr-form]");
let latest = new AbortController();

/**
 * Shows what the server makes of the form: the codes, and the notes beside the fields.
 * @param {HTMLFormElement} form
 * @returns {Promise<void>}
 */
async function redraw(form) {
  latest.abort();
  latest = new AbortController();
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  const address = `${form.action}?${new URLSearchParams(fields)}`;
  const answer = await fetch(address, { signal: latest.signal });
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  const result = fresh.querySelector("[data-qr-result]");
  // Any other page, such as the login's, is shown whole.
  if (!result) return location.assign(address);
  document.querySelector("[data-qr-result]")?.replaceWith(result);
  for (const field of form.querySelectorAll("[aria-describedby]")) {
    const note = fresh.getElementById(`${field.id}-note`);
    if (note) document.getElementById(note.id)?.replaceWith(note);
    field.ariaInvalid = note?.classList.contains("error") ? "true" : null;
  }
  history.replaceState(null, "", address);
}

if (form instanceof HTMLFormElement) {
  // If this fails, the form's own button still works.
  form.addEventListener("change", () => redraw(form).catch(() => {}));
}
