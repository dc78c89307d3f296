//! Reading the whole book with a model, as `report` and `canon draft` both do.

pub mod compare;
pub mod parts;
pub mod reader;
