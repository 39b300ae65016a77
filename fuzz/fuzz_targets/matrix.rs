//! See [`faultline_fuzz::matrix`].
#![no_main]

faultline_fuzz::target!(matrix);
