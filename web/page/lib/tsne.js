// Exact t-SNE (van der Maaten and Hinton, JMLR 2008). Time and memory grow with the square of
// the points, so it suits up to about a thousand.

const PERPLEXITY = 30;
const STEPS = 400;
const EXAGGERATED_STEPS = 100;
const EXAGGERATION = 12;

/**
 * The chance that each other point is this one's neighbour, under the Gaussian whose width gives
 * the wanted perplexity.
 * @param {number[][]} vectors
 * @param {number} own
 * @param {number} perplexity
 */
function neighbours(vectors, own, perplexity) {
  const distances = Float64Array.from(vectors, (other, at) => {
    let sum = 0;
    for (let axis = 0; axis < other.length; axis++) sum += (other[axis] - vectors[own][axis]) ** 2;
    return at === own ? Number.MAX_VALUE : sum;
  });
  const nearest = Math.min(...distances);
  const weights = new Float64Array(vectors.length);
  let [low, high, sharpness, total] = [0, Infinity, 1, 0];
  for (let round = 0; round < 50; round++) {
    let spread = 0;
    total = 0;
    for (let at = 0; at < weights.length; at++) {
      weights[at] = Math.exp(-sharpness * (distances[at] - nearest));
      total += weights[at];
      spread += weights[at] * (distances[at] - nearest);
    }
    const excess = Math.log(total) + (sharpness * spread) / total - Math.log(perplexity);
    if (Math.abs(excess) < 1e-4) break;
    if (excess > 0) low = sharpness;
    else high = sharpness;
    sharpness = high === Infinity ? 2 * sharpness : (low + high) / 2;
  }
  return weights.map((weight) => weight / total);
}

/**
 * The gradient of the divergence between the points' affinities and those of their places.
 * @param {Float64Array} places
 * @param {Float32Array} affinities Only the entries below the diagonal are read.
 * @param {number} exaggeration
 */
function gradient(places, affinities, exaggeration) {
  const size = places.length / 2;
  const [pull, push] = [new Float64Array(2 * size), new Float64Array(2 * size)];
  let total = 0;
  for (let a = 0; a < size; a++) {
    for (let b = 0; b < a; b++) {
      const dx = places[2 * a] - places[2 * b];
      const dy = places[2 * a + 1] - places[2 * b + 1];
      const closeness = 1 / (1 + dx * dx + dy * dy);
      const attraction = affinities[a * size + b] * closeness;
      const repulsion = closeness * closeness;
      total += 2 * closeness;
      pull[2 * a] += attraction * dx;
      pull[2 * b] -= attraction * dx;
      pull[2 * a + 1] += attraction * dy;
      pull[2 * b + 1] -= attraction * dy;
      push[2 * a] += repulsion * dx;
      push[2 * b] -= repulsion * dx;
      push[2 * a + 1] += repulsion * dy;
      push[2 * b + 1] -= repulsion * dy;
    }
  }
  return pull.map((force, at) => 4 * (exaggeration * force - push[at] / total));
}

/**
 * Yields x and y for each vector in turn, after every small piece of work, so that the caller can
 * let the page breathe. The same vectors always give the same map.
 * @param {number[][]} vectors At least three.
 */
export function* tsne(vectors) {
  const size = vectors.length;
  // A tiny sunflower spiral stands in for a random start.
  const places = Float64Array.from({ length: 2 * size }, (_, at) => {
    const point = at >> 1;
    return 1e-4 * Math.sqrt((point + 1) / size) * (at % 2 ? Math.sin : Math.cos)(2.39996 * point);
  });
  const affinities = new Float32Array(size * size);
  const perplexity = Math.max(Math.min(PERPLEXITY, (size - 1) / 3), 1.5);
  for (let a = 0; a < size; a++) {
    neighbours(vectors, a, perplexity).forEach((chance, b) => {
      affinities[Math.max(a, b) * size + Math.min(a, b)] += chance / (2 * size);
    });
    yield places;
  }

  const speeds = new Float64Array(2 * size);
  const gains = new Float64Array(2 * size).fill(1);
  for (let step = 0; step < STEPS; step++) {
    const [exaggeration, momentum] = step < EXAGGERATED_STEPS ? [EXAGGERATION, 0.5] : [1, 0.8];
    // The rate of Belkina et al., Nat. Commun. 2019, which suits any number of points.
    const rate = size / exaggeration / 4;
    gradient(places, affinities, exaggeration).forEach((slope, at) => {
      gains[at] = slope * speeds[at] < 0 ? gains[at] + 0.2 : Math.max(gains[at] * 0.8, 0.01);
      speeds[at] = momentum * speeds[at] - rate * gains[at] * slope;
      places[at] += speeds[at];
    });
    yield places;
  }
}
