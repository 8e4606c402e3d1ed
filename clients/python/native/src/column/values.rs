//! The values of a column as bytes, in whichever layout it has them.

use arrow_array::{Array, cast::AsArray};
use arrow_schema::DataType;

/// Gives the value at an index that is not null.
pub type ValueAt<'a> = Box<dyn Fn(usize) -> &'a [u8] + 'a>;

/// Whether its values are strings or binaries. A column of the null type has no others.
pub fn has_bytes(data_type: &DataType) -> bool {
    use DataType::*;
    match data_type {
        Dictionary(_, values) => has_bytes(values),
        Utf8 | LargeUtf8 | Utf8View | Null => true,
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => true,
        _ => false,
    }
}

/// For an array whose type [`has_bytes`].
pub fn value_at(array: &dyn Array) -> ValueAt<'_> {
    macro_rules! of {
        ($typed:expr) => {{
            let typed = $typed;
            Box::new(move |index| typed.value(index).as_ref())
        }};
    }
    match array.data_type() {
        DataType::Utf8 => of!(array.as_string::<i32>()),
        DataType::LargeUtf8 => of!(array.as_string::<i64>()),
        DataType::Utf8View => of!(array.as_string_view()),
        DataType::Binary => of!(array.as_binary::<i32>()),
        DataType::LargeBinary => of!(array.as_binary::<i64>()),
        DataType::BinaryView => of!(array.as_binary_view()),
        DataType::FixedSizeBinary(_) => of!(array.as_fixed_size_binary()),
        DataType::Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let dictionary = array.as_any_dictionary();
            let keys = dictionary.normalized_keys();
            let value_at = value_at(dictionary.values());
            Box::new(move |index| value_at(keys[index]))
        }
        // Every row is null.
        _ => Box::new(|_| &[]),
    }
}
