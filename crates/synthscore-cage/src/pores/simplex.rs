//! Nelder and Mead's search in a plane, with SciPy's first simplex and tolerances.
//!
//! Where a window has several wide places, its size depends on which one a search ends in, so
//! matching pywindow's sizes takes the search that pywindow uses.

const TOLERANCE: f64 = 1e-4;
const MAX_STEPS: usize = 200;

type Point = [f64; 2];

/// The value at the peak that is reached from `start`, or `None` if the search strays further than
/// `reach` from the origin.
pub fn maximum(value: impl Fn(Point) -> f64, start: Point, reach: f64) -> Option<f64> {
    let sample = |point: Point| (point, value(point));
    let between = |a: Point, b: Point, share: f64| [0, 1].map(|i| a[i] + share * (b[i] - a[i]));
    let [x, y] = start;
    let mut corners = [start, [1.05 * x, y], [x, 1.05 * y]].map(sample);
    for _ in 0..MAX_STEPS {
        corners.sort_by(|a, b| b.1.total_cmp(&a.1));
        let [best, second, worst] = corners;
        if best.0[0].hypot(best.0[1]) > reach {
            return None;
        }
        let is_near = |(point, value): (Point, f64)| {
            let gaps = [point[0] - best.0[0], point[1] - best.0[1], value - best.1];
            gaps.iter().all(|gap| gap.abs() <= TOLERANCE)
        };
        if is_near(second) && is_near(worst) {
            break;
        }
        let beyond = |share: f64| sample(between(between(best.0, second.0, 0.5), worst.0, -share));
        let reflected = beyond(1.0);
        let next = if reflected.1 > best.1 {
            Some(beyond(2.0)).filter(|expanded| expanded.1 > reflected.1).or(Some(reflected))
        } else if reflected.1 > second.1 {
            Some(reflected)
        } else if reflected.1 > worst.1 {
            Some(beyond(0.5)).filter(|contracted| contracted.1 >= reflected.1)
        } else {
            Some(beyond(-0.5)).filter(|contracted| contracted.1 > worst.1)
        };
        let shrunk = |corner: (Point, f64)| sample(between(best.0, corner.0, 0.5));
        corners =
            next.map_or_else(|| [best, shrunk(second), shrunk(worst)], |next| [best, second, next]);
    }
    corners.into_iter().map(|corner| corner.1).reduce(f64::max)
}
