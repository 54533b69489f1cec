// The link in the Share panel. Only the browser knows its own address and the animation's step.

import { box, element } from "../canvas/dom.js";
import { broadcast } from "../canvas/linking.js";

const COPIED_MS = 1600;

export function mount({ parentElement: parent, data }) {
  const field = element("input", { readOnly: true, ariaLabel: "Link" });
  const copy = element("button", { textContent: "Copy" });
  const row = box("hopscope-link");
  row.append(field, copy);
  const sheet = element("link", { rel: "stylesheet", href: new URL("link.css", import.meta.url) });
  parent.replaceChildren(sheet, row);

  const show = (step) => {
    field.value = `${location.origin}${location.pathname}?${data.query}${step}`;
  };
  show("");
  const followStep = ({ detail }) => show(`&step=${detail.index + 1}`);
  window.addEventListener("hopscope:step", followStep);
  broadcast("seek", { index: null });
  broadcast("ask");

  field.onfocus = () => field.select();
  copy.onclick = () => {
    field.select();
    // The newer clipboard API is absent on a plain-HTTP class server.
    copy.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    setTimeout(() => (copy.textContent = "Copy"), COPIED_MS);
  };
  return () => window.removeEventListener("hopscope:step", followStep);
}
