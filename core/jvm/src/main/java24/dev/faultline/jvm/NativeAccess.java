package dev.faultline.jvm;

import java.lang.instrument.Instrumentation;
import java.util.Map;
import java.util.Set;
import jdk.internal.access.SharedSecrets;

/** The version for JDK 24 and later, where the first use of reflection is slow. */
public final class NativeAccess {
  private NativeAccess() {}

  /** Enables native access for the class path. */
  public static void enable(Instrumentation instrumentation) {
    Module base = Object.class.getModule();
    var exports = Map.of("jdk.internal.access", Set.of(NativeAccess.class.getModule()));
    try {
      instrumentation.redefineModule(base, Set.of(), exports, Map.of(), Set.of(), Map.of());
      SharedSecrets.getJavaLangAccess().addEnableNativeAccessToAllUnnamed();
    } catch (LinkageError | IllegalArgumentException expected) {
      // A JDK with other internals prints its own warning, which names the option to add.
    }
  }
}
