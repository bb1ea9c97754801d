// Keeps the preview of a link's card in step with what is typed.

for (const part of document.querySelectorAll("[data-card]")) {
  const [input] = document.getElementsByName(`card.${part.getAttribute("data-card")}`);
  if (!(input instanceof HTMLInputElement || input instanceof HTMLTextAreaElement)) continue;
  input.addEventListener("input", () => {
    const text = input.value.trim();
    if (part instanceof HTMLAnchorElement) {
      const isAddress = /^https?:\/\//i.test(text);
      part.hidden = !isAddress;
      if (isAddress) part.href = text;
    } else {
      part.textContent = text;
    }
  });
}
