// The graph as it looks now, for the server to make into a page with pyvis.

import { css, fromHex, inkOn, mix } from "../colour.js";
import { atomColour, haloColour } from "../paint/molecule.js";
import { prepare } from "../paint/scene.js";
import { keyRows } from "../panels/keys.js";
import { describe } from "../panels/tooltip.js";
import { converted, dataAddress, embeddedFont } from "./embedding.js";
import { PaintedKey } from "./key.js";
import { VectorContext } from "./vector-context.js";

const RADIUS = 14;
const BOND_LENGTH = 64;
const KEY_WIDTH = 900;
const SHAPES = ["dot", "square", "diamond", "triangle"];
const BOND_BENDS = { double: [-0.6, 0.6], triple: [-1, 0, 1], aromatic: [0, 1] };

export async function make(canvas, { signal }) {
  canvas.player.rest();
  const { model, look, theme, camera, radii, gap, links, motion } = canvas.frameAt(
    performance.now(),
  );
  const { molecular, directed, name, note } = model.data;
  const stretch = molecular ? BOND_LENGTH / gap : (camera.pose.scale * RADIUS) / radii.focused;
  const tip = (hit) => tooltipText(describe(hit, { ...canvas, settings: {} }));
  const places = new Map(model.nodes.map((node, place) => [node, place]));
  const joining = ({ source, target }) => ({
    source: places.get(source),
    target: places.get(target),
  });
  const pinned = new Map(motion?.step.pins.map(({ node, text }) => [node, text]));
  const nodes = model.nodes.map((node) => {
    const { x, y } = node.look.place ?? node;
    const radius = (RADIUS * node.radius) / radii.focused;
    const look = molecular ? atomLook(node, theme) : nodeLook(node, radius, theme);
    const tooltip = [tip({ node }), pinned.get(node)].filter(Boolean).join("\n");
    return { x: x * stretch, y: -y * stretch, tooltip, ...look };
  });
  const edges = model.edges.flatMap((edge) =>
    (molecular ? bondLooks(edge, model.data, theme) : [edgeLook(edge, directed, theme)]).map(
      (look) => ({ ...joining(edge), tooltip: tip({ edge }), ...look }),
    ),
  );
  for (const link of links) {
    const line = { colour: css(theme.accent), dashed: true, arrow: directed, label: link.label };
    edges.push({ ...joining(link), tooltip: look.linksTitle, ...line });
  }
  for (const arc of [...(motion?.step.flow ?? []), ...(motion?.step.pulses ?? [])]) {
    edges.push({ ...joining(arc), ...arcLook(arc, theme) });
  }
  // pyvis has no hulls, so a hyperedge is a named hub with a spoke to each member.
  for (const hull of model.hulls.filter((one) => one.nodes.length)) {
    const members = hull.nodes.map((node) => places.get(node));
    const hub = nodes.push({
      ...hubLook(
        hull,
        members.map((place) => nodes[place]),
        theme,
      ),
      tooltip: tip({ hull }),
    });
    edges.push(...members.map((target) => ({ source: hub - 1, target, colour: hull.colour })));
  }
  const drawing = {
    title: look.caption || name,
    note: [note, motion?.step.caption].filter(Boolean).join(" · "),
    paper: css(theme.paper),
    ink: css(theme.ink),
    legend: await legendImage(canvas),
    nodes,
    edges,
  };
  return converted("network", JSON.stringify(drawing), signal);
}

const tooltipText = ({ title, lines }) =>
  [title, ...lines.map(([name, text]) => `${name}: ${text}`)].join("\n");

function nodeLook({ name, letters, look }, radius, theme) {
  const fill = look.fill ?? theme.blank;
  const inside = letters < Infinity && radius >= RADIUS * 0.75;
  return {
    label: look.opacity < 0.5 ? "" : name,
    label_inside: inside,
    label_colour: css(inside ? inkOn(fill) : theme.ink),
    shape: SHAPES[look.fillShape],
    radius,
    fill: css(fill),
    ring: css(look.ring ?? mix(fill, theme.ink, 0.28)),
    ring_width: look.ring === null ? 1 : radius / 4,
    opacity: Math.min(1, look.opacity),
  };
}

function atomLook(atom, theme) {
  const { fill, ring } = atom.look;
  const corner = atom.name === "C" && atom.edges.length > 0;
  const bare = corner && fill === null && ring === null;
  const halo = bare ? theme.ink : haloColour(fill ?? theme.paper, theme);
  return {
    label: corner ? "" : atom.name,
    label_inside: true,
    label_colour: css(atomColour(atom, theme)),
    radius: bare ? 1 : RADIUS,
    fill: css(halo),
    ring: css(ring ?? halo),
    ring_width: ring === null ? 0 : 2.5,
  };
}

function hubLook({ id, colour }, members, theme) {
  const mean = (axis) => members.reduce((sum, member) => sum + member[axis], 0) / members.length;
  return {
    x: mean("x"),
    y: mean("y") + (members.length > 1 ? 0 : 3 * RADIUS),
    label: id,
    label_colour: css(mix(fromHex(colour), theme.ink, 0.3)),
    shape: "hexagon",
    radius: RADIUS / 2,
    fill: css(mix(theme.paper, fromHex(colour), 0.18)),
    ring: colour,
  };
}

function edgeLook({ look, bend }, arrow, theme) {
  return {
    colour: css(mix(look.colour ?? theme.line, theme.accent, Math.min(1, look.glow))),
    opacity: Math.min(1, look.opacity * (look.colour === null ? 0.7 : 1)),
    width: look.width,
    label: look.label,
    bend,
    arrow,
  };
}

/** What moves on the canvas is an arrow here, as thick as it is strong. */
function arcLook({ source, track, strength, text }, theme) {
  return {
    colour: css(theme.accent),
    opacity: 0.35 + 0.5 * strength,
    width: 1 + 5 * strength,
    label: text,
    bend: track.source === source ? track.bend : -track.bend,
    arrow: true,
  };
}

function bondLooks({ row, look }, { types }, theme) {
  const order = types?.classes[types.values[row]];
  const lines = (BOND_BENDS[order] ?? [0]).map((bend) => {
    return { colour: css(theme.ink), width: 2, bend, dashed: order === "aromatic" && bend > 0 };
  });
  if (look.colour === null) return lines;
  const halo = css(haloColour(look.colour, theme));
  return [{ colour: halo, width: RADIUS, opacity: Math.min(1, look.opacity) }, ...lines];
}

async function legendImage({ model, look, player, theme }) {
  const key = new PaintedKey(keyRows(model, look, player.animation, theme), theme, KEY_WIDTH);
  if (!key.height) return null;
  const context = prepare(new VectorContext(Math.ceil(key.width) + 4, Math.ceil(key.height)));
  key.paint(context, 2, 0);
  const text = context.document("Legend", await embeddedFont(theme));
  return dataAddress(new Blob([text], { type: "image/svg+xml" }));
}
