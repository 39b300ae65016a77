package sums;

public final class Sums {
  public static int next(int number) {
    return number + 1;
  }

  public static int twice(int number) {
    return 2 + number;
  }

  /** Lets a failure tell which JDK ran the test. */
  public static String platform() {
    return "on Java " + System.getProperty("java.specification.version").replace("1.", "") + ";";
  }
}
