//! The shapes of a reel, and where things go in each.

use serde::{Deserialize, Serialize};

use super::sprite::Rect;

/// The `aspect` key.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Aspect {
    #[default]
    #[serde(rename = "9:16")]
    Tall,
    #[serde(rename = "1:1")]
    Square,
    #[serde(rename = "16:9")]
    Wide,
}

/// In pixels.
#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub width: usize,
    pub height: usize,
    /// The part that no platform covers with its own buttons and captions. Nothing is drawn outside it.
    pub safe: Rect,
    /// Where cards are set. The margin to the safe area holds the highlight and the motion.
    pub stage: Rect,
}

impl Layout {
    pub fn of(aspect: Aspect) -> Self {
        let (width, height, side, top) = match aspect {
            Aspect::Tall => (1080, 1920, 66, 270),
            Aspect::Square => (1080, 1080, 66, 52),
            Aspect::Wide => (1920, 1080, 116, 52),
        };
        let safe = Rect { left: side, top, right: width as i32 - side, bottom: top + 978 };
        let stage = Rect {
            left: safe.left + 34,
            top: top + 192,
            right: safe.right - 34,
            bottom: top + 832,
        };
        Self { width, height, safe, stage }
    }

    pub fn progress(&self) -> Rect {
        self.strip(8, 16)
    }

    pub fn title(&self) -> Rect {
        self.strip(46, 150)
    }

    pub fn foot(&self) -> Rect {
        self.strip(886, 974)
    }

    /// Where bars go.
    pub fn chart(&self) -> Rect {
        self.strip(664, 848)
    }

    /// What a chart leaves of the stage.
    pub fn above_chart(&self) -> Rect {
        Rect { bottom: self.chart().top - 36, ..self.stage }
    }

    /// As wide as the stage, between these distances from the top of the safe area.
    pub fn strip(&self, top: i32, bottom: i32) -> Rect {
        Rect { top: self.safe.top + top, bottom: self.safe.top + bottom, ..self.stage }
    }
}
