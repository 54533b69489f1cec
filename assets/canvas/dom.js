// Builders for the panels. Text only ever becomes text nodes.

const ICONS = {
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5M12 11a1 1 0 1 0 .01 0",
  expand: "M14 4h6v6M10 20H4v-6M20 4l-6 6M4 20l6-6",
  search: "M11 4.5a6.5 6.5 0 1 0 .01 0M20 20l-4.3-4.3",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 19.5h14",
  stubs: "M8 8a4 4 0 1 0 .01 0M12 12h8M11.5 10l7-4M11.5 14l7 4",
  play: "M8 5.5v13l10.5-6.5z",
  pause: "M7.5 6h2v12h-2zM14.5 6h2v12h-2z",
  replay: "M5 12a7 7 0 1 0 2.5-5.4M6.5 3v4.2h4.2",
  back: "M7 6v12M18 6.5v11L10 12z",
  forward: "M17 6v12M6 6.5v11l8-5.5z",
  draw: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  move: "M6 3.5l12.5 8-5.7 1.5-2.8 5.5z",
  connect: "M6 15.5a2.5 2.5 0 1 0 .01 0M18 3.5a2.5 2.5 0 1 0 .01 0M8 16l8-8",
  rename: "M5 7V5h14v2M12 5v14M9 19h6",
  bin: "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l1 13h9l1-13M10.5 11v5M13.5 11v5",
  undo: "M9 5L4 10l5 5M4 10h10.5a5 5 0 0 1 0 10H11",
  redo: "M15 5l5 5-5 5M20 10H9.5a5 5 0 0 0 0 10H13",
};

/** Names with a hyphen, and `role`, are attributes; the rest are properties. */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") made.setAttribute(name, value);
    else made[name] = value;
  }
  made.append(...children.filter(Boolean));
  return made;
}

export const box = (className, ...children) => element("div", { className }, ...children);

export const span = (className, ...children) => element("span", { className }, ...children);

export function icon(name) {
  const space = "http://www.w3.org/2000/svg";
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(space, tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", `icon-${name}`);
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

export function iconButton(name, label, keys, onclick) {
  const properties = { type: "button", title: `${label} (${keys})`, "aria-label": label, onclick };
  return element("button", properties, icon(name));
}

export const reducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** A letter is the same key with Caps Lock on. */
export const keyName = ({ key }) => (key.length === 1 ? key.toLowerCase() : key);
