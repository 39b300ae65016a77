package app;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class FullPriceTest {
  @Test
  void stays() {
    assertEquals(100, Prices.price(100, false));
  }
}
