package counter;

public final class Counter {
  public static int next(int number) {
    return number + 1;
  }

  public static int previous(int number) {
    return number - 1;
  }
}
