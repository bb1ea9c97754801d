// Lets people see the password that they are typing.

for (const button of document.querySelectorAll(".show-password")) {
  const field = document.getElementById(button.getAttribute("aria-controls") ?? "");
  if (!(button instanceof HTMLElement && field instanceof HTMLInputElement)) continue;
  const toggle = () => {
    field.type = field.type === "password" ? "text" : "password";
    [button.textContent, button.dataset.other] = [button.dataset.other ?? "", button.textContent ?? ""];
  };
  button.hidden = false;
  button.addEventListener("click", toggle);
  // A browser remembers what was sent from a text field, and offers it to the next person.
  field.form?.addEventListener("submit", () => field.type === "text" && toggle());
}
