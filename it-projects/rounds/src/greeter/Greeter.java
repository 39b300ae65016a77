package greeter;

public final class Greeter {
  private static String learnt;

  public static void learn(String greeting) {
    learnt = greeting;
  }

  public static String greet() {
    return "hello";
  }

  public static int twice(int number) {
    return 2 * number;
  }
}
