// The entry point of a downloaded animation: the canvas, with no server behind it.

import { GraphCanvas } from "../graph-canvas.js";

export async function play(data) {
  await Promise.all([...document.fonts].map((face) => face.load()));
  const animation = JSON.stringify({ ...JSON.parse(data.animation), autoplay: true });
  const canvas = new GraphCanvas(document.body, "offline");
  canvas.update({ data: { ...data, animation, settings: { served: false, acknowledged: 0 } } });
  canvas.focus();
}
