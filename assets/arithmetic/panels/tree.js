// The computation tree, with its leaves on the left, so that messages flow as text does.

import { box, element } from "../../canvas/dom.js";
import { drawn } from "../parts.js";

const LAST_COLUMN = 90;
const FIRST_COLUMN = 10;

export class Panel {
  root = box("tree-panel");

  constructor({ titles, root }, theme, link) {
    const depth = titles.length;
    const branches = laidOut(root);
    const leaves = branches.filter(({ children }) => !children.length).length;
    const across = (level) => LAST_COLUMN - ((LAST_COLUMN - FIRST_COLUMN) * level) / depth;
    const down = ({ place }) => (100 * (place + 0.5)) / leaves;
    const lines = branches.slice(1).map((branch) => {
      const [x, y, toX, toY] = [across(branch.level), down(branch), across(branch.level - 1), down(branch.parent)];
      const middle = (x + toX) / 2;
      const line = drawn("path", { d: `M${x} ${y}C${middle} ${y} ${middle} ${toY} ${toX} ${toY}` });
      line.style.strokeWidth = 1 + 4.5 * (branch.size ?? 0);
      line.classList.toggle("own", branch.size === null);
      line.dataset.step = depth - branch.level;
      return line;
    });
    const chips = branches.map((branch) => {
      const className = `chip name${branch.isRest ? " rest" : ""}${branch.parent ? "" : " top"}`;
      const chip = element("span", { className, title: branch.size === null ? `${branch.name}: its own state` : branch.name }, branch.name);
      chip.style.cssText = `left: ${across(branch.level)}%; top: ${down(branch)}%`;
      return link.tie(chip, branch.ids, route(branch));
    });
    const tree = box("tree", drawn("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, ...lines), ...chips);
    tree.style.maxHeight = `${leaves * 44}px`;
    const heads = titles.toReversed().map((title, step) => {
      const head = element("button", { type: "button", className: "name", title, onclick: () => link.seek(step) }, title);
      head.dataset.step = step;
      return head;
    });
    this.root.append(box("levels", ...heads), tree);
  }

  showStep(step) {
    for (const part of this.root.querySelectorAll("[data-step]")) part.classList.toggle("now", part.dataset.step === String(step));
  }
}

/** All branches, parents first. Leaves take places in turn, and a parent sits amid its children. */
function laidOut(root) {
  const branches = [];
  let leaves = 0;
  const visit = (data, parent, level) => {
    const branch = { ...data, parent, level };
    branches.push(branch);
    const places = data.children.map((child) => visit(child, branch, level + 1));
    return (branch.place = places.length ? (places[0] + places.at(-1)) / 2 : leaves++);
  };
  visit(root, null, 0);
  return branches;
}

/** The arcs from a branch to the root. */
function route({ ids, parent, size }) {
  if (!parent) return [];
  const own = size === null || parent.ids.length !== 1 ? [] : ids.map((id) => [id, parent.ids[0]]);
  return [...own, ...route(parent)];
}
