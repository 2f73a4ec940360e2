// Every page works as plain links and forms. These make it quicker, and safe on bad Wi-Fi.

import "./live.js";
import "./names.js";
import "./search.js";
import "./sending.js";
import "./unsaved.js";

for (const input of document.querySelectorAll("input[data-own-zone]")) {
  input.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}

// On a phone the desk's menu is a strip, and the current page may lie beyond its edge.
const current = document.querySelector(".menu [aria-current]");
if (current) current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 3;
