// Keeps the preview of a link's card in step with what is typed.

/**
 * Fetching a picture tells its host who is looking, and a colleague may have chosen it. So that waits
 * until the user types an address or asks.
 * @param {HTMLAnchorElement} frame
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 */
function previewPicture(frame, input) {
  const offer = frame.textContent ?? "";
  const show = async () => {
    if (frame.hidden) return;
    const picture = Object.assign(new Image(), { alt: offer, referrerPolicy: "no-referrer", src: frame.href });
    const shown = await picture.decode().then(() => picture, () => frame.dataset.failed ?? "");
    if (picture.src === frame.href) frame.replaceChildren(shown);
  };
  input.addEventListener("input", () => {
    const address = input.value.trim();
    frame.textContent = offer;
    frame.hidden = !/^https?:\/\//i.test(address);
    if (!frame.hidden) frame.href = address;
  });
  input.addEventListener("change", show);
  frame.addEventListener("click", (event) => {
    event.preventDefault();
    show();
  });
}

for (const part of document.querySelectorAll("[data-card]")) {
  const [input] = document.getElementsByName(`card.${part.getAttribute("data-card")}`);
  if (!(input instanceof HTMLInputElement || input instanceof HTMLTextAreaElement)) continue;
  if (part instanceof HTMLAnchorElement) previewPicture(part, input);
  else input.addEventListener("input", () => (part.textContent = input.value.trim()));
}
