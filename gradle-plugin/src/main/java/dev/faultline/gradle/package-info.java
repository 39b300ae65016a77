/**
 * The Gradle plugin. Projects of one build may load it apart from each other, so whatever they
 * share has a type of the JDK or of Gradle.
 */
package dev.faultline.gradle;
