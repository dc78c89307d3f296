//! A large file that one tick reads several times, parsed again only if its bytes have changed.

use std::{cell::Cell, rc::Rc};

use substrate::Result;

#[derive(Default)]
pub struct Reread<T>(Cell<Option<(Vec<u8>, Rc<T>)>>);

impl<T> Reread<T> {
    pub fn get(&self, bytes: Vec<u8>, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<Rc<T>> {
        let value = match self.0.take().filter(|(last, _)| *last == bytes) {
            Some((_, value)) => value,
            None => Rc::new(parse(&bytes)?),
        };
        self.0.set(Some((bytes, Rc::clone(&value))));
        Ok(value)
    }

    /// Lets go of the value, so that its last holder can change it without a copy.
    pub fn forget(&self) {
        self.0.take();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_bytes_get_the_earlier_value() {
        let file = Reread::default();
        let read = |bytes: &[u8], value: u8| *file.get(bytes.into(), |_| Ok(value)).unwrap();
        assert_eq!([read(b"one", 1), read(b"one", 2), read(b"two", 3)], [1, 1, 3]);
        file.forget();
        assert_eq!(read(b"two", 4), 4);
    }
}
