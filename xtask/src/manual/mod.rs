//! The manual, checked against the product.

#[cfg(test)]
mod examples;
#[cfg(test)]
pub mod interface;
pub mod kubernetes;
mod page;
#[cfg(test)]
mod reader;
#[cfg(test)]
mod reference;
#[cfg(test)]
mod services;
#[cfg(test)]
mod skills;
#[cfg(test)]
mod walk;
