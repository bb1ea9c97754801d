// Comforts for the forms that create and edit a link. Both work without them.

const MAX_SUMMARY_VALUE = 40;

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 * @returns {HTMLInputElement | undefined}
 */
function field(form, name) {
  return [...form.querySelectorAll("input")].find((input) => input.name === name);
}

/**
 * A link that works once should ask first. The extra field tells the server to leave the choice to the user.
 * @param {HTMLFormElement} form
 */
function offerToConfirm(form) {
  const [limit, box] = [field(form, "max_clicks"), field(form, "confirm")];
  if (!limit || !box) return;
  limit.after(Object.assign(document.createElement("input"), { type: "hidden", name: "confirm_offered", value: "yes" }));
  let tickedHere = false;
  limit.addEventListener("input", () => {
    // Somebody who types 10 passes 1 on the way.
    if (tickedHere) box.checked = false;
    tickedHere = limit.value === "1" && !box.checked;
    if (tickedHere) box.checked = true;
  });
}

/**
 * A browser matches suggestions against the whole field, so each gets the tags so far in front of it.
 * @param {HTMLFormElement} form
 */
function suggestFurtherTags(form) {
  const tags = field(form, "tags");
  if (!tags?.list) return;
  const known = [...tags.list.options].map((option) => option.value);
  const list = Object.assign(document.createElement("datalist"), { id: "further-tags" });
  /** @type {string | undefined} */
  let listedFor;
  const refresh = () => {
    const start = tags.value.match(/^.*[,，、]\s*/)?.[0] ?? "";
    if (start === listedFor) return;
    listedFor = start;
    const used = start.split(/[,，、]/).map((tag) => tag.trim());
    list.replaceChildren(...known.filter((tag) => !used.includes(tag)).map((tag) => new Option("", start + tag)));
  };
  tags.after(list);
  tags.setAttribute("list", list.id);
  tags.addEventListener("input", refresh);
  refresh();
}

/**
 * The UTM fields show what a pasted URL has, and what a chosen preset has.
 * @param {HTMLFormElement} form
 */
function fillCampaign(form) {
  const inputs = [...form.querySelectorAll("input")].filter((input) => input.name.startsWith("utm_"));
  const url = field(form, "url");
  const readUrl = () => {
    const query = new URLSearchParams(url?.value.split("#")[0].match(/\?(.*)/)?.[1]);
    for (const input of inputs) {
      const shown = field(form, `shown.${input.name}`);
      if (!shown) continue;
      const isUntouched = input.value === shown.value;
      shown.value = query.get(input.name)?.trim() ?? "";
      if (isUntouched) input.value = shown.value;
    }
  };
  url?.addEventListener("input", readUrl);
  if (url) readUrl();

  const presets = form.elements.namedItem("utm_preset");
  if (!(presets instanceof HTMLSelectElement)) return;
  /** @type {{input: HTMLInputElement, before: string, filled: string}[]} */
  let changes = [];
  presets.addEventListener("change", () => {
    // The fields now say it all, so the server is not to apply the preset again.
    presets.removeAttribute("name");
    // Nothing stays of a preset that was chosen by mistake, or passed with the arrow keys.
    for (const { input, before, filled } of changes) if (input.value === filled) input.value = before;
    changes = inputs.map((input) => ({ input, before: input.value, filled: presets.selectedOptions[0].dataset[input.name] ?? input.value }));
    for (const { input, filled } of changes) input.value = filled;
  });
}

/**
 * Letting the team edit implies sharing.
 * @param {HTMLFormElement} form
 */
function tieSharing(form) {
  const [shared, teamEdit] = [field(form, "shared"), field(form, "team_edit")];
  if (!shared || !teamEdit) return;
  shared.addEventListener("input", () => (teamEdit.checked &&= shared.checked));
  teamEdit.addEventListener("input", () => (shared.checked ||= teamEdit.checked));
}

/**
 * Enter tries the link in the box for that, and saves anywhere else.
 * @param {HTMLFormElement} form
 */
function aimEnter(form) {
  const first = form.querySelector("button[name=enter]");
  form.addEventListener("focusin", ({ target }) => {
    first?.setAttribute("name", target instanceof Element && target.closest("#try") ? "try" : "save");
  });
}

/**
 * @param {Element} control
 * @param {string} pattern The page's way to join `$label` and `$value`.
 * @returns {string} What a section's summary says of a field, if anything.
 */
function describe(control, pattern) {
  if (control instanceof HTMLInputElement && control.type === "hidden") return control.dataset.label ?? "";
  if (!(control instanceof HTMLInputElement || control instanceof HTMLSelectElement || control instanceof HTMLTextAreaElement)) return "";
  const label = control.labels?.[0]?.textContent ?? "";
  if (control instanceof HTMLInputElement && control.type === "checkbox") return control.checked ? label : "";
  const value = control.type === "datetime-local" ? control.value.replace("T", " ").slice(0, 16) : control.value.trim();
  if (!value || !control.name || "unsummarised" in control.dataset || (control.name === "redirect_status" && value === "302")) return "";
  if ("secret" in control.dataset) return label;
  const short = value.length > MAX_SUMMARY_VALUE ? `${value.slice(0, MAX_SUMMARY_VALUE)}…` : value;
  return pattern.replace(/\$label|\$value/g, (part) => (part === "$label" ? label : short));
}

/**
 * Keeps the summaries of closed sections true to what has been typed.
 * @param {HTMLFormElement} form
 */
function summarise(form) {
  form.addEventListener("change", () => {
    for (const gist of form.querySelectorAll("[data-summarised] .gist")) {
      const controls = [...(gist.closest("details")?.querySelectorAll("input, select, textarea") ?? [])];
      gist.textContent = controls.map((it) => describe(it, form.dataset.labelled ?? "")).filter(Boolean).join(" · ");
    }
  });
}

/**
 * A browser cannot point at a wrong field that is folded away.
 * @param {HTMLFormElement} form
 */
function unfoldWrongFields(form) {
  const unfold = (/** @type {Event} */ { target }) => {
    for (const details of form.querySelectorAll("details")) details.open ||= target instanceof Node && details.contains(target);
  };
  form.addEventListener("invalid", unfold, true);
}

/**
 * Without a login there is no cookie to tell the server the time zone.
 * @param {HTMLFormElement} form
 */
function guessZone(form) {
  const zone = field(form, "tz");
  if (zone?.value === "UTC" && "guessZone" in form.dataset) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

for (const form of document.forms) {
  if (!field(form, "slug")) continue;
  for (const comfort of [offerToConfirm, suggestFurtherTags, fillCampaign, tieSharing, aimEnter, summarise, unfoldWrongFields, guessZone]) {
    comfort(form);
  }
}
