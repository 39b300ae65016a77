//! See [`faultline_fuzz::recording`].
#![no_main]

faultline_fuzz::target!(recording);
