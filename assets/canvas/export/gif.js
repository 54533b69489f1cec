// An animation as a GIF. Each frame is painted for its exact moment, however slow the machine is,
// and the server packs what has changed since the frame before.

import { Camera } from "../camera.js";
import { buildModel, linksOf, selectedNodes } from "../model.js";
import { Cast } from "../player/cast.js";
import { dress } from "../styling.js";
import { converted } from "./embedding.js";
import { Picture } from "./picture.js";

const FRAME_MS = 50;
const MOST_FRAMES = 600;
const LAST_HOLD_MS = 1500;
const WIDTH = 1280;
const MOST_PIXELS = 1.4e6;

export async function make(canvas, { signal, report }) {
  const picture = new Picture(canvas);
  const { width, height } = picture;
  const context = picture.bitmap(Math.min(WIDTH / width, Math.sqrt(MOST_PIXELS / width / height)));
  const { frame, cast } = understudy(canvas);
  const moments = momentsOf(cast.steps, canvas.player.timeline.speed);
  const pieces = [];
  let [shown, waiting] = [null, null];
  const pack = async (last) => {
    const { image, ...place } = waiting;
    const query = new URLSearchParams({ ...place, first: !pieces.length, last });
    pieces.push(await converted(`gif?${query}`, await image, signal));
  };
  for (const [place, moment] of moments.entries()) {
    signal.throwIfAborted();
    picture.paint(context, { ...frame, motion: cast.motionAt(moment) });
    const pixels = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
    const patch = changes(shown, pixels);
    if (patch && waiting) await pack(false);
    if (patch) [shown, waiting] = [pixels, { ...patch, milliseconds: 0 }];
    waiting.milliseconds += moment.milliseconds;
    report(place / moments.length);
  }
  await pack(true);
  return new Blob(pieces, { type: "image/gif" });
}

/** A copy of what is on the canvas, so that the user can go on with it during the recording. */
function understudy(canvas) {
  const live = canvas.frameAt(performance.now());
  const model = buildModel(live.model.data, []);
  model.nodeRows.forEach((node, row) => {
    const { x, y } = live.model.nodeRows[row];
    Object.assign(node, { x, y });
  });
  dress(model, live.look, live.theme);
  const nodes = selectedNodes(model, canvas.selection);
  const frame = {
    ...live,
    model,
    camera: Object.assign(new Camera(), live.camera),
    links: linksOf(model, live.look),
    marks: { nodes, edges: [], linked: { nodes: [], arcs: [] } },
  };
  return { frame, cast: new Cast(canvas.player.animation, model, live.theme) };
}

/** Every step gets a frame at least. A long animation gets fewer frames a second. */
function momentsOf(steps, speed) {
  const lengths = steps.map((step) => (step.seconds * 1000) / speed);
  const total = lengths.reduce((sum, length) => sum + length, LAST_HOLD_MS);
  // A GIF counts in hundredths of a second.
  const milliseconds = Math.max(FRAME_MS, Math.ceil(total / MOST_FRAMES / 10) * 10);
  const shares = (length) => {
    const count = Math.max(1, Math.round(length / milliseconds));
    return Array.from({ length: count }, (_, place) => (place + 1) / count);
  };
  const moments = [
    ...lengths.flatMap((length, index) => shares(length).map((progress) => ({ index, progress }))),
    ...shares(LAST_HOLD_MS).map(() => ({ index: steps.length - 1, progress: 1 })),
  ];
  const clockAt = (place) => (place * milliseconds * speed) / 1000;
  return moments.map((moment, place) => ({ ...moment, milliseconds, clock: clockAt(place) }));
}

/** The box round all that differs, as a PNG that is clear elsewhere; null if nothing does. */
function changes(before, after) {
  const { width, height } = after;
  const patch = new ImageData(width, height);
  const [old, now, kept] = [before ?? patch, after, patch].map(
    ({ data }) => new Uint32Array(data.buffer),
  );
  let [left, right, top, bottom] = [width, -1, height, -1];
  for (let at = 0; at < now.length; at++) {
    if (now[at] === old[at]) continue;
    kept[at] = now[at];
    bottom = Math.floor(at / width);
    top = Math.min(top, bottom);
    left = Math.min(left, at % width);
    right = Math.max(right, at % width);
  }
  if (right < 0) return null;
  const sheet = new OffscreenCanvas(right - left + 1, bottom - top + 1);
  sheet.getContext("2d").putImageData(patch, -left, -top);
  return { left, top, image: sheet.convertToBlob({ type: "image/png" }) };
}
