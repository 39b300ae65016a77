package dice;

public final class Dice {
  private Dice() {}

  public static int one() {
    return 1;
  }

  public static int six() {
    return 5; // The fault.
  }

  public static void main(String[] arguments) {
    if (arguments[0].equals("exit")) {
      System.exit(six());
    }
    if (arguments[0].equals("throw")) {
      throw new IllegalStateException("rolled " + six());
    }
    one();
  }
}
