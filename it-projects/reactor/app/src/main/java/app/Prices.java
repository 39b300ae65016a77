package app;

import lib.Numbers;

public interface Prices {
  static int price(int cents, boolean onSale) {
    return onSale ? Numbers.half(cents) : cents;
  }

  static int forTwo(int cents) {
    return Numbers.twice(cents);
  }
}
