// Puts what the server sent on the screen: a whole page, a sheet over it, or a refusal.

export const sheet = document.getElementById("sheet");

const PATIENCE_MS = 15_000;
let shownPath = location.pathname;

/** Whom the page was drawn for. Faultbook refuses the page's requests under any other sign-in. */
export const person = () => document.getElementById("page").dataset.person;
export const here = () => location.pathname + location.search;

/** Fetch a page. Null means that Faultbook did not answer, whoever else may have. */
export async function load(address, options = {}, request = new AbortController()) {
  try {
    setTimeout(() => request.abort(), PATIENCE_MS);
    const headers = { "Faultbook-Person": person() };
    const response = await fetch(address, { signal: request.signal, headers, ...options });
    if (response.status === 204) return { response };
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return page.getElementById("page") && { response, page };
  } catch {
    return null;
  }
}

export function showPage(page, address) {
  sheet.close();
  document.getElementById("page").replaceWith(page.getElementById("page"));
  document.title = page.title;
  // The steps of a session share one entry, so the back button leads to the board.
  const stays = new URL(address).pathname === location.pathname;
  history[stays ? "replaceState" : "pushState"](null, "", address);
  shownPath = location.pathname;
  scrollTo(0, 0);
  document.getElementById("page").classList.add("fresh");
  (document.querySelector("[data-focus]") ?? document.querySelector("main")).focus({
    preventScroll: true,
  });
  document.dispatchEvent(new Event("shown"));
}

/** A sheet with an `address` is also a page of its own there. */
export function showSheet(page, address = "") {
  const content = page.querySelector(".sheet");
  content.classList.add("fresh");
  sheet.close();
  sheet.replaceChildren(content);
  sheet.dataset.address = address;
  sheet.showModal();
  document.dispatchEvent(new Event("shown"));
  return content;
}

/** A refusal goes above the field whose text it quotes, or the form. What was typed stays. */
export function showProblem(page, form) {
  const problem = page.querySelector("[data-problem]");
  document.querySelector("[data-problem]")?.remove();
  if (sheet.contains(form) && !sheet.open) sheet.showModal();
  const isQuoted = (line) => problem.textContent.includes(`'${line.trim()}'`);
  const fields = [...form.querySelectorAll(".field :is(input, textarea)")];
  const wrong = fields.find((field) => field.value.split("\n").some(isQuoted));
  for (const field of fields) field.ariaInvalid = field === wrong || null;
  // In a row of fields it would be squeezed, so it stands above the row.
  const row = wrong?.closest("form.stack > *");
  if (row) row.before(problem);
  else if (form.matches(".stack, .controls")) form.prepend(problem);
  else if (sheet.contains(form)) sheet.querySelector("header").after(problem);
  else form.before(problem);
  problem.focus();
}

document.addEventListener("click", async (event) => {
  if (event.target.closest("dialog :is(.close, [data-close])")) {
    event.preventDefault();
    sheet.close();
  }
  const link = event.target.closest("a[data-sheet]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  link.setAttribute("aria-busy", "true");
  const answer = await load(link.href);
  link.removeAttribute("aria-busy");
  // Without a connection the page stays: leaving it would only bring the browser's error.
  document.getElementById("offline").hidden = Boolean(answer);
  if (!answer) sheet.close();
  else if (answer.response.redirected) location.assign(link.href);
  else showSheet(answer.page, link.href);
});

// A page out of the browser's memory would offer old buttons, with request ids that are spent.
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("popstate", () => shownPath === location.pathname || location.reload());
