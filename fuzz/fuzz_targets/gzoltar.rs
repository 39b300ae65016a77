//! See [`faultline_fuzz::gzoltar`].
#![no_main]

faultline_fuzz::target!(gzoltar);
