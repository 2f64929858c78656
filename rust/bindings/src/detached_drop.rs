//! Freeing a large value without the GIL.

use pyo3::prelude::*;
use std::ops::{Deref, DerefMut};

const PRESENT_UNTIL_DROP: &str = "only `drop` takes the value";

/// A value that is dropped with the GIL released. Freeing a model's many vectors would stall all other threads.
pub struct DetachedDrop<T: Send>(Option<T>);

impl<T: Send> DetachedDrop<T> {
    pub fn new(value: T) -> Self {
        DetachedDrop(Some(value))
    }
}

impl<T: Send> Deref for DetachedDrop<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect(PRESENT_UNTIL_DROP)
    }
}

impl<T: Send> DerefMut for DetachedDrop<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect(PRESENT_UNTIL_DROP)
    }
}

impl<T: Send> Drop for DetachedDrop<T> {
    fn drop(&mut self) {
        let value = self.0.take();
        // While the interpreter shuts down, the closure does not run and is dropped with the value.
        Python::try_attach(|py| py.detach(|| drop(value)));
    }
}
