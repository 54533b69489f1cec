// How far apart points are, and how to part those that crowd.

const SAMPLE = 160;
const MOST_SPREAD = 700;
const GOLDEN_ANGLE = 2.39996;

/** The median distance to the nearest other point; 1 if no two points differ. */
export function typicalGap(points) {
  const stride = Math.ceil(points.length / SAMPLE);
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

/** Nearby places for the points, about `room` apart or more. */
export function spreadApart(points, room) {
  const places = points.map(({ x, y }) => ({ x, y }));
  if (places.length > MOST_SPREAD) return places;
  for (let round = 0; round < 50; round++) {
    for (let first = 0; first < places.length; first++) {
      for (let second = 0; second < first; second++) {
        pushApart(places[first], places[second], room, first * GOLDEN_ANGLE);
      }
    }
  }
  return places;
}

function pushApart(one, other, room, tieAngle) {
  const [across, up] = [one.x - other.x, one.y - other.y];
  if (Math.abs(across) >= room || Math.abs(up) >= room) return;
  const distance = Math.hypot(across, up);
  if (distance >= room) return;
  const angle = distance > 0 ? Math.atan2(up, across) : tieAngle;
  const push = (room - distance) / 2;
  one.x += Math.cos(angle) * push;
  one.y += Math.sin(angle) * push;
  other.x -= Math.cos(angle) * push;
  other.y -= Math.sin(angle) * push;
}
