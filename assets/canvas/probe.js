// A read-only handle on the root element, for browser tests and screenshot scripts.

import { pathOf, pointOn } from "./geometry.js";

export function probeOf(canvas) {
  const onPage = ({ x, y }) => {
    const { left, top } = canvas.chrome.stage.getBoundingClientRect();
    return [left + x, top + y];
  };
  return {
    state() {
      const { model, player, framing, outbox, theme, look, selection } = canvas;
      if (!model) return null;
      const line = player.timeline;
      return {
        nodes: model.nodes.length,
        edges: model.edges.length,
        selected: canvas.selectedNodes.map((node) => node.id),
        selected_edges: selection.edges,
        expandable: model.nodes.filter((node) => node.hidden).map((node) => node.id),
        lit: canvas.linking.lit(model).nodes.map((node) => node.id),
        step: line?.index ?? null,
        steps: player.animation?.steps.length ?? 0,
        playing: line?.playing ?? false,
        pending: outbox.actions.length,
        settled: canvas.settled && !framing.camera.gliding,
        zoom: framing.camera.pose.scale,
        theme: theme.name,
        caption: [look.caption, model.data.note].filter(Boolean).join(" "),
      };
    },
    nodePoint(id) {
      const { camera } = canvas.framing;
      const node = canvas.model?.byId.get(id);
      const place = node?.look.place ?? node;
      return node && onPage({ x: camera.screenX(place.x), y: camera.screenY(place.y) });
    },
    edgePoint(one, other) {
      const edge = canvas.model?.edges.find(
        ({ source, target }) =>
          (source.id === one && target.id === other) || (source.id === other && target.id === one),
      );
      return edge && onPage(pointOn(pathOf(edge), 0.5));
    },
  };
}
