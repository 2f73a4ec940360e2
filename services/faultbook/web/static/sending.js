// Sends forms so that none is lost. An action is kept on the device until Faultbook has answered
// it, and is sent again until then. Its request id makes every further copy harmless.

import { load, sheet, showPage, showProblem, showSheet } from "./screen.js";

const KEPT = "faultbook.unsent";
const RETRY_MS = 4_000;
// After this long the machine may be in another state, so a person decides whether to send.
const UNASKED_MS = 15 * 60_000;

const alert = document.getElementById("unsent");
let sending = false;

const unsent = () => JSON.parse(localStorage.getItem(KEPT));
const person = () => document.getElementById("page").dataset.person;

function showUnsent() {
  const action = unsent();
  alert.hidden = !action;
  if (!action) return;
  const minutes = Math.floor((Date.now() - action.time) / 60_000);
  const time = minutes ? `${minutes} min ago` : "just now";
  const whose = !person() || action.person === person() ? "" : ", by somebody else";
  const words = alert.querySelector("[data-words]");
  const text = `${action.words} (${time}${whose})`;
  if (words.textContent !== text) words.textContent = text; // Or a screen reader says it again.
}

function settle(action) {
  // Another tab may have settled this one already, and be keeping the next.
  if (unsent()?.time === action?.time) localStorage.removeItem(KEPT);
  showUnsent();
}

async function send(action, form) {
  if (sending) return;
  sending = true;
  const body = new URLSearchParams(action.body);
  body.set("waited", Math.max(0, Math.floor((Date.now() - action.time) / 1000)));
  const answer = await load(action.address, { method: "POST", body });
  sending = false;
  if (!answer || answer.response.status >= 500) {
    if (form) sheet.close();
    const why = answer?.page.querySelector("[data-problem]").textContent;
    alert.querySelector("[data-why]").textContent = why ?? "";
    showUnsent();
  } else if (answer.response.status === 401) {
    location.assign(`/sign-in?next=${encodeURIComponent(location.pathname)}`);
  } else {
    settle(action);
    if (answer.response.redirected) showPage(answer.page, answer.response.url);
    else if (answer.response.ok) showSheet(answer.page);
    else showProblem(answer.page, form, action.words);
  }
}

function retry() {
  const action = unsent();
  if (!sending) showUnsent();
  const isOurs = action?.person === person() && location.pathname !== "/sign-in";
  if (isOurs && !document.hidden && Date.now() - action.time < UNASKED_MS) send(action);
}

// Where the browser keeps nothing, this fails before any listener is set, and forms stay plain.
retry();

document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (form.method !== "post" || "plain" in form.dataset) {
    if (button?.hasAttribute("aria-busy")) event.preventDefault();
    button?.setAttribute("aria-busy", "true");
    return;
  }
  event.preventDefault();
  if (sending) return;
  if (unsent()) {
    // Actions keep their order, so the next one waits for this one.
    sheet.close();
    showUnsent();
    alert.querySelector("[data-again]").focus();
    return;
  }
  const body = new URLSearchParams(new FormData(form));
  if (button?.name) body.append(button.name, button.value);
  const action = {
    address: button?.getAttribute("formaction") ?? form.getAttribute("action"),
    body: body.toString(),
    words: button?.dataset.words ?? form.dataset.words ?? button?.textContent.trim(),
    time: Date.now(),
    person: person(),
  };
  localStorage.setItem(KEPT, JSON.stringify(action));
  button?.setAttribute("aria-busy", "true");
  await send(action, form);
  button?.removeAttribute("aria-busy");
});

alert.querySelector("[data-again]").addEventListener("click", () => unsent() && send(unsent()));
alert.querySelector("[data-discard]").addEventListener("click", () => settle(unsent()));
addEventListener("online", retry);
setInterval(retry, RETRY_MS);
