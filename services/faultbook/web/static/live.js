// Keeps a page current. It asks whether its version still stands, which costs the server little.

import { here, load, sheet } from "./screen.js";
import { filterLists } from "./names.js";

const POLL_MS = 3_000;

async function refresh() {
  const main = document.querySelector("main[data-watch]");
  if (!main || document.hidden) return;
  const answer = await load(main.dataset.watch);
  document.getElementById("offline").hidden = Boolean(answer);
  if (!answer?.page || !main.isConnected) return;
  // The sign-in has ended. The next one leads back to the sheet that somebody may be typing in.
  if (answer.response.redirected) return location.assign((sheet.open && sheet.dataset.address) || here());
  if (!answer.response.ok) return;
  main.dataset.watch = answer.page.querySelector("main").dataset.watch;
  for (const part of document.querySelectorAll("[data-live]")) {
    const news = answer.page.getElementById(part.id);
    if (news && news.textContent !== part.textContent) replace(part, news);
  }
  filterLists();
}

function replace(part, news) {
  const focused = part.contains(document.activeElement) && document.activeElement.id;
  for (const details of news.querySelectorAll("details[id]")) {
    details.open = document.getElementById(details.id)?.open ?? details.open;
  }
  const hasMoved = news.dataset.live !== part.dataset.live;
  part.replaceWith(news);
  if (hasMoved) news.classList.add("fresh");
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function watch() {
  await refresh();
  setTimeout(watch, POLL_MS);
}

document.addEventListener("visibilitychange", refresh);
setTimeout(watch, POLL_MS);
