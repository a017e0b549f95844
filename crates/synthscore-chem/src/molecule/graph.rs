//! The molecular graph that everything else reads: atoms, bonds and which of them lie in rings.

use smallvec::SmallVec;

pub const HYDROGEN: u8 = 1;
pub const CARBON: u8 = 6;
pub const NITROGEN: u8 = 7;
pub const OXYGEN: u8 = 8;
pub const PHOSPHORUS: u8 = 15;
pub const SULFUR: u8 = 16;

/// Far enough that atoms alike to this many bonds are nearly always equivalent.
pub const CLASS_RADIUS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Atom {
    /// The atomic number.
    pub element: u8,
    pub charge: i8,
    /// Hydrogens that are not atoms of the graph. Deuterium and tritium always are.
    pub hydrogens: u8,
    pub aromatic: bool,
    pub in_ring: bool,
    /// The mass number, or 0 for the natural mixture.
    pub isotope: u16,
}

impl Atom {
    pub fn is_metal(&self) -> bool {
        !matches!(self.element, 1 | 2 | 5..=10 | 14..=18 | 32..=36 | 52..=54 | 85 | 86)
    }

    pub fn is_halogen(&self) -> bool {
        matches!(self.element, 9 | 17 | 35 | 53)
    }

    pub fn is_alkali_metal(&self) -> bool {
        matches!(self.element, 3 | 11 | 19 | 37 | 55)
    }

    /// The valences that leave no electron unpaired, lowest first; none for the rarer elements.
    pub fn valences(&self) -> &'static [u8] {
        // An ion binds like the neutral atom with as many electrons.
        match i16::from(self.element) - i16::from(self.charge) {
            0 | 2 | 10 | 18 | 36 | 54 => &[0],
            1 | 9 | 17 | 35 => &[1],
            5 | 7 => &[3],
            6 | 14 => &[4],
            8 => &[2],
            15 => &[3, 5],
            16 | 34 => &[2, 4, 6],
            53 => &[1, 3, 5],
            _ => &[],
        }
    }
}

/// Numbered as RDKit numbers them, because its fingerprints hash that number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    Single = 1,
    Double = 2,
    Triple = 3,
    Quadruple = 4,
    Aromatic = 12,
    Dative = 17,
}

#[derive(Clone, Copy, Debug)]
pub struct Bond {
    pub ends: [u16; 2],
    pub order: Order,
    pub in_ring: bool,
}

/// One bond as seen from one of its atoms.
#[derive(Clone, Copy, Debug)]
struct Link {
    atom: u16,
    bond: u16,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub atoms: Vec<Atom>,
    pub bonds: Vec<Bond>,
    links: Vec<SmallVec<[Link; 4]>>,
}

impl Graph {
    pub fn with_capacity(atoms: usize) -> Self {
        Self {
            atoms: Vec::with_capacity(atoms),
            bonds: Vec::with_capacity(atoms),
            links: Vec::with_capacity(atoms),
        }
    }

    #[inline]
    pub fn add_atom(&mut self, atom: Atom) -> usize {
        self.atoms.push(atom);
        self.links.push(SmallVec::new());
        self.atoms.len() - 1
    }

    #[inline]
    pub fn add_bond(&mut self, from: usize, to: usize, order: Order) {
        let bond = self.bonds.len() as u16;
        self.links[from].push(Link { atom: to as u16, bond });
        self.links[to].push(Link { atom: from as u16, bond });
        self.bonds.push(Bond { ends: [from as u16, to as u16], order, in_ring: false });
    }

    /// Each neighbour's index, with the index of the bond to it.
    #[inline]
    pub fn links(&self, atom: usize) -> impl ExactSizeIterator<Item = (usize, usize)> {
        self.links[atom].iter().map(|link| (link.atom.into(), link.bond.into()))
    }

    /// Each neighbour, with the bond to it.
    #[inline]
    pub fn neighbours(&self, atom: usize) -> impl Iterator<Item = (&Atom, &Bond)> {
        self.links(atom).map(|(atom, bond)| (&self.atoms[atom], &self.bonds[bond]))
    }

    #[inline]
    pub fn degree(&self, atom: usize) -> usize {
        self.links[atom].len()
    }

    /// Neighbours, hydrogens included: `X` in SMARTS.
    #[inline]
    pub fn connections(&self, atom: usize) -> usize {
        self.degree(atom) + usize::from(self.atoms[atom].hydrogens)
    }

    /// Hydrogens of any isotope: `H` in SMARTS.
    #[inline]
    pub fn total_hydrogens(&self, atom: usize) -> usize {
        let labelled = self.neighbours(atom).filter(|(other, _)| other.element == HYDROGEN);
        labelled.count() + usize::from(self.atoms[atom].hydrogens)
    }

    /// Bond orders plus hydrogens, with an aromatic bond counted as single and a dative as none.
    #[inline]
    pub fn valence(&self, atom: usize) -> usize {
        let orders = self.neighbours(atom).map(|(_, bond)| match bond.order {
            Order::Aromatic => 1,
            Order::Dative => 0,
            order => order as usize,
        });
        orders.sum::<usize>() + usize::from(self.atoms[atom].hydrogens)
    }

    pub fn is_radical(&self, index: usize) -> bool {
        let (atom, valence) = (&self.atoms[index], self.valence(index));
        let valences = atom.valences();
        match valences.last() {
            // An aromatic atom may have one double bond that `valence` does not see.
            Some(_) if atom.aromatic => valence + 1 < valences[0].into(),
            Some(&most) if !atom.is_metal() => {
                valence < most.into() && !valences.contains(&(valence as u8))
            }
            _ => false,
        }
    }

    pub fn mark_rings(&mut self) {
        let cyclic = self.cyclic_bonds(|bond| bond.order != Order::Dative);
        for (bond, _) in self.bonds.iter_mut().zip(cyclic).filter(|(_, cyclic)| *cyclic) {
            bond.in_ring = true;
            bond.ends.iter().for_each(|&end| self.atoms[usize::from(end)].in_ring = true);
        }
    }

    /// For each bond, whether it lies on a cycle of `usable` bonds.
    pub fn cyclic_bonds(&self, usable: impl Fn(&Bond) -> bool) -> Vec<bool> {
        // Bonds join trees one at a time. One that joins a tree to itself closes a cycle.
        const ROOT: Link = Link { atom: u16::MAX, bond: u16::MAX };
        let mut cyclic = vec![false; self.bonds.len()];
        let mut parent = vec![ROOT; self.atoms.len()];
        let mut on_path = vec![u16::MAX; self.atoms.len()];
        let mut has_child = vec![false; self.atoms.len()];
        let above = |parent: &[Link], atom: u16| {
            Some(parent[usize::from(atom)].atom).filter(|&atom| atom != ROOT.atom)
        };
        for (index, bond) in self.bonds.iter().enumerate().filter(|(_, bond)| usable(bond)) {
            let (index, [from, to]) = (index as u16, bond.ends);
            let is_new = above(&parent, to).is_none() && !has_child[usize::from(to)];
            if !is_new {
                let path = |start| std::iter::successors(Some(start), |&at| above(&parent, at));
                path(from).for_each(|atom| on_path[usize::from(atom)] = index);
                if let Some(fork) = path(to).find(|&atom| on_path[usize::from(atom)] == index) {
                    cyclic[usize::from(index)] = true;
                    let sides = [from, to].map(|end| path(end).take_while(|&atom| atom != fork));
                    for atom in sides.into_iter().flatten() {
                        cyclic[usize::from(parent[usize::from(atom)].bond)] = true;
                    }
                    continue;
                }
            }
            // Hang the tree of `to` from `from`, turning round the way to its old root.
            has_child[usize::from(from)] = true;
            let (mut atom, mut link) = (to, Link { atom: from, bond: index });
            while atom != ROOT.atom {
                let old = std::mem::replace(&mut parent[usize::from(atom)], link);
                (atom, link) = (old.atom, Link { atom, bond: old.bond });
            }
        }
        cyclic
    }

    /// The bonds of a smallest ring through `bond`, if it has at most `longest` of them.
    pub fn smallest_ring(&self, bond: usize, longest: usize) -> Option<SmallVec<[usize; 8]>> {
        struct Step {
            atom: usize,
            bond: usize,
            from: usize,
            length: usize,
        }
        let [start, goal] = self.bonds[bond].ends.map(usize::from);
        let mut seen = SmallVec::<[bool; 128]>::from_elem(false, self.atoms.len());
        let mut queue = SmallVec::<[Step; 16]>::new();
        queue.push(Step { atom: start, bond, from: 0, length: 1 });
        seen[start] = true;
        let mut at = 0;
        while let Some(&Step { atom, length, .. }) = queue.get(at).filter(|s| s.length < longest) {
            for (next, via) in self.links(atom) {
                if via == bond || !self.bonds[via].in_ring || seen[next] {
                    continue;
                }
                if next == goal {
                    let back = std::iter::successors(Some(at), |&i| (i > 0).then(|| queue[i].from));
                    return Some(back.map(|step| queue[step].bond).chain([via]).collect());
                }
                seen[next] = true;
                queue.push(Step { atom: next, bond: via, from: at, length: length + 1 });
            }
            at += 1;
        }
        None
    }

    /// The atoms within `radius` bonds of `centre`, in order of index.
    pub fn within(&self, centre: usize, radius: usize) -> Vec<usize> {
        let mut seen = vec![false; self.atoms.len()];
        seen[centre] = true;
        let (mut found, mut done) = (vec![centre], 0);
        for _ in 0..radius {
            for at in std::mem::replace(&mut done, found.len())..done {
                let next = self.links(found[at]).map(|(atom, _)| atom);
                found.extend(next.filter(|&atom| !std::mem::replace(&mut seen[atom], true)));
            }
        }
        found.sort_unstable();
        found
    }

    /// A label for each atom, equal where the surroundings are alike for `radius` bonds.
    pub fn atom_classes(&self, radius: usize) -> Vec<u64> {
        let label = |atom: &Atom| {
            let [low, high] = atom.isotope.to_le_bytes();
            let (charge, ring) = (atom.charge as u8, atom.in_ring.into());
            mix(u64::from_le_bytes([atom.element, charge, atom.hydrogens, ring, low, high, 0, 0]))
        };
        let mut classes: Vec<u64> = self.atoms.iter().map(label).collect();
        let mut sums = vec![0u64; classes.len()];
        for _ in 0..radius {
            for bond in &self.bonds {
                let [a, b] = bond.ends.map(usize::from);
                let kind = 4 * bond.order as u64 + 2 * u64::from(bond.in_ring) + 1;
                sums[a] = sums[a].wrapping_add(classes[b].wrapping_mul(kind));
                sums[b] = sums[b].wrapping_add(classes[a].wrapping_mul(kind));
            }
            for (class, sum) in classes.iter_mut().zip(&mut sums) {
                *class = mix(class.rotate_left(17) ^ std::mem::take(sum));
            }
        }
        classes
    }

    /// Equal for every numbering of one graph. Stereoisomers share it.
    pub fn hash(&self) -> u64 {
        self.atom_classes(CLASS_RADIUS).into_iter().fold(0, u64::wrapping_add)
    }
}

#[inline]
pub fn mix(value: u64) -> u64 {
    let product = u128::from(value ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
