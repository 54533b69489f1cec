// The moving parts of an animation: pulses, flow, and pinned values.

import { css, mix } from "../colour.js";
import { pathOf, pointOn, trace } from "../geometry.js";
import { TURN, clamp, ease } from "../maths.js";
import { around, centred, paintTag, tagSize } from "./labels.js";
import { disc, glow } from "./nodes.js";

const MOST_TAGS = 80;
const MOST_STRIPS = 8;
const MOST_ORNATE = 250;
const FLOW_PIXELS_A_SECOND = 42;

function arcPath(arc) {
  const path = pathOf(arc.track);
  return arc.track.source === arc.source ? path : path.reverse();
}

/** Slow in the middle, where the values are read, and where stepping comes to rest. */
function journey(progress) {
  const share = clamp((progress - 0.06) / 0.88, 0, 1);
  return share + (0.8 * Math.sin(share * TURN)) / TURN;
}

export function paintMotion(context, { step, previous, progress, blend, clock }, { theme }) {
  if (previous && blend < 1) paintFlow(context, previous.flow, 1 - blend, clock, theme);
  paintFlow(context, step.flow, blend, clock, theme);
  const along = journey(progress);
  const presence = ease(progress / 0.1) * ease((1 - progress) / 0.08);
  for (const pulse of step.pulses) {
    paintPulse(context, pulse, along, presence, step.pulses.length <= MOST_ORNATE, theme);
  }
  context.globalAlpha = 1;
}

function paintPulse(context, pulse, along, presence, ornate, theme) {
  const path = arcPath(pulse);
  const { x, y } = pointOn(path, along);
  const radius = (2 + 3.6 * Math.sqrt(pulse.strength)) * (ornate ? 1 : 0.5);
  context.strokeStyle = css(theme.accent);
  if (ornate) {
    context.globalAlpha = presence * (0.25 + 0.35 * pulse.strength);
    context.lineWidth = 1 + 1.5 * pulse.strength;
    trace(context, path);
    context.stroke();
    for (let piece = 0; piece < 6; piece++) {
      const [head, tail] = [0, 1].map((end) =>
        pointOn(path, Math.max(0, along - 0.04 * (piece + end))),
      );
      context.globalAlpha = presence * 0.5 * (1 - piece / 6);
      context.lineWidth = radius * 1.5 * (1 - piece / 7);
      trace(context, [head, head, tail, tail]);
      context.stroke();
    }
    context.globalAlpha = presence;
    glow(context, { sx: x, sy: y }, 0, radius * 3, theme.accent, 0.5);
  }
  context.globalAlpha = presence;
  disc(context, { sx: x, sy: y }, radius, theme.accent);
  if (ornate) disc(context, { sx: x, sy: y }, radius * 0.45, mix(theme.accent, 0xffffff, 0.85));
}

function paintFlow(context, arcs, presence, clock, theme) {
  const slim = arcs.length > MOST_ORNATE ? 0.45 : 1;
  for (let place = arcs.length - 1; place >= 0; place--) {
    const { strength } = arcs[place];
    const width = (1 + 8 * strength) * slim;
    trace(context, arcPath(arcs[place]));
    context.strokeStyle = css(theme.accent);
    context.globalAlpha = presence * (0.12 + 0.3 * strength);
    context.lineWidth = width;
    context.stroke();
    context.globalAlpha = presence * (0.4 + 0.6 * strength);
    context.lineWidth = Math.max(1.6, width * 0.68);
    context.setLineDash([1.5, 13]);
    context.lineDashOffset = -clock * FLOW_PIXELS_A_SECOND - place * 5;
    context.stroke();
    context.setLineDash([]);
  }
  context.lineDashOffset = 0;
}

export function paintPins(context, { step, blend }, room, { theme }) {
  context.globalAlpha = blend;
  step.pins.forEach((pin, place) => {
    const places = around(pin.node, tagSize(context, pin, theme), 8);
    const area = room.claim(places, place === 0);
    if (area) paintTag(context, area, pin, theme, step.limit);
  });
  context.globalAlpha = 1;
}

/** Room is claimed where each tag comes to rest, so that tags do not flicker as they travel. */
export function paintArcTags(context, { step, progress, blend }, room, { theme }) {
  const tagged = (arcs) =>
    arcs
      .filter((arc) => arc.text || arc.vector)
      .slice(0, arcs[0]?.vector ? MOST_STRIPS : MOST_TAGS);
  context.globalAlpha = blend;
  for (const arc of tagged(step.flow)) {
    const [path, size] = [arcPath(arc), tagSize(context, arc, theme)];
    const area = room.claim([0.42, 0.28, 0.6].map((share) => centred(pointOn(path, share), size)));
    if (area) paintTag(context, area, arc, theme, step.limit);
  }
  context.globalAlpha = ease((progress - 0.08) / 0.12) * ease((0.86 - progress) / 0.12);
  for (const arc of tagged(step.pulses)) {
    const [path, size] = [arcPath(arc), tagSize(context, arc, theme)];
    const [rest, now] = [pointOn(path, 0.5), pointOn(path, journey(progress))];
    const area = room.claim([
      centred(rest, size),
      ...around({ sx: rest.x, sy: rest.y, radius: 0 }, size, 4),
    ]);
    if (!area) continue;
    const moved = { ...area, x: area.x + now.x - rest.x, y: area.y + now.y - rest.y };
    paintTag(context, moved, arc, theme, step.limit);
  }
  context.globalAlpha = 1;
}
