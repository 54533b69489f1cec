import { embeddedFont } from "./embedding.js";
import { Picture } from "./picture.js";
import { VectorContext } from "./vector-context.js";

export async function make(canvas) {
  const picture = new Picture(canvas);
  const context = new VectorContext(picture.width, picture.height);
  picture.paint(context, canvas.frameAt(performance.now()));
  const title = canvas.look.caption || canvas.model.data.name;
  const text = context.document(title, await embeddedFont(canvas.theme));
  return new Blob([text], { type: "image/svg+xml" });
}
