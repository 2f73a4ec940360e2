// Searches while somebody types what is wrong. The form keeps its focus and all that it holds.

import { load } from "./screen.js";

const PAUSE_MS = 250;
let timer;

async function search(form) {
  const words = form.elements.symptom.value;
  const query = new URLSearchParams({ machine: form.elements.machine.value, symptom: words });
  const answer = await load(`${form.getAttribute("action")}?${query}`);
  document.getElementById("offline").hidden = Boolean(answer);
  if (!answer || form.elements.symptom.value !== words) return;
  for (const part of form.querySelectorAll("[data-found]")) {
    const news = answer.page.getElementById(part.id);
    if (!news || news.textContent === part.textContent) continue;
    // The tap that was meant for a row must not land on the one that has taken its place.
    for (const child of news.children) child.classList.add("fresh");
    part.replaceChildren(...news.children);
  }
}

document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-search]")) return;
  clearTimeout(timer);
  timer = setTimeout(search, PAUSE_MS, target.form);
});

// Enter in a field is a click on this button too.
document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-search-now]");
  if (!button) return;
  event.preventDefault();
  search(button.form);
});
