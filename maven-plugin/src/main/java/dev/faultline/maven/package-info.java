/** The Maven plugin: parameters in, one call to the core, log out. */
package dev.faultline.maven;
