// What test_usable.py asks of a page. Each check gives what it finds wrong, in words.

const scope = () => document.querySelector("dialog[open]") ?? document;
const named = (element) => element.outerHTML.slice(0, 120);
const controls = () =>
  [...scope().querySelectorAll("a[href], button, input, select, textarea, summary")].filter(
    (control) => control.checkVisibility() && !control.matches(":disabled, [aria-hidden]"),
  );
// The arrow keys move within a group of radio buttons, so Tab need reach only one of them.
const stop = (control) => (control.type === "radio" ? control.form[control.name][0] ?? control : control);

function isSqueezed(element) {
  const text = new Range();
  text.selectNodeContents(element);
  const lines = element.children.length ? 0 : text.getClientRects().length;
  return lines > 3 && element.textContent.trim().length < 6 * lines;
}

let reached = new Map();
document.addEventListener("focusin", ({ target }) => {
  reached.set(stop(target), getComputedStyle(target).outlineStyle !== "none");
});

window.usable = {
  /** Of a long list of folds, the first few stand for the rest. */
  unfold() {
    for (const fold of scope().querySelectorAll("details:nth-of-type(-n + 3)")) fold.open = true;
  },

  /** Count the header and menu as reached, if an earlier page had the same, and go on after them. */
  skipKnownFrame() {
    const frame = controls().filter((control) => control.closest(".top, .menu"));
    const words = frame.map((control) => control.textContent).join();
    if (sessionStorage.getItem(words)) {
      frame.at(-1).focus();
      for (const control of frame) reached.set(control, true);
    } else if (words) sessionStorage.setItem(words, "seen");
  },

  async axe() {
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
    return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 120)}`);
  },

  /** A menu may be a strip that scrolls, and so may a picture. */
  offScreen() {
    const { clientWidth, scrollWidth } = document.documentElement;
    const isOff = ({ left, right }) => left < -1 || right > clientWidth + 1;
    const lost = controls().filter((c) => !c.closest("nav, figure") && isOff(c.getBoundingClientRect()));
    const sheet = document.querySelector("dialog[open]");
    const isWide = scrollWidth > clientWidth || sheet?.scrollWidth > sheet?.clientWidth;
    const squeezed = [...scope().querySelectorAll("span, p, b, a, td")].find(isSqueezed);
    return [
      isWide && "it scrolls sideways",
      lost[0] && `off the screen: ${named(lost[0])}`,
      squeezed && `a few letters a line: ${named(squeezed)}`,
    ].filter(Boolean);
  },

  unreached: () => controls().filter((c) => !reached.has(stop(c))).map((c) => `Tab never reaches ${named(c)}`),
  unmarked: () => controls().filter((c) => reached.get(stop(c)) === false).map((c) => `no focus ring on ${named(c)}`),
};
