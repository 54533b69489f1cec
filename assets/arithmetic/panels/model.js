// Every layer's states as a heat map: a row for each node, a column for each channel.

import { box, element, span } from "../../canvas/dom.js";
import { counted, largest, scaleKey, strip } from "../parts.js";

export class Panel {
  root = box("model-panel");

  constructor({ nodes, selected, nodeCount, columns, cues }, theme, link) {
    this.cues = cues;
    const limits = columns.map(({ values }) => largest(values));
    this.heads = columns.map(({ title, width, channels }, place) => {
      const size = channels.length < width ? `${channels.length} of ${width.toLocaleString("en")}` : counted(width, "channel");
      const onclick = () => link.seek(cues.slice(0, -1).lastIndexOf(place));
      return element("button", { type: "button", className: "head", title, onclick }, span("name", title), span("name aside", size));
    });
    const rows = nodes.map(({ name, ids }, row) => {
      const strips = columns.map(({ values, channels }, place) =>
        values[row][0] === null ? span("") : strip(values[row], limits[place], theme, { describe: (one) => channels[one] }),
      );
      const label = element("span", { className: "name", title: name }, name);
      return link.tie(box(`row${ids[0] === selected ? " selected" : ""}`, label, ...strips), ids);
    });
    const keys = limits.map((limit) => box("keyed", scaleKey(theme.ramps.sign, null, limit)));
    const maps = box("maps", box("row heads", span(""), ...this.heads), ...rows, box("row keys", span(""), ...keys));
    const shares = columns.map(({ channels }) => `minmax(0, ${Math.max(channels.length, 12)}fr)`);
    maps.style.gridTemplateColumns = `fit-content(84px) ${shares.join(" ")}`;
    maps.style.gridTemplateRows = `auto repeat(${rows.length}, minmax(10px, 36px)) auto`;
    const which = nodes.length < nodeCount ? `The ${nodes.length} nodes nearest to the selected one` : "All nodes";
    this.root.append(maps, box("remark", `${which}. Each layer has its own scale.`));
  }

  showStep(step) {
    this.heads.forEach((head, place) => head.setAttribute("aria-pressed", place === this.cues[step]));
  }
}
