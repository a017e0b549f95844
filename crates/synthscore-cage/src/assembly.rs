//! Assembly: which atoms and bonds the cage has, and where its building blocks start out.

use rand::{Rng, RngExt};
use synthscore_chem::geometry::{Bond, Graph, Vec3};

use super::block::{BuildingBlock, Site};
use super::stereo::{CisTrans, Stereo};
use super::topology::Topology;

/// No two blocks start with atoms nearer than this (Å).
const CLEARANCE: f64 = 2.2;

/// One copy of a building block in the cage.
struct Member {
    /// 0 on a vertex, 1 for a linker.
    kind: usize,
    centre: Vec3,
    /// The members that it is bonded to. Three run anticlockwise, seen from outside.
    partners: Vec<usize>,
    /// The site that bonds to each partner.
    sites: Vec<usize>,
    /// The cage's number for each atom of the block; `None` for those that leave as water.
    atoms: Vec<Option<usize>>,
}

pub struct Assembly<'a> {
    /// The block on the vertices, and the linker.
    blocks: [&'a BuildingBlock; 2],
    members: Vec<Member>,
    pub graph: Graph,
    pub stereo: Stereo,
    /// The two atoms of each new bond.
    pub imines: Vec<[usize; 2]>,
    /// For each linker, the vertex and site that each of its sites bonds to, as in `A1-B3`.
    pub arrangement: Vec<String>,
}

impl<'a> Assembly<'a> {
    /// The blocks' numbers of sites must fit the topology.
    pub fn new(topology: Topology, aldehyde: &'a BuildingBlock, amine: &'a BuildingBlock) -> Self {
        let blocks = if aldehyde.sites.len() == 3 { [aldehyde, amine] } else { [amine, aldehyde] };
        let mut assembly = Self {
            blocks,
            members: Vec::new(),
            graph: Graph::default(),
            stereo: Stereo::default(),
            imines: Vec::new(),
            arrangement: Vec::new(),
        };
        let layout = topology.layout();
        let first_linker = layout.vertices.len();
        for (vertex, &centre) in layout.vertices.iter().enumerate() {
            let linkers = layout.linkers.iter().zip(first_linker..);
            let partners = linkers.filter(|(linker, _)| linker.1.contains(&vertex));
            let (centres, mut partners): (Vec<_>, Vec<_>) =
                partners.map(|(linker, member)| (Vec3(linker.0), member)).unzip();
            if normal(&centres).dot(Vec3(centre)) < 0.0 {
                partners.swap(1, 2);
            }
            assembly.add(0, Vec3(centre), partners);
        }
        for &(centre, vertices) in layout.linkers {
            assembly.add(1, Vec3(centre), vertices.to_vec());
        }
        for linker in first_linker..assembly.members.len() {
            assembly.join(linker);
        }
        assembly
    }

    fn add(&mut self, kind: usize, centre: Vec3, partners: Vec<usize>) {
        let block = self.blocks[kind];
        let mut sites: Vec<_> = (0..block.sites.len()).collect();
        // A bowl-shaped block must face inwards, which fixes the order of its sites.
        let conformer = &block.conformers[0];
        let bonders: Vec<_> = block.sites.iter().map(|site| conformer[site.bonder]).collect();
        if sites.len() == 3 && normal(&bonders).dot(bulge(conformer, &bonders)) < 0.0 {
            sites.swap(1, 2);
        }
        let mut atoms = Vec::new();
        for (index, &atom) in block.graph.atoms.iter().enumerate() {
            let stays = !block.sites.iter().any(|site| site.leaving.contains(&index));
            atoms.push(stays.then_some(self.graph.atoms.len()));
            self.graph.atoms.extend(stays.then_some(atom));
        }
        for &Bond { atoms: [a, b], order } in &block.graph.bonds {
            let ends = atoms[a].zip(atoms[b]);
            self.graph.bonds.extend(ends.map(|ends| Bond { atoms: ends.into(), order }));
        }
        self.stereo.extend(&block.stereo, |atom| atoms[atom]);
        self.members.push(Member { kind, centre, partners, sites, atoms });
    }

    /// Forms a linker's imine bonds, all E.
    fn join(&mut self, linker: usize) {
        let mut ends = Vec::new();
        for &vertex in &self.members[linker].partners {
            let (own_site, [a, b]) = self.site_towards(linker, vertex);
            let (site, [d, c]) = self.site_towards(vertex, linker);
            self.graph.bonds.push(Bond { atoms: [b, c], order: 2 });
            self.imines.push([b, c]);
            self.stereo.double_bonds.push(CisTrans { atoms: [a, b, c, d], sign: -1.0 });
            ends.push((own_site, format!("{}{}", char::from(b'A' + vertex as u8), site + 1)));
        }
        ends.sort();
        self.arrangement.push(ends.into_iter().map(|end| end.1).collect::<Vec<_>>().join("-"));
    }

    /// The site of `member` that bonds to `partner`, and the cage's numbers for its anchor and bonder.
    fn site_towards(&self, member: usize, partner: usize) -> (usize, [usize; 2]) {
        let Member { kind, partners, sites, atoms, .. } = &self.members[member];
        let site = sites[partners.iter().position(|&p| p == partner).expect("bonds are mutual")];
        let Site { anchor, bonder, .. } = self.blocks[*kind].sites[site];
        (site, [anchor, bonder].map(|atom| atoms[atom].expect("only water leaves")))
    }

    /// Positions with the blocks where the topology has them and the imine bonds still open. Odd starts are
    /// inside out, since a nearly flat block may face either way. From the third start on,
    /// conformers and twists vary, alike for all copies, because the best cages are symmetric.
    pub fn starting_positions(&self, start: usize, random: &mut impl Rng) -> Vec<Vec3> {
        let poses = self.blocks.map(|block| {
            let twist = if block.sites.len() == 3 { 0.5 } else { 1.5 };
            let conformer = random.random_range(0..block.conformers.len());
            if start < 2 { (0, 0.0) } else { (conformer, random.random_range(-twist..twist)) }
        });
        let sign = if start.is_multiple_of(2) { 1.0 } else { -1.0 };
        let centres: Vec<_> = self.members.iter().map(|member| member.centre * sign).collect();
        let members = self.members.iter().zip(&centres);
        let oriented: Vec<_> = members
            .map(|(member, &centre)| {
                let partners: Vec<_> =
                    member.partners.iter().map(|&other| centres[other]).collect();
                self.orient(member, frame(&partners, centre), poses[member.kind])
            })
            .collect();
        let at_scale = |scale: f64| -> Vec<Vec<Vec3>> {
            let shifted = |(atoms, &centre): (&Vec<Vec3>, &Vec3)| {
                atoms.iter().map(|&atom| atom + centre * scale).collect()
            };
            oriented.iter().zip(&centres).map(shifted).collect()
        };
        // Draw the blocks in from afar, until they touch or their bonders start to pass each other.
        let widest = oriented.iter().flatten().map(|atom| atom.length()).fold(0.0, f64::max);
        let mut scale = 3.0 * (widest + CLEARANCE);
        let mut positions = at_scale(scale).concat();
        loop {
            scale *= 0.93;
            let closer = at_scale(scale);
            if scale < 1.0 || clash(&closer) || self.gap(&closer.concat()) > self.gap(&positions) {
                return positions;
            }
            positions = closer.concat();
        }
    }

    /// A member's atoms about the middle of its bonders, with its sites turned to the given frame.
    fn orient(
        &self,
        member: &Member,
        [axis, y, z]: [Vec3; 3],
        (conformer, twist): (usize, f64),
    ) -> Vec<Vec3> {
        let block = self.blocks[member.kind];
        let conformer = &block.conformers[conformer];
        let bonders: Vec<_> =
            member.sites.iter().map(|&s| conformer[block.sites[s].bonder]).collect();
        let from = frame(&bonders, bulge(conformer, &bonders));
        let (sin, cos) = twist.sin_cos();
        let to = [axis, y * cos + z * sin, z * cos - y * sin];
        let middle = Vec3::mean(bonders);
        let kept = conformer.iter().zip(&member.atoms).filter(|(_, number)| number.is_some());
        kept.map(|(&atom, _)| (atom - middle).along(from).spanned_by(to)).collect()
    }

    /// The total length of the imine bonds.
    fn gap(&self, positions: &[Vec3]) -> f64 {
        self.imines.iter().map(|&[a, b]| (positions[a] - positions[b]).length()).sum()
    }
}

fn normal(corners: &[Vec3]) -> Vec3 {
    (corners[1] - corners[0]).cross(corners[2] - corners[0])
}

/// From the middle of a block's bonders to the middle of its atoms.
fn bulge(conformer: &[Vec3], bonders: &[Vec3]) -> Vec3 {
    Vec3::mean(conformer.iter().copied()) - Vec3::mean(bonders.iter().copied())
}

/// Axes for two or three points. The first is the one that a block can twist about.
fn frame(points: &[Vec3], outward: Vec3) -> [Vec3; 3] {
    match *points {
        [first, second] => (second - first).axes(outward),
        _ => normal(points).axes(points[0] - Vec3::mean(points.iter().copied())),
    }
}

fn clash(members: &[Vec<Vec3>]) -> bool {
    members.iter().enumerate().any(|(index, member)| {
        let touches = |other: &Vec3| {
            member.iter().any(|&atom| (atom - *other).length_squared() < CLEARANCE * CLEARANCE)
        };
        members[..index].iter().flatten().any(touches)
    })
}
