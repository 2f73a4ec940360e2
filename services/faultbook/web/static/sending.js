// Sends forms so that none is lost. An action goes into the outbox, and is sent in its turn until
// Faultbook has answered it. Its request id makes every further copy harmless.

import { forgetDrafts, keepDrafts, typedIn } from "./drafts.js";
import * as outbox from "./outbox.js";
import { here, load, person, sheet, showPage, showProblem, showSheet } from "./screen.js";

const RETRY_MS = 4_000;
// A sheet waits this long for its answer. Then it makes way for the outbox's bar.
const SHEET_MS = 1_000;

/** By action: the form and button that it came from, if that was since the page was loaded. */
const origins = new Map();
let underWay = null;
let question = null;

async function sendNext() {
  outbox.show();
  const [action] = outbox.queue();
  const isAsking = sheet.open && question?.isConnected;
  if (!action || underWay || isAsking || document.hidden || outbox.isOverdue(action)) return;
  underWay = { id: action.id, request: new AbortController() };
  const answer = await post(action, underWay.request);
  underWay = null;
  if (outbox.find(action.id)?.stopped !== action.stopped) return sendNext();
  // The page is loaded again, which leads through the sign-in and back. The action stays.
  if (answer?.response.status === 401) return location.assign(here());
  const problem = answer?.page?.querySelector("[data-problem]")?.textContent.trim();
  if (!answer || answer.response.status >= 500) {
    return outbox.change(action.id, { failed: `It is kept on this device. ${problem ?? ""}` });
  }
  settle(action, answer, problem);
  sendNext();
}

/** A copy may still be on its way, so an action is stopped only once Faultbook knows of that. */
function post(action, request) {
  const body = new URLSearchParams(action.stopped ? "" : action.body);
  body.set("waited", Math.max(0, Math.floor((Date.now() - action.time) / 1000)));
  if (action.after) body.set("after", action.after);
  const headers = { "Faultbook-Person": action.person, "Faultbook-Action": action.id };
  return load(action.stopped ? "/stop-trying" : action.address, { method: "POST", body, headers }, request);
}

function settle(action, { response, page }, problem) {
  const { form } = release(action.id);
  const isInSheet = sheet.contains(form ?? null);
  const isInSight = form?.isConnected && (isInSheet || !sheet.open);
  if (!response.ok && !(isInSight && (isInSheet || action.typed))) {
    return outbox.change(action.id, { refused: problem ?? "Faultbook refused it." });
  }
  outbox.remove(action.id);
  if (!response.ok) {
    keepDrafts(form);
    showProblem(page, form);
  } else if (response.redirected) {
    // Somebody who has gone on to other work is left there.
    if (isInSight || (!sheet.open && action.from === here())) showPage(page, response.url);
  } else if (page) question = showSheet(page);
}

function release(id) {
  const origin = origins.get(id) ?? {};
  origins.delete(id);
  origin.button?.removeAttribute("aria-busy");
  return origin;
}

// Where the browser keeps nothing, this fails before any listener is set, and forms stay plain.
outbox.show();

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  const isBusy = button?.hasAttribute("aria-busy");
  button?.setAttribute("aria-busy", "true");
  // A password or a file is never kept on the device.
  if (form.method !== "post" || form.matches("[data-plain], :has([type=password], [type=file])")) {
    forgetDrafts(form);
    if (isBusy) event.preventDefault();
    return;
  }
  event.preventDefault();
  const fields = new URLSearchParams(new FormData(form));
  if (button?.name) fields.append(button.name, button.value);
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const last = outbox.queue().at(-1);
  const isRepeat = last?.address === address && last.body === fields.toString();
  if (isRepeat && !last.stopped) return;
  for (const { id, refused, typed } of outbox.own()) if (refused && !typed) outbox.remove(id);
  const id = outbox.add({
    address,
    body: fields.toString(),
    // This makes the third of "wet, dry, wet" a new action, and not a copy of the first.
    after: isRepeat ? last.after : last?.id,
    words: button?.dataset.words ?? form.dataset.words ?? button?.textContent.trim(),
    typed: typedIn(form),
    from: here(),
    person: person(),
    name: document.getElementById("page").dataset.name,
  });
  origins.set(id, { form, button });
  forgetDrafts(form);
  setTimeout(() => origins.has(id) && sheet.contains(form) && sheet.close(), SHEET_MS);
  question = null;
  sendNext();
});

outbox.bar.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  const { id } = target.closest(".alert");
  if (target.value === "again") outbox.change(id, { asked: Date.now(), failed: null });
  else if (target.value === "stop") {
    outbox.change(id, { stopped: true });
    release(id);
    if (underWay?.id === id) underWay.request.abort();
  } else outbox.remove(id);
  sendNext();
});

addEventListener("online", sendNext);
setInterval(sendNext, RETRY_MS);
sendNext();
