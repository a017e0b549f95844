//! The cage topologies, named as in Santolini et al., Nanoscale 2017.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, de};
use synthscore_chem::diagnostic::{InputCode, InputError};
use synthscore_chem::geometry::Vec3;

/// How many building blocks with four (`Tet`), three (`Tri`) and two (`Di`) reactive groups make the cage.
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
    Tet2Di4,
    #[serde(rename = "Tet3_3Di6")]
    Tet3ThreeDi6,
    Tet6Tri8,
}

/// One topology, or `auto` to build all that fit and compare them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TopologyChoice {
    Auto,
    #[serde(untagged)]
    Named(Topology),
}

/// How many of each precursor one cage takes, and how many bonds they form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocks {
    pub aldehydes: u32,
    pub amines: u32,
    pub imines: u32,
}

/// A topology as data. The precursor with more groups sits on the vertices; the other links them.
pub(super) struct Layout {
    name: &'static str,
    pub vertices: &'static [[f64; 3]],
    /// Each linker's position, and the vertices that it joins.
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

const TET2_DI4: Layout = Layout {
    name: "Tet2Di4",
    vertices: &[[0., 0., 0.8], [0., 0., -0.8]],
    linkers: &[
        ([1., 0., 0.], &[0, 1]),
        ([0., 1., 0.], &[0, 1]),
        ([-1., 0., 0.], &[0, 1]),
        ([0., -1., 0.], &[0, 1]),
    ],
    windows: &[4],
};

const TET3_3_DI6: Layout = Layout {
    name: "Tet3_3Di6",
    vertices: &[[1., 0., 0.], [-0.5, H, 0.], [-0.5, -H, 0.]],
    linkers: &[
        ([0.7, 1.4 * H, 0.8], &[0, 1]),
        ([0.7, 1.4 * H, -0.8], &[0, 1]),
        ([-1.4, 0., 0.8], &[1, 2]),
        ([-1.4, 0., -0.8], &[1, 2]),
        ([0.7, -1.4 * H, 0.8], &[2, 0]),
        ([0.7, -1.4 * H, -0.8], &[2, 0]),
    ],
    windows: &[2, 3],
};

const TET6_TRI8: Layout = Layout {
    name: "Tet6Tri8",
    vertices: &[
        [1.7, 0., 0.],
        [-1.7, 0., 0.],
        [0., 1.7, 0.],
        [0., -1.7, 0.],
        [0., 0., 1.7],
        [0., 0., -1.7],
    ],
    linkers: &[
        ([1., 1., 1.], &[0, 2, 4]),
        ([-1., 1., 1.], &[1, 2, 4]),
        ([1., -1., 1.], &[0, 3, 4]),
        ([-1., -1., 1.], &[1, 3, 4]),
        ([1., 1., -1.], &[0, 2, 5]),
        ([-1., 1., -1.], &[1, 2, 5]),
        ([1., -1., -1.], &[0, 3, 5]),
        ([-1., -1., -1.], &[1, 3, 5]),
    ],
    windows: &[12],
};

impl Layout {
    /// Where the members are: the vertices, and then the linkers.
    pub fn centres(&self) -> Vec<Vec3> {
        let linkers = self.linkers.iter().map(|linker| &linker.0);
        self.vertices.iter().chain(linkers).copied().map(Vec3).collect()
    }

    pub fn imines(&self) -> usize {
        self.linkers.len() * self.linkers[0].1.len()
    }

    /// How many reactive groups the block on a vertex has, and how many a linker has.
    pub fn groups(&self) -> [usize; 2] {
        [self.vertices.len(), self.linkers.len()].map(|blocks| self.imines() / blocks)
    }
}

impl Topology {
    pub const ALL: [Self; 9] = [
        Self::Tri2Di3,
        Self::Tri4Di6,
        Self::Tri4TwoDi6,
        Self::Tri6Di9,
        Self::Tri8Di12,
        Self::Tri4Tri4,
        Self::Tet2Di4,
        Self::Tet3ThreeDi6,
        Self::Tet6Tri8,
    ];

    /// `None` if precursors with these numbers of reactive groups do not fit.
    pub fn blocks(self, aldehyde_groups: u32, amine_groups: u32) -> Option<Blocks> {
        let imines = self.layout().imines() as u32;
        let groups = [aldehyde_groups.max(amine_groups), aldehyde_groups.min(amine_groups)];
        (groups.map(|count| count as usize) == self.layout().groups()).then(|| Blocks {
            aldehydes: imines / aldehyde_groups,
            amines: imines / amine_groups,
            imines,
        })
    }

    /// The topologies that precursors with these numbers of reactive groups fit, smallest first.
    pub fn fitting(aldehyde_groups: u32, amine_groups: u32) -> impl Iterator<Item = Self> {
        let fits = move |topology: &Self| topology.blocks(aldehyde_groups, amine_groups).is_some();
        Self::ALL.into_iter().filter(fits)
    }

    /// Tri4Di6 for three groups with two, and otherwise the smallest that fits.
    pub fn default_for(aldehyde_groups: u32, amine_groups: u32) -> Option<Self> {
        Self::fitting(aldehyde_groups, amine_groups).min_by_key(|&fit| fit != Self::default())
    }

    pub(super) fn layout(self) -> &'static Layout {
        match self {
            Self::Tri2Di3 => &TRI2_DI3,
            Self::Tri4Di6 => &TRI4_DI6,
            Self::Tri4TwoDi6 => &TRI4_2_DI6,
            Self::Tri6Di9 => &TRI6_DI9,
            Self::Tri8Di12 => &TRI8_DI12,
            Self::Tri4Tri4 => &TRI4_TRI4,
            Self::Tet2Di4 => &TET2_DI4,
            Self::Tet3ThreeDi6 => &TET3_3_DI6,
            Self::Tet6Tri8 => &TET6_TRI8,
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

impl TopologyChoice {
    pub fn named(self) -> Option<Topology> {
        match self {
            Self::Auto => None,
            Self::Named(topology) => Some(topology),
        }
    }
}

impl From<Topology> for TopologyChoice {
    fn from(topology: Topology) -> Self {
        Self::Named(topology)
    }
}

impl FromStr for TopologyChoice {
    type Err = InputError;

    fn from_str(name: &str) -> Result<Self, InputError> {
        if name.trim().eq_ignore_ascii_case("auto") {
            return Ok(Self::Auto);
        }
        let or_auto =
            |error: InputError| InputError { detail: error.detail + ", or auto", ..error };
        name.parse().map(Self::Named).map_err(or_auto)
    }
}

impl<'de> Deserialize<'de> for TopologyChoice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(feature = "openapi")]
impl utoipa::ToSchema for TopologyChoice {}

#[cfg(feature = "openapi")]
impl utoipa::PartialSchema for TopologyChoice {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        let names = Topology::ALL.map(|topology| topology.layout().name);
        utoipa::openapi::ObjectBuilder::new()
            .schema_type(utoipa::openapi::Type::String)
            .description(Some("One topology, or `auto` to build all that fit and compare them."))
            .enum_values(Some(names.into_iter().chain(["auto"])))
            .into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_vertex_has_all_its_bonds_and_the_windows_follow_euler() {
        for topology in Topology::ALL {
            let layout = topology.layout();
            for vertex in 0..layout.vertices.len() {
                let bonds = layout.linkers.iter().filter(|l| l.1.contains(&vertex)).count();
                assert_eq!(bonds, layout.groups()[0]);
            }
            let faces = 2 + layout.imines() - layout.vertices.len() - layout.linkers.len();
            assert_eq!(layout.windows.iter().sum::<usize>(), faces, "{topology}");
        }
    }

    #[test]
    fn either_precursor_may_have_more_groups() {
        let blocks = |aldehydes, amines| Some(Blocks { aldehydes, amines, imines: 12 });
        assert_eq!(Topology::Tri4Di6.blocks(3, 2), blocks(4, 6));
        assert_eq!(Topology::Tri4Di6.blocks(2, 3), blocks(6, 4));
        assert_eq!(Topology::Tri4Tri4.blocks(3, 3), blocks(4, 4));
        assert_eq!(Topology::Tri4Di6.blocks(3, 3), None);
        assert_eq!(Topology::default_for(3, 3), Some(Topology::Tri4Tri4));
        assert_eq!(Topology::Tet3ThreeDi6.blocks(2, 4), blocks(6, 3));
        assert_eq!(Topology::default_for(4, 2), Some(Topology::Tet2Di4));
        assert_eq!(Topology::default_for(3, 4), Some(Topology::Tet6Tri8));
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
        for (choice, name) in
            [(TopologyChoice::Auto, "auto"), (Topology::Tri4TwoDi6.into(), "Tri4_2Di6")]
        {
            assert_eq!(serde_json::to_value(choice).unwrap(), name);
            assert_eq!(name.to_uppercase().parse(), Ok(choice));
        }
        assert!("Tri5Di7".parse::<Topology>().is_err());
    }
}
