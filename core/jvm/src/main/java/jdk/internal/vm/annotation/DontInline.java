package jdk.internal.vm.annotation;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Lets our classes in the JDK's own loader bear HotSpot's annotation, which it knows by name. */
@Retention(RetentionPolicy.RUNTIME)
public @interface DontInline {}
