//! A program that uses every public item of the released library, with its exact types, fields and
//! traits. If it stops compiling, so may a user's program. Add to it after each release, and never
//! change what is here.

mod generated;
mod generated_open;
mod matches;
mod server;
mod solver;
mod threshold;

/// Compiles only if each type has all the traits, and can be shared between threads.
macro_rules! have_traits {
    ([$($bounds:tt)*] $($type:ty),+ $(,)?) => {{
        fn check<T: Send + Sync + Unpin + std::fmt::Debug + $($bounds)*>() {}
        $(check::<$type>();)+
    }};
}
use have_traits;

/// Compiles only if each struct has these fields, with these types. It may have more.
macro_rules! have_fields {
    ($($name:ty { $($field:ident: $type:ty),* })*) => {$(
        let _ = |value: $name| { $(let _: $type = value.$field;)* };
    )*};
}
use have_fields;
