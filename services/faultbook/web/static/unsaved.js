// A page with several forms is drawn afresh when one of them is saved. What was typed into the
// others must not vanish under a green notice, so each such form moves to the new page as it is.
// It keeps the position that it was drawn at, and so cannot replace a colleague's later work.

const FORMS = "main.desk form[method=post]";
let sentTo = null;

const action = (form) => form.getAttribute("action");

function isChanged(field) {
  if (field.options) return [...field.options].some((o) => o.selected !== o.defaultSelected);
  return field.value !== field.defaultValue || field.checked !== field.defaultChecked;
}

function carryOver(oldPage) {
  for (const form of oldPage.querySelectorAll(FORMS)) {
    const fields = [...form.querySelectorAll("input, select, textarea")];
    if (action(form) === sentTo || !fields.some(isChanged)) continue;
    const twin = [...document.querySelectorAll(FORMS)].find((f) => action(f) === action(form));
    if (!twin) continue;
    markUnsaved(form);
    twin.replaceWith(form);
    document.querySelector("main > .notice")?.after(note("Another form below is not saved yet."));
  }
}

export function markUnsaved(form) {
  form.querySelector("[data-unsaved]")?.remove();
  form.prepend(note("Not saved yet. What you typed here has its own button."));
}

function note(text) {
  const element = Object.assign(document.createElement("p"), { className: "message care" });
  element.dataset.unsaved = "";
  element.role = "status";
  element.append(text);
  return element;
}

document.addEventListener("submit", ({ target }) => (sentTo = action(target)), true);

new MutationObserver((changes) => {
  for (const node of changes.flatMap((change) => [...change.removedNodes])) {
    if (node.id === "page") carryOver(node);
  }
}).observe(document.body, { childList: true });
