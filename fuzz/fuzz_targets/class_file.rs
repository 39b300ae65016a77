//! See [`faultline_fuzz::class_file`].
#![no_main]

faultline_fuzz::target!(class_file);
