// Comforts for the list of links: ticking all, counting, and offering only what the ticked links allow.

/** @param {HTMLFormElement} form */
function enhance(form) {
  const boxes = [...form.querySelectorAll("input")].filter((box) => box.name === "link");
  const master = form.querySelector("thead input");
  const count = form.querySelector(".chosen b");
  const action = form.querySelector("select");
  if (!(master instanceof HTMLInputElement && count)) return;

  const refresh = () => {
    const ticked = boxes.filter((box) => box.checked);
    count.textContent = String(ticked.length);
    master.checked = ticked.length === boxes.length;
    master.indeterminate = ticked.length > 0 && !master.checked;
    for (const option of action?.options ?? []) {
      option.disabled = ticked.some((box) => !box.dataset.allows?.split(" ").includes(option.value));
    }
    form.querySelector("[data-apply]")?.toggleAttribute("disabled", action?.selectedOptions[0]?.disabled === true);
  };
  master.hidden = false;
  form.addEventListener("change", ({ target }) => {
    if (target === master) boxes.forEach((box) => (box.checked = master.checked));
    refresh();
  });
  // Back brings the page from memory, with the ticks that have been acted on.
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted) boxes.forEach((box) => (box.checked = false));
    refresh();
  });
  refresh();
}

for (const form of document.forms) {
  if (form.matches(".choices")) enhance(form);
}
