//! The widest point near a start. Clearance has a ridge wherever two atoms are equally near, which
//! stalls a gradient method and lets a simplex jump out of the molecule.

use synthscore_chem::geometry::Vec3;

use super::spheres::Spheres;

const STEPS_IN_A_ROUND: u32 = 100;
const ROUNDS: usize = 60;
/// In ångströms.
const FIRST_STEP: f64 = 0.002;
const LAST_STEP: f64 = 1e-4;

pub struct Climb {
    /// How far from the origin it may go.
    pub reach: f64,
    /// It ends on a ridge that gains less clearance than this for each ångström.
    pub least_slope: f64,
    /// The unit normal of a plane to stay in, or zero.
    pub normal: Vec3,
}

impl Climb {
    /// Takes small steps, each away from the nearest atom. Where atoms take turns at being
    /// nearest, the mean step runs along their ridge, and its length is the ridge's slope.
    pub fn widest_point(&self, spheres: &Spheres, mut point: Vec3) -> Vec3 {
        let mut step = FIRST_STEP;
        for _ in 0..ROUNDS {
            let next = (0..STEPS_IN_A_ROUND).fold(point, |point, _| {
                let away = spheres.away(point);
                point + (away - self.normal * away.dot(self.normal)) * step
            });
            let slope = (next - point).length() / (step * f64::from(STEPS_IN_A_ROUND));
            if next.length() <= self.reach && slope > self.least_slope {
                point = next;
            } else if step > LAST_STEP {
                step /= 2.0;
            } else {
                break;
            }
        }
        point
    }
}
