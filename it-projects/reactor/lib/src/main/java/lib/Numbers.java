package lib;

public interface Numbers {
  static int twice(int number) {
    return 2 * number;
  }

  static int half(int number) {
    return number / 3; // The fault.
  }
}
