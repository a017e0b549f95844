// The parts of the API's answers that the page reads. openapi.yaml has them in full.

type Child = Node | string | number | null | undefined | false | Child[];

interface View {
  title: string;
  element: HTMLElement;
  /** Called on each visit. The signal ends with the visit. */
  enter?: (signal: AbortSignal, argument: string) => void;
}

interface Diagnostic {
  code: string;
  detail: string;
  position?: number;
}

interface ModelRef {
  id: string;
  sha256: string;
  threshold: number;
}

interface ModelCard extends ModelRef {
  description: string;
  training_data: string;
  domain: string;
  evaluation: string;
  credit: string[];
  metrics: Record<string, number>;
  field: string;
  direction: string;
  default: boolean;
}

interface Echo {
  row?: number;
  rank?: number;
  columns?: Record<string, unknown>;
  input: string;
  id?: string | number;
  error?: Diagnostic;
  warnings?: Diagnostic[];
}

interface ChargeBalance {
  balanced: boolean | null;
  oxidation_states: { element: string; state: number; share: number }[];
}

interface CompositionRow extends Echo {
  formula?: string;
  synthesizability?: number;
  synthesizable?: boolean;
  known?: boolean;
  charge_balance?: ChargeBalance;
  ehull?: number;
  analogues?: { formula: string; relation: string }[];
  embedding?: number[];
  hosts?: { formula: string; share: number }[];
  recipe?: Recipe;
}

interface Precedent {
  target: string;
  doi: string | null;
  precursors: string[];
  celsius: number | null;
  hours: number | null;
  atmosphere: string | null;
}

interface Recipe {
  probability: number;
  reaction: string;
  precursors: { formula: string; moles: number; grams: number; hydrate?: { formula: string; grams: number } }[];
  method: "solid-state" | "solution";
  temperature: { celsius: number; low: number; high: number };
  atmosphere: string;
  precedents: Precedent[];
}

interface Plan {
  grams: number;
  molar_mass: number;
  notice: string;
  model: ModelRef;
  recipes: Recipe[];
  warnings: Diagnostic[];
}

interface Substance {
  listed?: boolean;
  name?: string | null;
  cas?: string | null;
}

interface MoleculeRow extends Echo, Substance {
  smiles?: string;
  difficulty?: number;
  raw?: number;
  easy?: boolean;
  amines?: number;
  aldehydes?: number;
}

interface PrecursorRow extends MoleculeRow {
  role: string | null;
  duplicate_of?: number;
}

interface Batch<Row> {
  model: ModelRef;
  results: Row[];
}

interface Stoichiometry {
  formula: string;
  fractions: Record<string, number>;
  synthesizability: number;
  synthesizable: boolean;
  known: boolean;
}

interface Exploration extends Batch<Stoichiometry> {
  max_coefficient: number;
  warnings: Diagnostic[];
}

interface Partner extends Substance {
  smiles: string;
  ids?: (string | number)[];
  more_ids?: number;
  difficulty?: number;
  in_stock?: boolean;
  /** Where the bottle is a salt or a hydrate. */
  supplied?: Substance & { smiles: string; mass: number | null };
}

interface Portion extends Partner {
  mass: number | null;
  mmol: number;
  mg: number | null;
}

interface WeighOutRow {
  rank: number;
  topology: string;
  cage_formula: string;
  cage_mg: number;
  amine: Portion;
  aldehyde: Portion;
  base: { name: string; mmol: number; mg: number } | null;
  warnings: Diagnostic[];
}

interface OrderRow extends Partner {
  role: string;
  mass: number;
  pairs: number;
  best_rank: number;
  columns?: Record<string, unknown>;
}

type CageLabel = "persistent" | "undetermined" | "collapsed";

interface Cage {
  label: CageLabel;
  cavity_diameter: number;
  max_diameter: number;
  windows: number[];
  formula: string;
  mass: number;
  topology: string;
  force_field: string;
  structure: string;
  converged: boolean;
  isomer: { aldehyde: string; amine: string };
  cavity_spread?: number;
  alternatives?: Alternative[];
  warnings: Diagnostic[];
}

interface Alternative {
  topology: string;
  label?: CageLabel;
  cavity_diameter?: number;
  free_energy?: number;
  error?: string;
}

interface Prediction {
  persistence: number | null;
  cavity_diameter: number;
}

interface Pores {
  pore_diameter: number;
  pore_diameter_opt: number;
  max_diameter: number;
  windows: number[];
  warnings: Diagnostic[];
}

/** A screening's row. A cages job's rows are put into this shape too. */
interface Pair {
  rank: number;
  id?: string | number;
  difficulty?: number;
  amine: Partner;
  aldehyde: Partner;
  cage_formula?: string;
  cage_mass?: number;
  selected_by?: string[];
  predicted?: Prediction;
  cage?: Cage;
  error?: Diagnostic;
}

interface CageJobRow extends Omit<Pair, "rank" | "amine" | "aldehyde"> {
  row: number;
  amine: string;
  aldehyde: string;
}

interface CageSummary {
  built: number;
  errors: number;
  persistent: number;
  undetermined: number;
  collapsed: number;
}

interface SelectionSummary {
  name: string;
  selected: number;
  cutoff: number | null;
  cages: CageSummary | null;
}

interface ScreeningSummary {
  amines: number;
  aldehydes: number;
  duplicates: number;
  rejected: number;
  pairs: number;
  selected: number;
  cutoff: number | null;
  histogram: number[];
  selections: SelectionSummary[];
  topology?: string;
  goal?: { count: number; min_cavity?: number | null; max_cavity?: number | null };
  built?: number;
  met?: boolean;
  cages: CageSummary | null;
}

interface BulkSummary {
  scored: number;
  errors: number;
  passing: number;
  kept: number;
}

interface SourceFile {
  name: string;
  rows: number;
  input_column: string;
  id_column: string | null;
  difficulty_column: string | null;
}

interface JobOf<Kind, Summary> {
  id: string;
  kind: Kind;
  status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
  progress: { done: number; total: number; unit: "rows" | "cages"; eta_seconds: number | null };
  summary: Summary | null;
  model: ModelRef | null;
  files: SourceFile[];
  warnings: Diagnostic[];
  error: Diagnostic | null;
  created_at: string;
}

type Job =
  | JobOf<"screening", ScreeningSummary>
  | JobOf<"compositions" | "smiles", BulkSummary>
  | JobOf<"cages", CageSummary>;

type Answer = "yes" | "no" | "unsure";

interface Label {
  id: string;
  labeller: string;
  smiles: string;
  answer: Answer;
}

interface Pool {
  id: string;
  name: string;
  molecules: number;
}

interface NewPool extends Pool {
  duplicates: number;
  added: number;
  rejected: number;
  rejections: { row: number; input: string; error: Diagnostic }[];
  files: SourceFile[];
}

interface Question {
  smiles: string | null;
  answered: number;
  molecules: number;
}

interface Agreement {
  molecules: number;
  disputed: number;
  labellers: { name: string; yes: number; no: number; unsure: number }[];
  pairs: { labellers: string[]; shared: number; agreed: number; kappa: number | null }[];
}

interface Training extends Evaluation {
  model: ModelCard;
  /** Only a molecule model has these, and the fields of an evaluation. */
  rows?: { stored: number; uploaded: number; easy: number };
}

interface Evaluation {
  figures: { model: string; measure: string; value: number }[];
  curves: string;
  notes: string[];
}
