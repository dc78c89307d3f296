//! The parts that a model can play.

pub const PLANNER: &str = "planner";
pub const SYNTHESIZER: &str = "synthesizer";
pub const ASSEMBLER: &str = "assembler";
pub const JUDGE: &str = "judge";

pub const ALL: &[&str] = &[PLANNER, SYNTHESIZER, ASSEMBLER, JUDGE];
