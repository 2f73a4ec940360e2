// What test_usable.py asks of a page. Each check gives what it finds wrong, in words.

const scope = () => document.querySelector("dialog[open]") ?? document;
const named = (element) => element.outerHTML.slice(0, 120);
const controls = () =>
  [...scope().querySelectorAll("a[href], button, input, select, textarea, summary")].filter(
    (control) => control.checkVisibility() && !control.matches(":disabled, [aria-hidden]"),
  );
// The arrow keys move within a group of radio buttons, so Tab need reach only one of them.
const stop = (control) => (control.type === "radio" ? control.form[control.name][0] ?? control : control);

let reached = new Map();
document.addEventListener("focusin", ({ target }) => {
  reached.set(stop(target), getComputedStyle(target).outlineStyle !== "none");
});

window.usable = {
  unfold() {
    for (const details of scope().querySelectorAll("details")) details.open = true;
  },

  async axe() {
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
    return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 120)}`);
  },

  /** A menu may be a strip that scrolls, and so may a picture or a table. */
  offScreen() {
    const { clientWidth, scrollWidth } = document.documentElement;
    const isOff = ({ left, right }) => left < -1 || right > clientWidth + 1;
    const lost = controls().filter((c) => !c.closest("nav, .scroll") && isOff(c.getBoundingClientRect()));
    const sheet = document.querySelector("dialog[open]");
    const isWide = scrollWidth > clientWidth || sheet?.scrollWidth > sheet?.clientWidth;
    const squeezed = [...scope().querySelectorAll(":is(span, p, b, a, td):not(:has(*), .unseen)")].find(
      (text) => text.checkVisibility() && text.offsetWidth < 70 && text.offsetHeight > 120,
    );
    return [
      isWide && "it scrolls sideways",
      lost[0] && `off the screen: ${named(lost[0])}`,
      squeezed && `a few letters a line: ${named(squeezed)}`,
    ].filter(Boolean);
  },

  unreached: () => controls().filter((c) => !reached.has(stop(c))).map((c) => `Tab never reaches ${named(c)}`),
  unmarked: () => controls().filter((c) => reached.get(stop(c)) === false).map((c) => `no focus ring on ${named(c)}`),
};
