// Keeps what somebody has typed and not yet sent, through a reload or a new sign-in. It comes back
// for them alone, in the same form, until they send it or close its sheet.

import { person, sheet } from "./screen.js";
import { markUnsaved } from "./unsaved.js";

const KEPT = "faultbook.draft";
const KEPT_MS = 24 * 3_600_000;

// A field that comes filled in is left out: what it shows may have changed since.
const isDraft = (field) => ["text", "textarea"].includes(field.type) && !field.defaultValue;
const fieldsOf = (form) => [...form.elements].filter(isDraft);
const formsIn = (part) => part.querySelectorAll("form[method=post]:not(:has([type=password]))");

function keyOf(form) {
  const about = form.querySelectorAll("[type=hidden]:not([name=request], [name=seen])");
  return [KEPT, person(), form.getAttribute("action"), ...[...about].map((f) => f.value)].join(" ");
}

export const typedIn = (form) =>
  [...form.elements]
    .filter((field) => field.matches("textarea, input:not([type=hidden], [type=radio], [type=checkbox])"))
    .flatMap((field) => (field.value === field.defaultValue ? [] : field.value))
    .join(" · ");

export function keepDrafts(form) {
  const values = Object.fromEntries(fieldsOf(form).map((field) => [field.name, field.value]));
  localStorage.setItem(keyOf(form), JSON.stringify({ values, time: Date.now() }));
}

export const forgetDrafts = (form) => localStorage.removeItem(keyOf(form));

function restore() {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(KEPT))) {
    if (Date.now() - JSON.parse(localStorage.getItem(key)).time > KEPT_MS) localStorage.removeItem(key);
  }
  for (const form of formsIn(document)) {
    const values = JSON.parse(localStorage.getItem(keyOf(form)))?.values ?? {};
    for (const field of fieldsOf(form).filter((field) => values[field.name] && !field.value)) {
      field.value = values[field.name];
      field.closest("details")?.setAttribute("open", ""); // Nothing is sent unseen.
      markUnsaved(form);
    }
  }
}

restore();
document.addEventListener("shown", restore);
document.addEventListener("input", ({ target }) => {
  if (isDraft(target) && [...formsIn(document)].includes(target.form)) keepDrafts(target.form);
});
sheet.addEventListener("cancel", () => formsIn(sheet).forEach(forgetDrafts));
document.addEventListener("click", ({ target }) => {
  if (target.closest(".sheet .close")) formsIn(target.closest(".sheet")).forEach(forgetDrafts);
});
