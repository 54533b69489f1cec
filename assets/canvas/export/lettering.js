// Text for the parts of a picture that the page itself sets with CSS.

import { css } from "../colour.js";
import { typeface } from "../theme.js";

const ruler = document.createElement("canvas").getContext("2d");

/** One weight, size and colour of type, set from the left. */
export class Pen {
  constructor(theme, weight, size, colour) {
    this.font = typeface(theme, weight, size);
    this.colour = css(colour);
    this.lineHeight = size * theme.typeScale * 1.35;
  }

  widthOf(text) {
    ruler.font = this.font;
    return ruler.measureText(text).width;
  }

  shortened(text, widest) {
    if (this.widthOf(text) <= widest) return text;
    const letters = [...text.slice(0, Math.max(0, widest))];
    while (letters.length && this.widthOf(`${letters.join("")}…`) > widest) letters.pop();
    return `${letters.join("")}…`;
  }

  wrapped(text, widest) {
    const lines = [];
    for (const word of text.match(/\S+/g) ?? []) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length && this.widthOf(longer) <= widest) lines[lines.length - 1] = longer;
      else lines.push(this.shortened(word, widest));
    }
    return lines;
  }

  /** `top` is that of the line. Its width is given, so that another font cannot overrun it. */
  write(context, text, left, top) {
    Object.assign(context, { font: this.font, fillStyle: this.colour, textAlign: "left" });
    context.fillText(text, left, top + this.lineHeight / 2 + 0.5, this.widthOf(text));
    context.textAlign = "center";
  }
}
