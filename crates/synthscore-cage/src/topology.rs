//! The six cage topologies, named as in Santolini et al., Nanoscale 2017.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, de};
use synthscore_chem::diagnostic::{InputCode, InputError};

/// How many building blocks with three (`Tri`) and two (`Di`) reactive groups make the cage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Topology {
    Tri2Di3,
    #[default]
    Tri4Di6,
    #[serde(rename = "Tri4_2Di6")]
    Tri4TwoDi6,
    Tri6Di9,
    Tri8Di12,
    Tri4Tri4,
}

/// How many of each precursor one cage takes, and how many bonds they form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocks {
    pub aldehydes: u32,
    pub amines: u32,
    pub imines: u32,
}

/// A topology as data. One precursor, with three groups, sits on the vertices; the other links them.
pub(super) struct Layout {
    name: &'static str,
    pub vertices: &'static [[f64; 3]],
    /// Each linker's position, and the vertices that it joins. Three run anticlockwise, seen from
    /// outside.
    pub linkers: &'static [([f64; 3], &'static [usize])],
    /// How many windows there are of each kind, the largest kind first.
    pub windows: &'static [usize],
}

/// The height of an equilateral triangle of side 1.
const H: f64 = 0.866_025;
const TETRAHEDRON: &[[f64; 3]] = &[[1., 1., 1.], [1., -1., -1.], [-1., 1., -1.], [-1., -1., 1.]];

const TRI2_DI3: Layout = Layout {
    name: "Tri2Di3",
    vertices: &[[0., 0., 0.8], [0., 0., -0.8]],
    linkers: &[([1., 0., 0.], &[0, 1]), ([-0.5, H, 0.], &[0, 1]), ([-0.5, -H, 0.], &[0, 1])],
    windows: &[3],
};

const TRI4_DI6: Layout = Layout {
    name: "Tri4Di6",
    vertices: TETRAHEDRON,
    linkers: &[
        ([1.5, 0., 0.], &[0, 1]),
        ([0., 1.5, 0.], &[0, 2]),
        ([0., 0., 1.5], &[0, 3]),
        ([0., 0., -1.5], &[1, 2]),
        ([0., -1.5, 0.], &[1, 3]),
        ([-1.5, 0., 0.], &[2, 3]),
    ],
    windows: &[4],
};

const TRI4_2_DI6: Layout = Layout {
    name: "Tri4_2Di6",
    vertices: &[[1., 0., 1.], [-1., 0., 1.], [1., 0., -1.], [-1., 0., -1.]],
    linkers: &[
        ([0., -0.9, 1.4], &[0, 1]),
        ([0., 0.9, 1.4], &[0, 1]),
        ([0., -0.9, -1.4], &[2, 3]),
        ([0., 0.9, -1.4], &[2, 3]),
        ([1.5, 0., 0.], &[0, 2]),
        ([-1.5, 0., 0.], &[1, 3]),
    ],
    windows: &[2, 2],
};

const TRI6_DI9: Layout = Layout {
    name: "Tri6Di9",
    vertices: &[
        [1., 0., H],
        [-0.5, H, H],
        [-0.5, -H, H],
        [1., 0., -H],
        [-0.5, H, -H],
        [-0.5, -H, -H],
    ],
    linkers: &[
        ([0.35, 0.7 * H, 1.1], &[0, 1]),
        ([-0.7, 0., 1.1], &[1, 2]),
        ([0.35, -0.7 * H, 1.1], &[2, 0]),
        ([0.35, 0.7 * H, -1.1], &[3, 4]),
        ([-0.7, 0., -1.1], &[4, 5]),
        ([0.35, -0.7 * H, -1.1], &[5, 3]),
        ([1.3, 0., 0.], &[0, 3]),
        ([-0.65, 1.3 * H, 0.], &[1, 4]),
        ([-0.65, -1.3 * H, 0.], &[2, 5]),
    ],
    windows: &[3, 2],
};

const TRI8_DI12: Layout = Layout {
    name: "Tri8Di12",
    vertices: &[
        [1., 1., 1.],
        [-1., 1., 1.],
        [-1., -1., 1.],
        [1., -1., 1.],
        [1., 1., -1.],
        [-1., 1., -1.],
        [-1., -1., -1.],
        [1., -1., -1.],
    ],
    linkers: &[
        ([0., 1.2, 1.2], &[0, 1]),
        ([-1.2, 0., 1.2], &[1, 2]),
        ([0., -1.2, 1.2], &[2, 3]),
        ([1.2, 0., 1.2], &[3, 0]),
        ([0., 1.2, -1.2], &[4, 5]),
        ([-1.2, 0., -1.2], &[5, 6]),
        ([0., -1.2, -1.2], &[6, 7]),
        ([1.2, 0., -1.2], &[7, 4]),
        ([1.2, 1.2, 0.], &[0, 4]),
        ([-1.2, 1.2, 0.], &[1, 5]),
        ([-1.2, -1.2, 0.], &[2, 6]),
        ([1.2, -1.2, 0.], &[3, 7]),
    ],
    windows: &[6],
};

const TRI4_TRI4: Layout = Layout {
    name: "Tri4Tri4",
    vertices: TETRAHEDRON,
    linkers: &[
        ([1., 1., -1.], &[0, 1, 2]),
        ([1., -1., 1.], &[0, 3, 1]),
        ([-1., 1., 1.], &[0, 2, 3]),
        ([-1., -1., -1.], &[1, 3, 2]),
    ],
    windows: &[6],
};

impl Topology {
    pub const ALL: [Self; 6] = [
        Self::Tri2Di3,
        Self::Tri4Di6,
        Self::Tri4TwoDi6,
        Self::Tri6Di9,
        Self::Tri8Di12,
        Self::Tri4Tri4,
    ];

    /// `None` if precursors with these numbers of reactive groups do not fit.
    pub fn blocks(self, aldehyde_groups: u32, amine_groups: u32) -> Option<Blocks> {
        let layout = self.layout();
        let (imines, linker_groups) = (3 * layout.vertices.len() as u32, layout.linkers[0].1.len());
        let groups = (aldehyde_groups.max(amine_groups), aldehyde_groups.min(amine_groups));
        (groups == (3, linker_groups as u32)).then(|| Blocks {
            aldehydes: imines / aldehyde_groups,
            amines: imines / amine_groups,
            imines,
        })
    }

    /// Tri4Di6 for three groups with two, and Tri4Tri4 for three with three.
    pub fn default_for(aldehyde_groups: u32, amine_groups: u32) -> Option<Self> {
        let fits = |topology: &Self| topology.blocks(aldehyde_groups, amine_groups).is_some();
        [Self::Tri4Di6, Self::Tri4Tri4].into_iter().find(fits)
    }

    pub(super) fn layout(self) -> &'static Layout {
        match self {
            Self::Tri2Di3 => &TRI2_DI3,
            Self::Tri4Di6 => &TRI4_DI6,
            Self::Tri4TwoDi6 => &TRI4_2_DI6,
            Self::Tri6Di9 => &TRI6_DI9,
            Self::Tri8Di12 => &TRI8_DI12,
            Self::Tri4Tri4 => &TRI4_TRI4,
        }
    }
}

impl fmt::Display for Topology {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.layout().name)
    }
}

impl FromStr for Topology {
    type Err = InputError;

    fn from_str(name: &str) -> Result<Self, InputError> {
        let names = Self::ALL.map(|topology| topology.layout().name);
        let found = names.iter().position(|known| known.eq_ignore_ascii_case(name.trim()));
        found.map(|index| Self::ALL[index]).ok_or_else(|| {
            let detail = format!("unknown topology {name:?}; use one of {}", names.join(", "));
            InputError::new(InputCode::InvalidOption, detail)
        })
    }
}

impl<'de> Deserialize<'de> for Topology {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_vertex_has_three_bonds_and_the_windows_follow_euler() {
        for topology in Topology::ALL {
            let layout = topology.layout();
            for vertex in 0..layout.vertices.len() {
                assert_eq!(layout.linkers.iter().filter(|l| l.1.contains(&vertex)).count(), 3);
            }
            let faces = 2 + 2 * layout.vertices.len() - layout.linkers.len();
            assert_eq!(layout.windows.iter().sum::<usize>(), faces, "{topology}");
        }
    }

    #[test]
    fn either_precursor_may_have_three_groups() {
        let blocks = |aldehydes, amines| Some(Blocks { aldehydes, amines, imines: 12 });
        assert_eq!(Topology::Tri4Di6.blocks(3, 2), blocks(4, 6));
        assert_eq!(Topology::Tri4Di6.blocks(2, 3), blocks(6, 4));
        assert_eq!(Topology::Tri4Tri4.blocks(3, 3), blocks(4, 4));
        assert_eq!(Topology::Tri4Di6.blocks(3, 3), None);
        assert_eq!(Topology::default_for(3, 3), Some(Topology::Tri4Tri4));
        assert_eq!(Topology::default_for(2, 2), None);
        assert_eq!(Topology::default_for(3, 0), None);
    }

    #[test]
    fn text_and_json_use_one_name() {
        for topology in Topology::ALL {
            assert_eq!(topology.to_string().to_lowercase().parse(), Ok(topology));
            let shouted = topology.to_string().to_uppercase();
            assert_eq!(serde_json::from_value::<Topology>(shouted.into()).unwrap(), topology);
            assert_eq!(serde_json::to_value(topology).unwrap(), topology.to_string());
        }
        assert!("Tri5Di7".parse::<Topology>().is_err());
    }
}
