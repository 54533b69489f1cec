export const TURN = 2 * Math.PI;
const GAP_SAMPLE = 160;

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export const lerp = (from, to, share) => from + (to - from) * share;

export function ease(share) {
  const inside = clamp(share, 0, 1);
  return inside * inside * (3 - 2 * inside);
}

export function bounds(points) {
  const found = { left: Infinity, right: -Infinity, low: Infinity, high: -Infinity };
  for (const { x, y } of points) {
    found.left = Math.min(found.left, x);
    found.right = Math.max(found.right, x);
    found.low = Math.min(found.low, y);
    found.high = Math.max(found.high, y);
  }
  return found;
}

/** The item with the lowest finite cost. */
export function cheapest(items, cost) {
  let [best, lowest] = [null, Infinity];
  for (const item of items) {
    const found = cost(item);
    if (found < lowest) [best, lowest] = [item, found];
  }
  return best;
}

/** The median distance to the nearest other point; 1 if no two points differ. */
export function typicalGap(points) {
  const stride = Math.ceil(points.length / GAP_SAMPLE);
  const gaps = [];
  for (let place = 0; place < points.length; place += stride) {
    const { x, y } = points[place];
    let nearest = Infinity;
    for (const other of points) {
      const squared = (other.x - x) ** 2 + (other.y - y) ** 2;
      if (squared > 0 && squared < nearest) nearest = squared;
    }
    if (nearest < Infinity) gaps.push(Math.sqrt(nearest));
  }
  return gaps.sort((one, other) => one - other)[gaps.length >> 1] ?? 1;
}

export function formatNumber(value, digits = 4) {
  if (value === null) return "not a number";
  const size = Math.abs(value);
  const extreme = size !== 0 && (size < 1e-4 || size >= 1e9);
  const rounded = size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  return (extreme ? value.toExponential(digits - 2) : String(rounded)).replace("-", "−");
}
