//! See [`faultline_fuzz::store`].
#![no_main]

faultline_fuzz::target!(store);
