// The actions that this device keeps, and the bar that shows them. Each belongs to whoever tapped.
//
// An action has its form's `address` and `body`, its `words`, what was `typed`, its `time`, its
// `person` and their `name`. It gains `failed` when it gets no answer, `stopped` when its person
// stops trying, and `refused` when that is the answer and its form is no longer on the screen.

import { person } from "./screen.js";

// One key for each action, so that two tabs never write over each other.
const KEPT = "faultbook.unsent";
// After this long the machine may be in another state, so a person decides whether to send.
const UNASKED_MS = 15 * 60_000;

export const bar = document.getElementById("unsent");

export const find = (id) => JSON.parse(localStorage.getItem(id));

const all = () =>
  Object.keys(localStorage)
    .filter((id) => id.startsWith(KEPT))
    .map((id) => ({ ...find(id), id }))
    .sort((one, other) => one.time - other.time);

export const own = () => all().filter((action) => action.person === person());

/** What is still to be sent for this person, in the order of their taps. */
export const queue = () => own().filter((action) => !action.refused);

export const isOverdue = (action) =>
  !action.stopped && Date.now() - (action.asked ?? action.time) > UNASKED_MS;

export function add(action) {
  const id = `${KEPT}.${Math.random().toString(36).slice(2)}`;
  const time = Math.max(Date.now(), ...all().map((earlier) => earlier.time + 1));
  localStorage.setItem(id, JSON.stringify({ ...action, time }));
  show();
  return id;
}

export function change(id, news) {
  if (find(id)) localStorage.setItem(id, JSON.stringify({ ...find(id), ...news }));
  show();
}

export function remove(id) {
  localStorage.removeItem(id);
  show();
}

/** An action's line: its class, its heading, what follows its words, and its buttons. */
function describe(action, isNext) {
  const { refused, stopped, failed, typed, name } = action;
  if (action.person !== person()) {
    const heading = `Kept for ${name || "somebody else"}`;
    // On the sign-in page its owner is most likely about to, and a button would only tempt them.
    return ["", heading, "It waits until they sign in here.", person() !== undefined && "discard"];
  }
  if (refused && stopped) return ["", "Too late to stop", refused, "dismiss"];
  if (refused) return ["bad", "Not saved", typed ? `${refused} You typed: ${typed}` : refused, "dismiss"];
  if (stopped) return ["sending", "Stopped", "If it had already arrived, you will be told."];
  if (!isNext) return ["", "Waiting", "", "stop"];
  if (isOverdue(action)) return ["bad", "Not sent yet", "Is it still right?", "again", "stop"];
  if (failed) return ["bad", "Not sent yet", failed, "again", "stop"];
  return ["sending", "Sending", "", "stop"];
}

function line(action, isNext) {
  const [kind, heading, more, ...buttons] = describe(action, isNext);
  const minutes = Math.floor((Date.now() - action.time) / 60_000);
  const line = document.getElementById("unsent-line").content.firstElementChild.cloneNode(true);
  Object.assign(line, { id: action.id, className: `alert ${kind}` });
  line.querySelector("b").textContent = `${heading}:`;
  line.querySelector("p").append(` ${action.words}${minutes ? ` (${minutes} min ago)` : ""}. ${more}`);
  for (const button of line.querySelectorAll("button")) {
    if (!buttons.includes(button.value)) button.remove();
  }
  return line;
}

export function show() {
  const [next] = queue();
  const shown = all().filter((action) => action.person === person() || !action.stopped);
  const lines = shown.map((action) => line(action, action.id === next?.id));
  bar.hidden = !lines.length;
  // What has not changed stays, or a screen reader would say it again and the focus would be lost.
  if (lines.map((line) => line.outerHTML).join("") !== bar.innerHTML) bar.replaceChildren(...lines);
}
