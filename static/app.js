// Comforts for browsers that run scripts. Every page works without them.

/**
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(selector) {
  return [...document.querySelectorAll(selector)].filter((node) => node instanceof HTMLElement);
}

/**
 * @param {string} text
 * @returns {Promise<void>}
 */
async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Only https and localhost have the clipboard API.
  const field = Object.assign(document.createElement("textarea"), { value: text });
  document.body.append(field);
  field.select();
  document.execCommand("copy");
  field.remove();
}

for (const button of all("[data-copy]")) {
  const label = button.querySelector("span") ?? button;
  const resting = label.textContent;
  button.hidden = false;
  button.addEventListener("click", async () => {
    await copy(button.dataset.copy ?? "");
    label.textContent = button.dataset.copied ?? "";
    button.classList.add("copied");
    setTimeout(() => {
      label.textContent = resting;
      button.classList.remove("copied");
    }, 2000);
  });
}

// A page that the browser brings back from memory is a new showing, whose forms may act again.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  const nonce = [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(16)).join("");
  for (const token of all("input[name=once]")) {
    if (token instanceof HTMLInputElement) token.value = token.value.replace(/^[^.]*/, nonce);
  }
});

for (const form of all("[data-send-at-once]")) {
  if (form instanceof HTMLFormElement) form.submit();
}

// Tell the server a logged-in user's time zone, unless they have chosen one.
const path = document.body.dataset.zoneCookiePath?.replace(/(.)\/$/, "$1");
if (path && !document.cookie.includes("snowlink_zone=")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  document.cookie = `snowlink_zone=${zone}; path=${path}; max-age=31536000; samesite=lax`;
  const stored = document.cookie.includes("snowlink_zone=");
  if (stored && zone !== "UTC" && all("[data-send-at-once], .error").length === 0) location.reload();
}
