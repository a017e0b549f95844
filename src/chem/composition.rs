//! Amounts of elements, and their reduced form.
