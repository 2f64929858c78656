//! Results that reach Python as instances of its named tuple classes.

/// Defines a struct that converts to a named tuple class: `CsrOutput => csr.Csr { ... }` for `fastfca.csr.Csr`.
///
/// The class is imported once. Fields are passed by keyword, so a name that differs from Python's raises `TypeError`.
macro_rules! named_tuple_output {
    ($name:ident => $module:ident.$class:ident { $($field:ident: $field_type:ty,)+ }) => {
        #[doc = concat!("`", stringify!($module), ".", stringify!($class), "`.")]
        pub struct $name {
            $(pub $field: $field_type,)+
        }

        impl<'py> pyo3::IntoPyObject<'py> for $name {
            type Target = pyo3::PyAny;
            type Output = pyo3::Bound<'py, pyo3::PyAny>;
            type Error = pyo3::PyErr;

            fn into_pyobject(self, py: pyo3::Python<'py>) -> pyo3::PyResult<Self::Output> {
                use pyo3::sync::PyOnceLock;
                use pyo3::types::{PyAnyMethods, PyDict, PyDictMethods, PyType};

                static CLASS: PyOnceLock<pyo3::Py<PyType>> = PyOnceLock::new();
                let class = CLASS.import(py, concat!("fastfca.", stringify!($module)), stringify!($class))?;
                let fields = PyDict::new(py);
                $(fields.set_item(pyo3::intern!(py, stringify!($field)), self.$field)?;)+
                class.call((), Some(&fields))
            }
        }
    };
}
pub(crate) use named_tuple_output;
