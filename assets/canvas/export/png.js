import { Picture } from "./picture.js";

const SHARPNESS = 3;
/** Safari on a tablet refuses a larger bitmap. */
const MOST_PIXELS = 16e6;

export function make(canvas) {
  const picture = new Picture(canvas);
  const room = Math.sqrt(MOST_PIXELS / (picture.width * picture.height));
  const context = picture.bitmap(Math.min(SHARPNESS, room));
  picture.paint(context, canvas.frameAt(performance.now()));
  return context.canvas.convertToBlob({ type: "image/png" });
}
