//! Imine cages: assembly, conformer search and pore analysis.
