//! Colours as people write them, and as video stores them.

use serde::Deserialize;

/// An sRGB colour, written `#rrggbb`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Colour(pub [u8; 3]);

/// A limited-range BT.709 sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Yuv {
    pub y: u8,
    pub u: u8,
    pub v: u8,
}

impl Colour {
    pub const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8])
    }

    /// The colour `share` of the way from this one to `other`.
    pub fn towards(self, other: Self, share: f32) -> Self {
        let channel =
            |n: usize| f32::from(self.0[n]) * (1.0 - share) + f32::from(other.0[n]) * share;
        Self(std::array::from_fn(|n| channel(n).round() as u8))
    }

    pub fn yuv(self) -> Yuv {
        let [red, green, blue] = self.0.map(|channel| f32::from(channel) / 255.0);
        let luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
        Yuv {
            y: (16.5 + 219.0 * luma) as u8,
            u: (128.5 + 224.0 * (blue - luma) / 1.8556) as u8,
            v: (128.5 + 224.0 * (red - luma) / 1.5748) as u8,
        }
    }
}

impl Yuv {
    pub fn colour(self) -> Colour {
        let luma = (f32::from(self.y) - 16.0) / 219.0;
        let [u, v] = [self.u, self.v].map(|chroma| (f32::from(chroma) - 128.0) / 224.0);
        Colour(
            [luma + 1.5748 * v, luma - 0.1873 * u - 0.4681 * v, luma + 1.8556 * u]
                .map(|c| (c * 255.0 + 0.5) as u8),
        )
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0:?} is not a colour such as \"#ffd60a\"")]
pub struct NotAColour(String);

impl TryFrom<String> for Colour {
    type Error = NotAColour;

    fn try_from(text: String) -> Result<Self, NotAColour> {
        let digits = text.trim().trim_start_matches('#');
        let digits: String = if digits.len() == 3 {
            digits.chars().flat_map(|c| [c, c]).collect()
        } else {
            digits.into()
        };
        let is_hex = digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        let rgb = u32::from_str_radix(&digits, 16).ok().filter(|_| is_hex);
        rgb.map(Self::hex).ok_or(NotAColour(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_read_as_css_writes_them() {
        for text in ["#FFcc00", "ffcc00", " #fc0 "] {
            assert_eq!(Colour::try_from(text.to_owned()), Ok(Colour([255, 204, 0])));
        }
        for text in ["gold", "#+fcc00", "", "#ffcc0000", "é1"] {
            assert!(Colour::try_from(text.to_owned()).is_err(), "{text}");
        }
    }

    #[test]
    fn conversion_matches_the_bt709_colour_bars() {
        assert_eq!(Colour::hex(0xffffff).yuv(), Yuv { y: 235, u: 128, v: 128 });
        assert_eq!(Colour::hex(0xff0000).yuv(), Yuv { y: 63, u: 102, v: 240 });
        assert_eq!(Yuv { y: 16, u: 128, v: 128 }.colour(), Colour::hex(0));
    }
}
