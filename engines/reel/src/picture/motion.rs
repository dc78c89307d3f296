//! The curves that moves follow.
//!
//! Every move is short and then stops dead, because a frame that repeats is neither drawn nor sent.

use crate::film::FPS;

/// How many frames each move takes.
pub const ENTER: i32 = 9;
pub const GLIDE: i32 = 4;
const LEAVE: i32 = 3;

/// The frame on screen at this time.
pub fn cue(seconds: f64) -> i32 {
    (seconds * f64::from(FPS)) as i32
}

/// How far along a move of `length` frames is on its frame `age`, counted from 0.
fn elapsed(age: i32, length: i32) -> f32 {
    ((age + 1) as f32 / length as f32).clamp(0.0, 1.0)
}

pub fn ease_out(age: i32, length: i32) -> f32 {
    1.0 - (1.0 - elapsed(age, length)).powi(if length > GLIDE { 4 } else { 2 })
}

/// Like `ease_out`, but passes 1 a little and settles back.
pub fn overshoot(age: i32, length: i32) -> f32 {
    let left = elapsed(age, length) - 1.0;
    1.0 + 2.6 * left.powi(3) + 1.6 * left.powi(2)
}

/// From 0, while a card stays, towards 1 on the frame before it is gone.
pub fn leaving(frame: i32, gone: i32) -> f32 {
    (1.0 - (gone.saturating_sub(frame) as f32 - 0.5) / (LEAVE as f32 + 0.5)).clamp(0.0, 1.0).powi(2)
}

pub fn opacity(share: f32) -> u8 {
    (share * 255.0).round() as u8
}
