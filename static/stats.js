// The server names countries and languages in English. The browser knows them in every language.
const language = document.documentElement.lang;
for (const name of document.querySelectorAll("[data-names]")) {
  if (language === "en" || !(name instanceof HTMLElement)) continue;
  const type = name.dataset.names === "region" ? "region" : "language";
  name.textContent = new Intl.DisplayNames([language], { type, fallback: "none" }).of(name.dataset.code ?? "") ?? name.textContent;
}
